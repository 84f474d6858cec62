// What to collect next, and the tables of each attribute's values and of the watched groups.

const FIRST_THIN = 30;

function showCoverage(asked) {
  const { findings = [], coverage } = asked.view ?? {};
  showThinGroups();
  const unknown = report.groups.filter(({ is_unknown }) => is_unknown).map(({ label }) => `, ${label}, `);
  const canBeFound = (label) => !unknown.some((item) => `, ${label}, `.includes(item));
  const isHarm = (finding) => direction(finding.difference, asked.metric) === "worse";
  const wanted = findings.filter((finding) => finding.to_collect && isHarm(finding) && canBeFound(finding.label));
  byId("to-collect").hidden = !wanted.length;
  byId("to-collect").replaceChildren(
    element("h3", `What would settle the leads of ${asked.name}`),
    element(
      "ul.notes",
      wanted.map(({ label, figure, to_collect }) =>
        element("li", element("b", capitalised(to_collect)), ` would settle whether ${label} is really ${figure}.`),
      ),
    ),
  );
  if (!coverage) return byId("coverage-table").replaceChildren(leftOut("this table"));
  const rows = coverage.map((row) => (canBeFound(row.label) ? row : { ...row, to_collect: null }));
  const bound = `${rows.length} of ${count(report.n_items)} values: the confirmed, the leads and the largest.`;
  const adjusted = asked.isPair ? "" : " The adjusted gap is the gap among utterances that are alike in the other attributes.";
  byId("coverage-table").replaceChildren(
    element("p.note", "Each interval is for its group alone. A verdict also allows for how many groups were looked at.", adjusted),
    groupTable(asked, rows),
    element("p.note", rows.length < report.n_items ? bound : ""),
  );
}

function showThinGroups() {
  const thin = report.groups.filter(({ needs }) => needs).sort((a, b) => a.is_unknown - b.is_unknown || b.n_utterances - a.n_utterances);
  const shown = address().has("thin") ? thin : thin.slice(0, FIRST_THIN);
  const showAll = () => {
    remember({ thin: "all" });
    showThinGroups();
  };
  const rows = shown.map((group) => [breakable(group.label), sizeOf(group), group.is_unknown ? "its true values filled in" : group.needs]);
  const nLeftOut = report.n_items - report.groups.length;
  byId("thin").hidden = !thin.length;
  byId("thin-table").replaceChildren(
    table([["Group", "text"], ["Has", "text"], ["Needs at least", "text"]], rows),
    element(
      "p.note",
      nLeftOut > 0 && `The mart coverage has ${counted(nLeftOut, "smaller group")} too. `,
      shown.length < thin.length && button("more", showAll, `Show all ${count(thin.length)}`),
    ),
  );
}

function showWatched(asked) {
  const watched = asked.view?.watched ?? [];
  byId("watched").hidden = !watched.length;
  byId("watched-table").replaceChildren(groupTable(asked, watched));
}

function groupTable(asked, groups) {
  const unit = asked.metric.parameters.change_unit;
  const columns = [
    ["Group", "text"],
    ["Utterances", "optional"],
    [report.unit === "speaker" && "Speakers", "optional"],
    [asked.isPair ? `New ${asked.metric.name}` : capitalised(asked.metric.name), "optional"],
    [`${asked.isPair ? "Change" : "Against overall"}${unit && `,${unit}`}`],
    ["95% interval", "optional"],
    [groups.some(({ adjusted }) => adjusted) && "Adjusted gap", "optional"],
    ["Verdict", "text"],
  ];
  const rows = groups.map((row) => [
    element("span", breakable(row.label), element("small.phone", sizeOf(row))),
    count(row.n_utterances),
    count(row.n_speakers),
    row.value,
    row.change,
    row.interval,
    row.adjusted,
    row.n_utterances ? coverageVerdict(row) : element("span.faint", "No utterances"),
  ]);
  return element("div.scroll", table(columns, rows));
}

function coverageVerdict({ status, direction, to_collect }) {
  if (status === "confirmed") return element(`span.badge.${direction}`, capitalised(direction));
  if (status === "lead") return element("span", `May be ${direction}`, direction === "worse" && to_collect && element("small", `needs ${to_collect}`));
  return element("span.faint", status === "small" ? "Too few to search" : "No clear difference");
}

function sizeOf({ n_utterances, n_speakers }) {
  return counted(n_utterances, "utterance") + (report.unit === "speaker" ? `, ${counted(n_speakers, "speaker")}` : "");
}

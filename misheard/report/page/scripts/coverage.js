// What to collect next, and how well each value of each attribute is covered.

function showCoverage(asked) {
  const { findings = [], coverage } = asked.view ?? {};
  const isHarm = (finding) => direction(finding.difference, asked.metric) === "worse";
  const wanted = findings.filter((finding) => finding.to_collect && isHarm(finding));
  const nSmall = report.n_items - items.length;
  const small = nSmall > 0 && `${counted(nSmall, "group")} had too few utterances to be searched at all: each needs ${count(report.min_count)}.`;
  byId("to-collect").hidden = !wanted.length && !small;
  byId("to-collect").replaceChildren(
    element("h3", "What to collect"),
    element(
      "ul.notes",
      wanted.map(({ label, figure, to_collect }) =>
        element("li", element("b", capitalised(to_collect)), ` would settle whether ${label} is really ${figure}.`),
      ),
      small && element("li", small),
    ),
  );
  byId("coverage-table").replaceChildren(
    element("h3", "Every attribute's values"),
    ...(coverage ? coverageTable(asked, coverage) : [leftOut("this table")]),
  );
}

function coverageTable(asked, coverage) {
  const unit = asked.metric.parameters.change_unit;
  const columns = [
    ["Group", "text"],
    ["Utterances", "optional"],
    [report.unit === "speaker" && "Speakers"],
    [capitalised(asked.metric.name), "optional"],
    [`${asked.isPair ? "Change" : "Against overall"}${unit && `,${unit}`}`],
    ["95% interval", "optional"],
    ["Verdict", "text"],
  ];
  const rows = coverage.map((row) => [
    breakable(row.label),
    count(row.n_utterances),
    count(row.n_speakers),
    row.value,
    row.change,
    row.interval,
    coverageVerdict(row),
  ]);
  const bound = `${coverage.length} of ${count(report.n_items)} values: the confirmed, the leads and the largest.`;
  return [
    element("p.note", "Each interval is for its group alone. A verdict also allows for how many groups were looked at."),
    element("div.scroll", table(columns, rows)),
    element("p.note", coverage.length < report.n_items ? bound : ""),
  ];
}

// In a narrow column, a label breaks after "=" and not inside a word.
const breakable = (label) => label.split(/(?<==)/).flatMap((part) => [part, element("wbr")]);

function coverageVerdict({ status, direction, to_collect }) {
  if (status === "confirmed") return element(`span.badge.${direction}`, capitalised(direction));
  if (status === "lead") return element("span", `May be ${direction}`, direction === "worse" && to_collect && element("small", `needs ${to_collect}`));
  return element("span.faint", status === "small" ? "Too few to search" : "No clear difference");
}

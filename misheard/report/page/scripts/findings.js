// The verdict, the plot of the findings, and what opening one shows.

function showVerdict(asked) {
  const { view } = asked;
  byId("question").textContent = asked.isPair
    ? `Is ${asked.model} (new) better than ${asked.old} (old)?`
    : `Whom does ${asked.model} fail?`;
  byId("estimate-badge").hidden = !asked.metric.is_estimate;
  byId("verdict-text").replaceChildren(...withSubgroupsMarked(view?.verdict ?? "This verdict is not in this file.", view));
  byId("tiles").replaceChildren(
    ...[...(view?.tiles ?? []), ...followedTiles(asked)].map(([heading, figure, note]) =>
      element("div", element("dt", heading), element("dd", figure), element("dd.note", note)),
    ),
  );
  byId("terms").textContent = termsIn(asked, byId("tiles").textContent + (view?.caveats ?? []).join());
  byId("caveats").hidden = !view?.caveats.length;
  byId("caveats").replaceChildren(...(view?.caveats ?? []).map((text) => element("li", text)));
}

// The old model's finding that led the reader to this pair, which need not be among the pair's own.
function followedTiles(asked) {
  if (!asked.isPair || areApart(asked.place)) return [];
  const { metric, model, old } = asked.place;
  const alone = question(metric, old, null);
  const finding = alone.view?.findings.find(({ label }) => label === address().get("about"));
  const values = finding && figuresOfFinding(alone, finding)?.values;
  if (!values) return [];
  const figures = [old, model].map((place) => valueText(values[place], asked.metric)).join(" → ");
  return [[`For ${finding.label}`, figures, changeText(minus(values[model], values[old]), asked.metric)]];
}

function termsIn({ metric }, text) {
  const terms = [
    metric.spelled_out && `${metric.name}: ${metric.spelled_out}; lower is better.`,
    metric.parameters.is_rate && "Points: percentage points, so 20% to 23% is 3 points.",
    /\bleads?\b/.test(text) && "Lead: a gap that may be real, but that this data cannot settle.",
    text.includes("runaway") && "Runaway: output that repeats itself or runs far past what was said.",
  ];
  return terms.filter(Boolean).join(" ");
}

function withSubgroupsMarked(text, view) {
  const named = (view?.findings ?? []).filter(({ label, is_confirmed }) => is_confirmed && text.includes(label));
  const [longest] = named.map(({ label }) => label).sort((a, b) => b.length - a.length);
  if (longest === undefined) return [text];
  const at = text.indexOf(longest);
  return [
    ...withSubgroupsMarked(text.slice(0, at), view),
    element("mark", longest),
    ...withSubgroupsMarked(text.slice(at + longest.length), view),
  ];
}

function showFindings(asked) {
  const findings = asked.view?.findings ?? [];
  const wanted = address().getAll("open");
  const isOpen = findings.map(({ label }) => wanted.includes(label));
  // An empty name says that the reader closed them all.
  if (!isOpen.includes(true) && !wanted.includes("")) isOpen[0] = true;
  const cards = findings.map((finding, place) =>
    card(asked, finding, isOpen[place], (opened) => {
      if (opened === isOpen[place]) return;
      isOpen[place] = opened;
      const open = findings.filter((other, at) => isOpen[at]).map(({ label }) => label);
      remember({ open: open.length ? open : "" });
    }),
  );
  byId("finding-list").replaceChildren(...cards);
  if (!findings.length) {
    const none = element("p.note", "No finding and no lead. Coverage, below, shows how large a gap could still hide.");
    return drawNothing(byId("findings-chart"), asked.view ? none : leftOut("these findings"));
  }
  const rows = findings.map(({ speakers, examples, shapley, values, adjusted, ...row }) => row);
  draw(byId("findings-chart"), "findings", rows, differenceParameters(asked), (place) => {
    cards[place].open = true;
    cards[place].scrollIntoView();
  });
}

function card(asked, finding, isOpen, onToggle) {
  const way = direction(finding.difference, asked.metric);
  const badge = finding.is_confirmed ? element(`span.badge.${way}`, "Confirmed") : element("span.badge", "Lead");
  const details = element(
    "details.finding.card",
    element("summary", badge, element("span.label", finding.label), element(`span.figure.${way}`, finding.figure)),
  );
  details.ontoggle = () => {
    if (details.open && details.children.length === 1) details.append(inside(asked, finding));
    onToggle(details.open);
  };
  details.open = isOpen;
  details.ontoggle();
  return details;
}

function inside(asked, finding) {
  const collect = finding.to_collect && ` If it is as large as it looks, ${finding.to_collect} would settle it.`;
  return element(
    "div.inside",
    element("p", capitalised(finding.figures), " ", finding.extent),
    finding.doubt && element("p.doubt", finding.doubt, collect),
    element("div.pair", element("div", otherModels(asked, finding), why(asked, finding), adjustedGaps(finding)), who(asked, finding)),
    examplesOf(asked, finding),
  );
}

function why(asked, { subgroup, is_searched, shapley }) {
  if (!is_searched) return panel("What drives it", "This group is too small to have been searched or explained.", "", []);
  if (subgroup === null && !shapley) return leftOut("this finding's Shapley values");
  const note = asked.isPair
    ? "Each attribute's share of the change (its Shapley value)."
    : "Each attribute's share of the gap (its Shapley value).";
  return panel("What drives it", note, "shapley", shapley ?? shapleyRows(asked, subgroup), differenceParameters(asked));
}

function adjustedGaps({ adjusted }) {
  return adjusted?.length ? element("div.panel", element("h4", "Other things being equal"), adjusted.map((line) => element("p.note", line))) : null;
}

function who(asked, { speakers }) {
  if (!speakers) return leftOut("this finding's speakers and utterances");
  const { rows, n_speakers, n_worse, n_better } = speakers;
  if (!rows.length) return null;
  const note =
    `Against ${asked.isPair ? "the old model" : "the overall figure"}, it is worse for ${count(n_worse)} of ` +
    `${counted(n_speakers, "speaker")} and better for ${count(n_better)}.` +
    (rows.length < n_speakers ? ` These ${rows.length} speak most.` : "");
  return panel("Its speakers", note, "dumbbell", rows, dumbbellParameters(asked, "this speaker, in this group"));
}

// A finding's panel: whether the best of the other models closes the gap, and how sure that is.
function otherModels(asked, finding) {
  const { metric, model } = asked.place;
  const { values, behind } = (!asked.isPair && figuresOfFinding(asked, finding)) || {};
  const others = values ? bestOf(asked, rivalsOf(asked), values).filter((other) => other !== model) : [];
  if (!others.length) return null;
  const [best, before, overall] = [others[0], values[model], asked.metric.by_group[0].values[model]];
  const pair = question(metric, best, model);
  const tested = [pair.view?.coverage, pair.view?.watched].flat().find((row) => row?.label === finding.label);
  const isFinding = pair.view?.findings.some(({ label, is_confirmed }) => is_confirmed && label === finding.label);
  const isClear = behind?.includes(model) || tested?.status === "confirmed" || isFinding;
  const isBetter = improvement(values[best] - before, asked.metric) > 0;
  const closes = improvement(values[best] - overall, asked.metric) >= 0;
  const answers = closes ? ["Yes.", "Perhaps."] : ["In part.", "At best in part."];
  const answer = isBetter ? answers[isClear ? 0 : 1] : "No.";
  const figures = `${valueText(values[best], asked.metric)} here, against ${valueText(before, asked.metric)}`;
  const sureness = `${isClear ? "a clear gain" : "a gain that is not confirmed"}${tested ? ` (95% interval: ${tested.interval})` : ""}`;
  const reach = `That ${closes ? "reaches" : "is still short of"} this model's overall ${valueText(overall, asked.metric)}`;
  const sentence = isBetter ? `${pair.model} has ${figures}: ${sureness}. ${reach}.` : `The best of the others, ${pair.model}, has ${figures}.`;
  const compare = () => {
    choose(metric, best, model, { about: finding.label, open: finding.label, split: finding.label, by: null, left: null, right: null });
    scrollTo(0, 0);
  };
  const rows = others.slice(0, 3).map((other) => ({ label: report.models[other], before, after: values[other] }));
  const parameters = valueParameters(asked, { before_name: "this model", after_name: "the other model" });
  const note = element("p.fix", element("b", answer), ` ${sentence} `, button("link.action", compare, "Compare the two"));
  return panel("Does another model fix it?", note, "dumbbell", rows, parameters);
}

// The models beside each other: the ranking, the releases over time, and each group's best model.

const FIRST_RANKS = 10;
const FIRST_GROUPS = 16;

function showRanking(asked) {
  const { ranking } = asked.metric;
  byId("ranking").hidden = !ranking || asked.isPair;
  if (!ranking) return;
  byId("ranking-verdict").textContent = ranking.verdict;
  const shown = address().has("ranks") ? ranking.rows : ranking.rows.slice(0, FIRST_RANKS);
  const columns = [["#", "text"], ["Model", "text"], [capitalised(asked.metric.name)], ["95% interval", "optional"], ["Worse for", "text.optional"]];
  const rows = shown.map(({ model, place, value, interval }) => {
    const link = button("link", () => choose(asked.place.metric, model, null), report.models[model]);
    link.ariaCurrent = String(model === asked.place.model);
    return [place, link, value, interval, question(asked.place.metric, model, null).view?.in_brief];
  });
  const showAll = () => {
    remember({ ranks: "all" });
    showRanking(asked);
  };
  const hasTies = shown.some(({ place }) => place.endsWith("="));
  byId("ranking-table").replaceChildren(
    table(columns, rows),
    element(
      "p.note",
      hasTies && "= marks a tie: on the same utterances, the 95% interval of the difference holds zero. ",
      shown.length < ranking.rows.length && button("more", showAll, `Show all ${ranking.rows.length}`),
    ),
  );
}

function showHistory(asked) {
  const { history } = asked.metric;
  byId("history").hidden = !history || asked.isPair;
  if (byId("history").hidden) return;
  byId("history-verdict").textContent = history.verdict;
  byId("history-note").textContent =
    (asked.metric.spelled_out ? `${asked.metric.name} is the ${asked.metric.spelled_out}. ` : "") +
    (history.groups.length ? "A group's dot is filled where it is a confirmed weakness. " : "") +
    (history.is_one_test_set ? "" : "The test set differs between releases, so a line can move for that reason alone.");
  draw(byId("history-chart"), "history", history.points, valueParameters(asked));
  const columns = [["Group", "text"], [`Newest ${asked.metric.name}`], ["From the release before", "optional"], ["Story", "text"]];
  byId("history-groups").hidden = !history.groups.length;
  byId("history-table").replaceChildren(
    table(columns, history.groups.map(({ label, value, change, story }) => [breakable(label), value, change, story])),
    element("p.note", history.groups.length < history.n_groups && `misheard history has all ${count(history.n_groups)} groups.`),
  );
}

// Those that were scored on the same utterances as the chosen model, the best first.
function rivalsOf(asked) {
  const overall = asked.metric.by_group[0].values;
  return [...report.models.keys()]
    .filter((model) => report.test_sets[model] === report.test_sets[asked.place.model])
    .sort((a, b) => improvement(overall[b] - overall[a], asked.metric));
}

// A single value of an attribute, with every model's figure. `behind` lists the models that are clearly not the best.
const singleGroups = (asked) => report.groups.map((group, at) => ({ ...group, ...asked.metric.by_group[at + 1] }));

function figuresOfFinding(asked, { label, subgroup, values }) {
  const single = singleGroups(asked).find((group) => group.label === label);
  if (single) return single;
  if (subgroup !== null) return { label, values: series[asked.place.metric].map((one) => one.values[subgroup]) };
  return values && !asked.isPair ? { label, values } : null;
}

function showGrid(asked) {
  const models = rivalsOf(asked);
  byId("models").hidden = document.querySelector("nav [href='#models']").hidden = models.length < 2;
  if (models.length < 2) return;
  const singles = singleGroups(asked);
  const attributes = [...new Set(singles.map(({ attribute }) => attribute))];
  const attribute = attributes[recalled("grid", attributes)];
  fillSelect(byId("grid-attribute"), [["", "findings, then the largest"], ...attributes.map((name) => [name, name])], attribute);
  byId("grid-attribute").onchange = ({ target }) => {
    remember({ grid: target.value || null });
    showGrid(asked);
  };
  const found = (asked.view?.findings ?? []).filter(({ is_confirmed }) => is_confirmed).map((finding) => figuresOfFinding(asked, finding));
  const groups = attribute ? singles.filter((group) => group.attribute === attribute) : firstGroups(found.filter(Boolean), singles);
  const columns = [["Group", "text"], ["Best", "text"], ...models.map((model) => [breakable(report.models[model]), "model"])];
  const everyone = { label: labels[EVERYONE], ...asked.metric.by_group[0] };
  byId("grid").replaceChildren(table(columns, [everyone, ...groups].map((group) => gridRow(asked, models, group))));
}

// The findings, then the largest groups in their attributes' order.
function firstGroups(found, singles) {
  const others = singles.filter((group) => group.is_frequent && !found.some(({ label }) => label === group.label));
  const largest = [...others].sort((a, b) => b.n_utterances - a.n_utterances).slice(0, FIRST_GROUPS);
  return [...found, ...others.filter((group) => largest.includes(group))];
}

function bestOf(asked, models, values) {
  return models.filter((model) => values[model] !== null).sort((a, b) => improvement(values[b] - values[a], asked.metric));
}

function gridRow(asked, models, group) {
  const { label, values, behind } = group;
  const [best, ...others] = bestOf(asked, models, values);
  const tied = others.filter((model) => (behind ? !behind.includes(model) : values[model] === values[best]));
  const note = tied.length ? `tied with ${counted(tied.length, "other")}` : !behind && "not tested for ties";
  const cells = models.map((model) =>
    element(model === best ? "span.best" : tied.includes(model) ? "span.tied" : "span", valueText(values[model], asked.metric)),
  );
  return [
    element("span", breakable(label), group.n_speakers > 0 && element("small", counted(group.n_speakers, report.unit))),
    best === undefined ? null : element("span", element("b", breakable(report.models[best])), note && element("small", note)),
    ...cells,
  ];
}

// Shows what the address asks for, and lets the selector change the address.

const metricNames = report.metrics.map(({ name }) => name);

function inAddress() {
  const [model, old] = [recalled("model", modelKeys) ?? report.first_model, recalled("old", modelKeys)];
  return question(recalled("metric", metricNames) ?? 0, model, old === model ? null : old);
}

function choose(metric, model, old) {
  remember({ model: modelKeys[model], old: modelKeys[old], metric: metricNames[metric] }, { isStep: true });
  show();
}

function show() {
  const asked = inAddress();
  const { metric, model, old } = asked.place;
  const models = report.models.map((name, place) => [place, name]);
  fillSelect(byId("metric"), metricNames.map((name, place) => [place, name]), metric);
  fillSelect(byId("model"), models, model);
  fillSelect(byId("old"), [["", "no other model"], ...models.filter(([place]) => place !== model)], old);
  showVerdict(asked);
  showFindings(asked);
  showModels(asked);
  showExploring(asked);
  showSubgroups(asked);
  showCoverage(asked);
}

function showModels(asked) {
  if (report.models.length < 2) return;
  draw(byId("models-chart"), "scores", asked.metric.scores, valueParameters(asked));
  const lines = report.models.map((name, model) => {
    const open = () => {
      choose(asked.place.metric, model, null);
      scrollTo(0, 0);
    };
    return element("li", button("link", open, question(asked.place.metric, model, null).view?.verdict ?? name));
  });
  byId("model-verdicts").replaceChildren(...lines);
}

function readSelector() {
  const [metric, model, old] = ["metric", "model", "old"].map((id) => (byId(id).value === "" ? null : Number(byId(id).value)));
  // Choosing the compared model swaps the two.
  choose(metric, model, old === model ? inAddress().place.model : old);
}

for (const id of ["model", "old", "metric"]) byId(id).onchange = readSelector;
// Following such a link would replace the view in the address.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    byId(link.hash.slice(1)).scrollIntoView();
  };
}
window.onpopstate = () => {
  show();
  showEstimator();
};
document.body.classList.add("has-script");
window.onpopstate();

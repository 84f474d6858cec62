// Shows what the address asks for, and lets the selector change the address.

const metricNames = report.metrics.map(({ name }) => name);
const studyTitle = document.title;

function inAddress() {
  const [model, old] = [recalled("model", modelKeys) ?? report.first_model, recalled("old", modelKeys)];
  return question(recalled("metric", metricNames) ?? 0, model, old === model ? null : old);
}

function show() {
  const asked = inAddress();
  const { metric, model, old } = asked.place;
  const models = report.models.map((name, place) => [place, name]);
  fillSelect(byId("metric"), metricNames.map((name, place) => [place, name]), metric);
  fillSelect(byId("model"), models, model);
  fillSelect(byId("old"), [["", "no other model"], ...models.filter(([place]) => place !== model)], old);
  byId("model-role").textContent = asked.isPair ? "New" : "Model";
  byId("old-role").textContent = asked.isPair ? "Old" : "Compare with";
  nameSubject(asked);
  showRanking(asked);
  showHistory(asked);
  showVerdict(asked);
  showFindings(asked);
  showWatched(asked);
  showGrid(asked);
  showErrors(asked);
  showExploring(asked);
  showSubgroups(asked);
  showCoverage(asked);
}

// The print style puts it on every page.
function nameSubject(asked) {
  const subject = `${asked.isPair ? `${asked.model} (new) against ${asked.old} (old)` : asked.model}, by ${asked.metric.name}`;
  document.title = `${subject} · ${studyTitle}`;
  document.documentElement.style.setProperty("--subject", `"${CSS.escape(subject)}"`);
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
showSuspects();
window.onpopstate();

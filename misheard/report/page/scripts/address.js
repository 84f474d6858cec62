// The whole view lives in the address, after the #, so that reload, Back and a shared link all show it.

const address = () => new URLSearchParams(location.hash.slice(1));

// A value is a text, a list of texts, or null to forget it. A step is a change that Back undoes.
function remember(changes, { isStep = false } = {}) {
  const view = address();
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const text of [value ?? []].flat()) view.append(key, text);
  }
  history[isStep ? "pushState" : "replaceState"](null, "", `#${view}`);
}

// Where the remembered name stands among these, or null.
function recalled(key, names) {
  const place = names.indexOf(address().get(key));
  return place < 0 ? null : place;
}

// A step to another model, pair or metric, each given by its place.
function choose(metric, model, old, more) {
  remember({ model: modelKeys[model], old: modelKeys[old], metric: report.metrics[metric].name, ...more }, { isStep: true });
  dispatchEvent(new PopStateEvent("popstate"));
}

// Two models can have the same name once their folders are hidden.
const modelKeys = report.models.map((name, place) => (report.models.indexOf(name) === place ? name : `${name} ${place + 1}`));

// The report's data, and the questions that it answers.

function unpacked(data) {
  if (data === null || typeof data !== "object") return data;
  if (Array.isArray(data)) return data.map(unpacked);
  if (data.$pieces) return data.$texts.map((text) => text.map((piece) => data.$pieces[piece]).join(", "));
  if (data.$keys) {
    return data.$rows.map((row) => Object.fromEntries(data.$keys.map((key, at) => [key, unpacked(row[at])])));
  }
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, unpacked(value)]));
}

const report = unpacked(JSON.parse(document.getElementById("report-data").textContent));

// `metric`, `model` and `old` are places in the report's lists. `old` is null unless two models are compared.
function question(metric, model, old) {
  const isPair = old !== null;
  return {
    key: `${metric}/${model}/${old ?? ""}`,
    place: { metric, model, old },
    isPair,
    metric: report.metrics[metric],
    model: report.models[model],
    old: report.models[old],
    name: isPair ? `${report.models[old]} → ${report.models[model]}` : report.models[model],
    get view() {
      return report.views[this.key];
    },
  };
}

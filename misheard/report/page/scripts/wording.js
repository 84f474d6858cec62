// Writes the figures that are looked up in the browser, in the notation that queries/wording.py gives each metric.

const count = (n) => n.toLocaleString("en-US");
const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// The bundle offers its d3-format only through a view.
const locale = (await vegaEmbed(element("div"), {}, { ...EMBEDDING, mode: "vega" })).view.locale();
const formatted = (number, pattern) => locale.format(pattern)(number);
const improvement = (difference, { parameters }) => difference * parameters.better_sign;

function valueText(number, { parameters }) {
  return number === null ? parameters.absent : formatted(number, parameters.value_pattern);
}

function direction(difference, metric) {
  if (!difference) return "same";
  return improvement(difference, metric) > 0 ? "better" : "worse";
}

function changeText(difference, metric) {
  const { absent, change_scale, change_pattern, change_unit, tiny } = metric.parameters;
  if (!difference) return difference === null ? absent : "same";
  const size = formatted(change_scale * Math.abs(difference), change_pattern);
  return `${size === "0.0" ? tiny : size + change_unit} ${direction(difference, metric)}`;
}

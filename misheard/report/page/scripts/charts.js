// Draws the charts that misheard/report/charts/specs defines.

const screens = { phone: matchMedia("screen and (max-width: 720px)"), tablet: matchMedia("screen and (max-width: 1000px)") };
const EMBEDDING = {
  mode: "vega-lite",
  renderer: "svg",
  ast: true, // interprets expressions, since the page's policy forbids eval
  logLevel: 1, // errors only: Vega warns of every absent interval
  actions: false,
  tooltip: false,
  defaultStyle: false,
};
const drawings = new WeakMap();
let queue = Promise.resolve();
let waiting = 0;

// One chart at a time, so that the page answers while the rest are drawn. A chart that was replaced is skipped.
function draw(container, kind, rows, parameters, onClick) {
  const drawing = replaceDrawing(container);
  drawing.again = () => draw(container, kind, rows, parameters, onClick);
  const layouts = report.specs[kind];
  const screen = Object.keys(screens).find((name) => screens[name].matches);
  const longest_label = rows.reduce((most, { label }) => Math.max(most, label?.length ?? 0), 0);
  const spec = {
    ...structuredClone(layouts[screen] ?? layouts.wide),
    config: structuredClone(report.chart_config),
    data: { values: structuredClone(rows) },
    params: Object.entries({ ...parameters, longest_label }).map(([name, value]) => ({ name, value })),
  };
  const embed = async () => {
    await new Promise((resume) => setTimeout(resume));
    if (drawings.get(container) !== drawing || !container.isConnected) return;
    const holder = element("div");
    const { view } = await vegaEmbed(holder, spec, EMBEDDING);
    if (onClick) view.addEventListener("click", (event, item) => item?.datum?.row && onClick(item.datum.row - 1));
    drawing.view = view;
    if (drawings.get(container) === drawing) container.replaceChildren(holder);
  };
  document.body.ariaBusy = String(++waiting > 0);
  queue = queue
    .then(embed)
    .catch(console.error)
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

// Only the charts change with the width, so whatever is open, chosen or playing stays so.
screens.phone.onchange = screens.tablet.onchange = () => {
  if (matchMedia("print").matches) return;
  for (const chart of document.querySelectorAll(".chart")) drawings.get(chart)?.again?.();
};

function drawNothing(container, ...instead) {
  replaceDrawing(container);
  container.replaceChildren(...instead);
}

function replaceDrawing(container) {
  drawings.get(container)?.view?.finalize();
  drawings.set(container, {});
  return drawings.get(container);
}

// `note` is a text or a paragraph.
function panel(heading, note, kind, rows, parameters) {
  const chart = element("div.chart");
  if (rows.length) draw(chart, kind, rows, parameters);
  return element("div.panel", element("h4", heading), note instanceof Node ? note : element("p.note", note), chart);
}

function valueParameters({ metric }, more) {
  return { ...metric.parameters, ...more };
}

function differenceParameters(asked, more) {
  return valueParameters(asked, { axis_title: asked.metric.axis_titles[asked.isPair ? "gain" : "divergence"], ...more });
}

function dumbbellParameters(asked, ownName) {
  const [before_name, after_name] = asked.isPair ? ["old model", "new model"] : ["everyone", ownName];
  return valueParameters(asked, { before_name, after_name });
}

// Builds the page from nodes and never from markup, so that any name stays text.

const byId = (id) => document.getElementById(id);

// `kind` is a tag with classes, such as "p.note". Children that are null or false are skipped.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

function button(kind, onClick, ...children) {
  return Object.assign(element(`button.${kind}`, ...children), { type: "button", onclick: onClick });
}

// `options` are [value, label]. The first is chosen where `chosen` is not among them.
function fillSelect(select, options, chosen) {
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  if (options.some(([value]) => String(value) === String(chosen))) select.value = chosen;
}

// `columns` are [heading, class]; an empty heading drops the column.
function table(columns, rows) {
  const cells = (tag, row) =>
    columns.map(([heading, kind], at) => heading && element(kind ? `${tag}.${kind}` : tag, row[at])).filter(Boolean);
  return element(
    "table",
    element("thead", element("tr", cells("th", columns.map(([heading]) => heading)))),
    element("tbody", rows.map((row) => element("tr", cells("td", row)))),
  );
}

// In a narrow column, a name breaks at its signs and not inside a word.
const breakable = (name) => name.split(/(?<=[=_/])/).flatMap((part) => [part, element("wbr")]);

function leftOut(what) {
  return element(
    "p.note.left-out",
    `To keep the file small, it leaves out ${what}. A report of fewer models has room: `,
    element("code", "misheard report --model OLD --model NEW"),
  );
}

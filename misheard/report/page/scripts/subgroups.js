// The searchable table of subgroups.

const PAGE = 15;
const searchable = labels.map((label) => label.toLowerCase());

function showSubgroups(asked) {
  byId("search").value = address().get("search") ?? "";
  byId("order").selectedIndex = recalled("order", [...byId("order").options].map(({ value }) => value)) ?? 0;
  const relist = (rows) => {
    remember({ search: byId("search").value || null, order: byId("order").value, rows });
    listSubgroups(asked);
  };
  byId("search").oninput = byId("order").onchange = () => relist(null);
  byId("more").onclick = () => relist(rowsWanted() + 4 * PAGE);
  listSubgroups(asked);
}

const rowsWanted = () => Math.max(PAGE, Number(address().get("rows")) || 0);

function listSubgroups(asked) {
  const words = byId("search").value.toLowerCase().split(/[\s,]+/).filter(Boolean);
  const found = subgroups
    .map((subgroup, place) => place)
    .filter((place) => words.every((word) => startsAWord(searchable[place], word)))
    .map((place) => ({ place, ...valuesOf(asked, place) }));
  const gain = ({ difference }) => improvement(difference, asked.metric);
  const orders = {
    worst: (a, b) => gain(a) - gain(b),
    best: (a, b) => gain(b) - gain(a),
    largest: (a, b) => subgroups[b.place].n_utterances - subgroups[a.place].n_utterances,
  };
  found.sort(orders[byId("order").value]);
  const columns = [
    ["Subgroup", "text"],
    ["Utterances", "optional"],
    [asked.isPair && asked.old, "optional"],
    [asked.isPair ? asked.model : capitalised(asked.metric.name)],
    [asked.isPair ? `Change in ${asked.metric.name}` : "Against overall"],
  ];
  const rows = found.slice(0, rowsWanted()).map(({ place, before, after, difference }) => [
    button("link", () => lookCloser(asked, place), labels[place]),
    count(subgroups[place].n_utterances),
    valueText(before, asked.metric),
    valueText(after, asked.metric),
    element(`span.figure.${direction(difference, asked.metric)}`, changeText(difference, asked.metric)),
  ]);
  byId("subgroup-table").replaceChildren(table(columns, rows));
  byId("subgroup-count").textContent = `Showing ${count(rows.length)} of ${count(found.length)}.`;
  byId("search").placeholder = items.length ? `such as ${items[0].label}` : "";
  byId("more").hidden = rows.length === found.length;
}

// So that "male" does not find "female".
function startsAWord(text, word) {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[a-z]/.test(text[at - 1] ?? "") || !/[a-z]/.test(word[0])) return true;
  }
  return false;
}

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

// Values too rare to be mined are found too, but only by a search.
function rareValues(asked) {
  const { model, old } = asked.place;
  const overall = asked.metric.by_group[0].values;
  return singleGroups(asked)
    .filter(({ is_frequent }) => !is_frequent)
    .map(({ label, n_utterances, values }) => {
      const [before, after] = areApart(asked.place) ? [null, null] : [asked.isPair ? values[old] : overall[model], values[model]];
      return { label, n_utterances, before, after, difference: minus(after, before) };
    });
}

// A label is matched exactly by its items in any order, with or without their attributes and ranges.
function isExact(label, words) {
  const full = label.toLowerCase();
  const bare = full.replace(/ \([^(]*\d[^(]*\)/g, "");
  const wanted = [...words].sort().join();
  return [full, bare, bare.replace(/(^|, )[^=]*=/g, "$1")].some((text) => wordsOf(text).sort().join() === wanted);
}

const wordsOf = (text) => text.toLowerCase().split(/[\s,]+/).filter(Boolean);

function listSubgroups(asked) {
  const words = wordsOf(byId("search").value);
  const matches = (text) => words.every((word) => startsAWord(text, word));
  const found = [...subgroups.keys()]
    .filter((place) => matches(searchable[place]))
    .map((place) => ({ place, label: labels[place], n_utterances: subgroups[place].n_utterances, ...valuesOf(asked, place) }));
  if (words.length) found.push(...rareValues(asked).filter(({ label }) => matches(label.toLowerCase())));
  for (const row of found) row.isExact = words.length > 0 && isExact(row.label, words);
  const gain = ({ difference }) => improvement(difference, asked.metric);
  const orders = {
    worst: (a, b) => gain(a) - gain(b),
    best: (a, b) => gain(b) - gain(a),
    largest: (a, b) => b.n_utterances - a.n_utterances,
  };
  const order = orders[byId("order").value];
  found.sort((a, b) => b.isExact - a.isExact || order(a, b));
  const columns = [
    ["Subgroup", "text"],
    ["Utterances", "optional"],
    [asked.isPair && "Old", "optional"],
    [asked.isPair ? "New" : capitalised(asked.metric.name)],
    [asked.isPair ? `Change in ${asked.metric.name}` : "Against overall"],
  ];
  const rows = found.slice(0, rowsWanted()).map(({ place, label, n_utterances, before, after, difference }) => [
    element(
      "span",
      place === undefined ? [label, element("small", "too rare to be mined")] : button("link", () => lookCloser(asked, place), label),
      element("small.phone", counted(n_utterances, "utterance")),
    ),
    count(n_utterances),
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

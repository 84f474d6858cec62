// Looks up subgroups' figures. A subgroup is its place in the catalogue, where the whole set is first.

const { items, subgroups, labels, series } = report.catalogue;
const EVERYONE = 0;
const byItems = new Map(subgroups.map((subgroup, place) => [subgroup.items.join(), place]));
const minus = (after, before) => (after === null || before === null ? null : after - before);
// Two releases' own figures say nothing of a change, unless they are on the same utterances.
const areApart = ({ model, old }) => old !== null && report.test_sets[model] !== report.test_sets[old];

// A model's figure or, for a pair, the new model's less the old one's.
function figureOf({ place }, pick) {
  if (areApart(place)) return null;
  const own = pick(series[place.metric][place.model]);
  return place.old === null ? own : minus(own, pick(series[place.metric][place.old]));
}

function valuesOf({ place }, subgroup) {
  if (areApart(place)) return { before: null, after: null, difference: null };
  const { values } = series[place.metric][place.model];
  const before = place.old === null ? values[EVERYONE] : series[place.metric][place.old].values[subgroup];
  return { before, after: values[subgroup], difference: minus(values[subgroup], before) };
}

function shapleyRows(asked, subgroup) {
  const { difference } = valuesOf(asked, subgroup);
  if (difference === null) return [];
  const shares = subgroups[subgroup].items.map((item, at) => ({
    label: items[item].label,
    amount: figureOf(asked, (one) => one.shapley[subgroup][at]),
    role: "item",
  }));
  const baseline = { label: "Change for everyone", amount: valuesOf(asked, EVERYONE).difference, role: "baseline" };
  return [
    ...(asked.isPair ? [baseline] : []),
    ...shares.sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount)),
    { label: "This group", amount: difference, role: "total" },
  ];
}

function globalRows(asked) {
  return items
    .map(({ label }, item) => ({ series: asked.name, item, label, shapley: figureOf(asked, (one) => one.global[item]) }))
    .filter((row) => row.shapley !== null);
}

const hasAttribute = (subgroup, name) => subgroups[subgroup].items.some((item) => items[item].attribute === name);

// The subgroup once for each value of the attribute, in place of its own value, as far as the catalogue has them.
function partsOf(subgroup, attribute) {
  const kept = subgroups[subgroup].items.filter((item) => items[item].attribute !== attribute);
  return items
    .map((item, place) => ({ item, part: byItems.get([...kept, place].sort((a, b) => a - b).join()) }))
    .filter(({ item, part }) => item.attribute === attribute && part !== undefined);
}

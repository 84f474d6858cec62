// The closer look: a subgroup split by an attribute, two subgroups side by side, and the views of them all.

const MORE_SERIES = 2;
const pickedSubgroups = new Set();

function showExploring(asked) {
  showSplit(asked);
  showDistribution(asked);
  showGlobal(asked);
}

function lookCloser(asked, subgroup) {
  pickedSubgroups.add(subgroup);
  remember({ split: labels[subgroup], by: null, left: labels[subgroup], right: null });
  showSplit(asked);
  byId("closer").scrollIntoView();
}

function findingSubgroups(asked) {
  return (asked.view?.findings ?? []).map(({ subgroup }) => subgroup).filter((subgroup) => subgroup !== null);
}

function subgroupOptions(asked, ...more) {
  return [...new Set([...more, ...findingSubgroups(asked), ...pickedSubgroups])].map((place) => [place, labels[place]]);
}

// The parts that differ most from each other, the worse first.
function extremes(asked, parts) {
  const gain = (part) => improvement(valuesOf(asked, part).difference, asked.metric);
  const ranked = parts.map(({ part }) => part).sort((a, b) => gain(a) - gain(b));
  return { ends: [ranked[0], ranked.at(-1)], gap: ranked.length ? gain(ranked.at(-1)) - gain(ranked[0]) : -1 };
}

// The attribute whose parts differ most. One of the subgroup's own is a last resort.
function mostTelling(asked, subgroup, attributes) {
  const gap = (name) => extremes(asked, partsOf(subgroup, name)).gap;
  const ranked = [...attributes].sort((a, b) => gap(b) - gap(a));
  return ranked.find((name) => !hasAttribute(subgroup, name) && gap(name) > 0) ?? ranked[0];
}

function showSplit(asked) {
  const subgroup = recalled("split", labels) ?? findingSubgroups(asked)[0] ?? EVERYONE;
  const attributes = [...new Set(items.map((item) => item.attribute))];
  const attribute = attributes[recalled("by", attributes)] ?? mostTelling(asked, subgroup, attributes);
  const [groups, by] = [byId("split-subgroup"), byId("split-attribute")];
  fillSelect(groups, subgroupOptions(asked, EVERYONE, subgroup), subgroup);
  fillSelect(by, attributes.map((name) => [name, name]), attribute);
  groups.onchange = by.onchange = () => {
    remember({ split: labels[groups.value], by: by.value, left: null, right: null });
    showSplit(asked);
  };

  const parts = partsOf(subgroup, attribute);
  const rows = parts.map(({ item, part }) => ({
    label: item.label,
    label_note: counted(subgroups[part].n_utterances, "utterance"),
    ...valuesOf(asked, part),
  }));
  const isOwn = hasAttribute(subgroup, attribute);
  const isBounded = subgroups.length < report.n_subgroups;
  byId("split-note").hidden = !rows.length;
  byId("split-note").textContent =
    (isOwn ? `Each row has its ${attribute} in place of the subgroup's own. ` : "") +
    `Parts that are too small to search${isBounded ? ", or not in this file," : ""} are left out.`;
  if (rows.length) draw(byId("split-chart"), "dumbbell", rows, dumbbellParameters(asked, "this part"));
  else drawNothing(byId("split-chart"), element("p.nothing", nothingToSplit(attribute)));
  const nearby = parts.map(({ part }) => part);
  showSideBySide(asked, rows.length ? extremes(asked, parts).ends : [subgroup, subgroup], nearby);
}

function nothingToSplit(attribute) {
  if (attribute === undefined) return "The study has no attribute to split by.";
  const why = subgroups.length < report.n_subgroups ? "is too small to search or is not in this file" : `has under ${counted(report.min_count, "utterance")}`;
  return `Nothing to show: by ${attribute}, each part of this subgroup ${why}. Choose a larger subgroup or another attribute.`;
}

function showSideBySide(asked, suggested, nearby) {
  const both = ["left", "right"].map((key, side) => recalled(key, labels) ?? suggested[side]);
  const selects = [byId("left-subgroup"), byId("right-subgroup")];
  selects.forEach((select, side) => {
    fillSelect(select, subgroupOptions(asked, ...both, ...nearby), both[side]);
    select.onchange = () => {
      const [left, right] = selects.map(({ value }) => labels[value]);
      remember({ left, right });
      showSideBySide(asked, suggested, nearby);
    };
  });
  const panels = both.map((subgroup, panel) => shapleyRows(asked, subgroup).map((row) => ({ ...row, panel })));
  const parameters = differenceParameters(asked, { titles: both.map((subgroup) => labels[subgroup]) });
  if (panels.some((rows) => rows.length)) draw(byId("side-by-side-chart"), "side_by_side", panels.flat(), parameters);
  else drawNothing(byId("side-by-side-chart"), element("p.nothing", "These subgroups have no figures to share out."));
}

function showDistribution(asked) {
  const { histogram, shares } = asked.view ?? {};
  byId("distribution-note").textContent =
    shares ?? `Each subgroup's ${asked.metric.name} against ${asked.isPair ? asked.old : "the overall figure"}.`;
  const chart = byId("distribution-chart");
  if (!histogram?.length) drawNothing(chart, ...(histogram ? [] : [leftOut("this chart")]));
  else if (histogram.every(({ low, high }) => low + high === 0)) drawNothing(chart, element("p", "No subgroup differs."));
  else draw(chart, "distribution", histogram, differenceParameters(asked));
}

// Beside the chosen model come other models, and beside a pair the other pairs with the same old model.
function showGlobal(asked) {
  const { metric, model, old } = asked.place;
  const others = report.models
    .map((name, place) => question(metric, place, old))
    .filter(({ place }) => place.model !== model && place.model !== old);
  const keys = others.map(({ place }) => modelKeys[place.model]);
  const wanted = address().getAll("beside");
  const selects = others.slice(0, MORE_SERIES).map((other, at) => {
    const select = element("select");
    fillSelect(select, [["", "nothing"], ...others.map(({ name }, place) => [place, name])], wanted.length ? keys.indexOf(wanted[at]) : at ? "" : 0);
    return select;
  });
  const redraw = () => {
    const shown = new Set([asked, ...selects.filter(({ value }) => value).map(({ value }) => others[value])]);
    const rows = [...shown].flatMap(globalRows);
    if (rows.length) draw(byId("global-chart"), "global_shapley", rows, differenceParameters(asked));
    else drawNothing(byId("global-chart"), element("p.nothing", "There are no subgroups with figures to share out."));
  };
  byId("global-series").replaceChildren(...selects.map((select, at) => element("label.grow", at ? "And " : "Beside ", select)));
  byId("global-series").onchange = () => {
    remember({ beside: selects.map(({ value }) => keys[value] ?? "") });
    redraw();
  };
  redraw();
}

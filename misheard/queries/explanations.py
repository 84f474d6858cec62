"""Why a group differs: its items' shares, their adjusted gaps, and what it is mixed up with."""

from dataclasses import dataclass, field, replace

from misheard.queries import answers, listening, wording
from misheard.queries.marts import Group, Marts, Metric, Row
from misheard_ingest.errors import InputError


@dataclass(frozen=True)
class Explanation:
    """A subgroup's divergence, or with `old` its gain. Its items add up to `total - baseline`."""

    model: str
    old: str | None
    metric: Metric
    subgroup: Row
    baseline: float | None
    total: float | None
    items: list[Row]
    adjusted_gaps: list[Row] = field(default_factory=list)
    mixed_up_with: list[Row] = field(default_factory=list)
    against: Row | None = None
    cohorts: list[str] = field(default_factory=list)
    clips: list[Row] = field(default_factory=list)
    reason: str | None = None  # why there is no total

    @property
    def context(self) -> list[str]:
        """The fields from `adjusted_gaps` on, in words."""
        lines = [self.reason] if self.reason else []
        lines += [_against(self.against, self.metric)] if self.against else []
        lines += [adjusted_gap_line(row, self.metric) for row in self.adjusted_gaps]
        lines += [_mixed_up(row, self.metric) for row in self.mixed_up_with]
        return [*lines, *map(listening.cohort_line, self.cohorts), *map(listening.clip_line, self.clips)]


def explanation(
    marts: Marts, group: Group, model: str, metric: Metric, old: str | None = None
) -> Explanation:
    """Its `subgroup` is a row of `subgroup_performance` or `subgroup_gain`, or what they would hold."""
    key, name = group.key, metric.name
    items = marts.rows("from explain_subgroup(?, ?, of_metric := ?, old_model := ?)", model, key, name, old)
    if old is None:
        chosen, names, mined, baseline = (
            "metric = ? and model = ?",
            [name, model],
            "subgroup_performance",
            0.0,
        )
    else:
        chosen, names = "metric = ? and model_to = ? and model_from = ?", [name, model, old]
        mined, baseline = "subgroup_gain", marts.rows(f"from model_gain where {chosen}", *names)[0]["gain"]
    if rows := marts.rows(f"from {mined} where {chosen} and subgroup_id = ?", *names, key):
        return Explanation(
            model, old, metric, rows[0], baseline, rows[0]["gain" if old else "divergence"], items
        )
    if not items:
        raise InputError(f"No utterance is in {group.label!r}. Drop an item.")
    shares = [baseline, *(item["shapley"] for item in items)]
    total = None if None in shares else sum(shares)
    row = {column: items[0][column] for column in ("metric", "subgroup_id", "subgroup", "n_utterances")}
    value = items[0]["metric_value"]
    if old is None:
        row |= {"model": model, "metric_value": value, "divergence": total}
    else:
        row |= {"model_from": old, "model_to": model, "value_from": items[0]["value_from"], "value_to": value}
        row["gain"] = total
    return Explanation(model, old, metric, row, baseline, total, items)


def in_context(
    marts: Marts, group: Group, model: str, metric: Metric, old: str | None, against: Group | None
) -> Explanation:
    """With clips to hear, adjusted gaps, what the group is mixed up with, and its gap to another."""
    found = explanation(marts, group, model, metric, old)
    value = found.subgroup["value_to" if old else "metric_value"]
    found = replace(
        found,
        cohorts=listening.cohorts_among(marts, [item["item"] for item in found.items]),
        clips=listening.typical_clips(marts, group.key, model, metric.name, value),
        reason=why_no_value(marts, [model], metric, old) if found.total is None else None,
    )
    if old:
        if against:
            raise InputError("Two groups are compared within one model. Leave out the old one.")
        return found
    names = model, group.key, metric.name
    gaps = marts.rows(
        "from adjusted_gaps where model = ? and metric = ? and subgroup in ?",
        model,
        metric.name,
        [item["item"] for item in found.items] or [""],
    )
    mixed = marts.rows("from mixed_up_with(?, ?, of_metric := ?) limit 2", *names)
    compared = None
    if against:
        query = "from compare_subgroups($1, $2, $4, of_metric := $3)"
        compared = marts.rows(query, *names, against.key)[0] | {"other": against.label}
    return replace(found, adjusted_gaps=gaps, mixed_up_with=mixed, against=compared)


def first_finding(marts: Marts, model: str, metric: Metric, old: str | None = None) -> Group | None:
    """The model's first weakness or, with `old`, the first change from that model."""
    if old is None:
        found = marts.rows("from findings where rank = 1 and metric = ? and model = ?", metric.name, model)
    else:
        pair = "model_to = ? and model_from = ?"
        found = marts.rows(
            f"from gain_findings where rank = 1 and metric = ? and {pair}", metric.name, model, old
        )
    return Group.listed(found[0]) if found else None


def why_no_value(marts: Marts, models: list[str], metric: Metric, old: str | None) -> str | None:
    """Of these models, or of the `old` one that they are set against."""
    return answers.why_no_value(marts, [old, *models] if old else models, metric)


def _against(row: Row, metric: Metric) -> str:
    text = (
        f"Against {row['other']} ({wording.value(row['other_value'], metric)}): "
        f"{wording.points(row['difference'], metric)} ({wording.change_range(row, metric)})"
    )
    if row["ratio"] is None:
        return f"{text}."
    span = "" if row["ratio_low"] is None else f" ({row['ratio_low']:.2f} to {row['ratio_high']:.2f})"
    return f"{text}, or {row['ratio']:.2f} times as high{span}."


def adjusted_gap_line(row: Row, metric: Metric) -> str:
    start = f"{row['subgroup']} has a gap of {wording.points(row['divergence'], metric)}"
    if row["adjusted_divergence"] is None:
        return f"{start}, which has no adjusted figure: {row['reason']}."
    doubt = row["reason"] or wording.change_range(row, metric)
    adjusted = wording.change(row["adjusted_divergence"], metric)
    return f"{start}, and {adjusted} among otherwise like utterances ({doubt})."


def _mixed_up(row: Row, metric: Metric) -> str:
    inside, outside, explained = row["share_inside"], row["share_outside"], row["explained_divergence"]
    text = f"{inside:.0%} of the group is {row['item']}, against {outside:.0%} of the rest"
    return text + ("." if explained is None else f"; that accounts for {wording.points(explained, metric)}.")

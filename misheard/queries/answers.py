"""Gathers from the marts the answers to a team's questions, for the command line, the API and the report."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted

MAX_LEADS = 4


@dataclass(frozen=True)
class Weaknesses:
    """Whom one model fails. The lists hold rows of `findings` and `coverage`, and of `watched`."""

    model: str
    metric: Metric
    overall: Row
    confirmed: list[Row]
    leads: list[Row]
    watched: list[Row]
    n_subgroups: int

    def first(self, n: int) -> "Weaknesses":
        confirmed = self.confirmed[:n]
        return replace(self, confirmed=confirmed, leads=self.leads[: n - len(confirmed)])

    @property
    def verdict(self) -> str:
        if self.confirmed:
            worst = self.confirmed[0]
            others = f", and for {counted(n, 'other group')}" if (n := len(self.confirmed) - 1) else ""
            return (
                f"{self.model} is worse for {worst['subgroup']} ({wording.name(self.metric)} "
                f"{wording.value(worst['metric_value'], self.metric)} against "
                f"{wording.value(self.overall['metric_value'], self.metric)} overall){others}."
            )
        if self.n_subgroups <= 1 and not self.leads:
            return f"No group was searched for weaknesses of {self.model}: the study needs `attributes` that vary."
        if self.leads:
            leads = counted(len(self.leads), "lead")
            return f"No weakness of {self.model} is confirmed; the data cannot settle {leads}."
        return f"No weakness of {self.model} was found. One too small for this data to show may remain."


@dataclass(frozen=True)
class Comparison:
    """Whether a new model is better. The lists hold rows of `gain_findings` and `gain_coverage`, and of
    `watched_gain`."""

    old: str
    new: str
    metric: Metric
    overall: Row
    hurt: list[Row]
    helped: list[Row]
    leads: list[Row]
    watched: list[Row]

    @property
    def verdict(self) -> str:
        low, high = self.overall["ci_low"], self.overall["ci_high"]
        if low is not None and (low > 0 or high < 0):
            overall = f"{self.new} is {wording.direction(low, self.metric)} than {self.old} overall."
        elif low == high == 0:
            overall = f"{self.new} scores the same as {self.old} overall."
        else:
            overall = f"{self.new} is not clearly better or worse than {self.old} overall."
        promised = [row for row in self.watched if row["is_significant"] and row["improvement"] < 0]
        hurt = list({row["subgroup"]: row for row in self.hurt + promised}.values())
        effects = [
            f"{verb} {groups}"
            for verb, rows in (("hurts", hurt), ("helps", self.helped))
            if (groups := _groups(rows))
        ]
        sentences = [overall, f"It {', and '.join(effects)}."] if effects else [overall]
        if doubts := [row for row in self.leads if row["improvement"] < 0]:
            sentences.append(
                f"Harm to {counted(len(doubts), 'more group' if hurt else 'group')} is not ruled out."
            )
        return " ".join(sentences)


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

    @property
    def context(self) -> list[str]:
        """`against`, `adjusted_gaps` and `mixed_up_with` in words."""
        lines = [_against(self.against, self.metric)] if self.against else []
        lines += [_adjusted(row, self.metric) for row in self.adjusted_gaps]
        return lines + [_mixed_up(row, self.metric) for row in self.mixed_up_with]

    @property
    def key(self) -> str:
        """What the stored macros know the group by: the id of a mined one, which alone has a support."""
        return str(self.subgroup["subgroup_id" if "support" in self.subgroup else "subgroup"])


def weaknesses(marts: Marts, model: str, metric: Metric) -> Weaknesses:
    chosen = "model = $1 and metric = $2"
    [overall] = marts.rows(f"from model_performance where {chosen}", model, metric.name)
    findings = marts.rows(f"from findings where {chosen} order by rank", model, metric.name)
    groups = marts.rows(
        f"from coverage where {chosen} and is_lead and shortfall > 0",
        model,
        metric.name,
    )
    confirmed = [row for row in findings if row["is_significant"]]
    leads = sorted(_leads(findings, groups), key=lambda row: -(row["potential"] or 0))[:MAX_LEADS]
    watched = marts.rows(f"from watched where {chosen}", model, metric.name)
    return Weaknesses(model, metric, overall, confirmed, leads, watched, marts.info["n_subgroups"])


def comparison(marts: Marts, old: str, new: str, metric: Metric) -> Comparison:
    chosen, names = "model_from = $1 and model_to = $2 and metric = $3", (old, new, metric.name)
    [overall] = marts.rows(f"from model_gain where {chosen}", *names)
    findings = marts.rows(f"from gain_findings where {chosen} order by rank", *names)
    groups = marts.rows(f"from gain_coverage where {chosen} and is_lead order by improvement", *names)
    hurt = [row for row in findings if row["is_significant"] and row["improvement"] < 0]
    helped = [row for row in findings if row["is_significant"] and row["improvement"] > 0]
    unsure = _leads(findings, groups)
    harms, gains = ([row for row in unsure if (row["improvement"] > 0) == side] for side in (False, True))
    watched = marts.rows(f"from watched_gain where {chosen}", *names)
    return Comparison(
        old, new, metric, overall, hurt, helped, (harms[:MAX_LEADS] + gains)[: MAX_LEADS + 1], watched
    )


def explanation(
    marts: Marts, subgroup: Row, model: str, metric: Metric, old: str | None = None
) -> Explanation:
    """Answers with a group's row of `subgroup_performance` or `subgroup_gain`, or with what they would hold."""
    key, name = subgroup["subgroup_id"], metric.name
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
        raise InputError(f"No utterance is in {subgroup['subgroup']!r}. Drop an item.")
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


def with_context(marts: Marts, found: Explanation, against: Row | None = None) -> Explanation:
    """Adds each item's adjusted gap, what the group is mixed up with, and how it compares with another."""
    if found.old:
        if against:
            raise InputError("Two groups are compared within one model. Leave out the old one.")
        return found
    names = found.model, found.key, found.metric.name
    gaps = marts.rows(
        "from adjusted_gaps where model = ? and metric = ? and subgroup in ?",
        found.model,
        found.metric.name,
        [item["item"] for item in found.items] or [""],
    )
    mixed = marts.rows("from mixed_up_with(?, ?, of_metric := ?) limit 2", *names)
    compared = None
    if against:
        query = "from compare_subgroups($1, $2, $4, of_metric := $3)"
        compared = marts.rows(query, *names, against["subgroup_id"])[0] | {"other": against["subgroup"]}
    return replace(found, adjusted_gaps=gaps, mixed_up_with=mixed, against=compared)


def first_finding(marts: Marts, model: str, metric: Metric, old: str | None = None) -> Row | None:
    """The model's first weakness or, with `old`, the first change from that model."""
    if old is None:
        found = marts.rows("from findings where rank = 1 and metric = ? and model = ?", metric.name, model)
    else:
        pair = "model_to = ? and model_from = ?"
        found = marts.rows(
            f"from gain_findings where rank = 1 and metric = ? and {pair}", metric.name, model, old
        )
    return found[0] if found else None


def caveats(marts: Marts, models: list[str], metric: Metric) -> list[str]:
    """What should temper a conclusion about these models."""
    others = set(marts.models) - set(models)
    notes = marts.rows("from data_summary where is_caveat order by line")
    return metric_caveats(marts, metric) + [
        summary_line(row) for row in notes if row["subject"] not in others
    ]


def metric_caveats(marts: Marts, metric: Metric) -> list[str]:
    if not metric.is_estimate:
        return []
    if marts.info["referenced_share"]:
        return [f"{wording.name(metric)} is a prediction, corrected by the references that there are"]
    return [f"{wording.name(metric)} is a prediction, and its intervals leave out the estimator's bias"]


def summary_line(row: Row) -> str:
    """A row of `data_summary`, with a file's name in place of its path."""
    subject = PurePath(row["subject"]).name if PurePath(row["subject"]).is_absolute() else row["subject"]
    return f"{subject}: {row['note']}"


def _leads(findings: list[Row], groups: list[Row]) -> list[Row]:
    """Groups under min_support are never searched, so only the coverage marts have their leads."""
    named = {row["subgroup"] for row in findings}
    small = [row for row in groups if not row["is_frequent"] and row["subgroup"] not in named]
    return [row for row in findings if not row["is_significant"]] + small


def _groups(rows: list[Row]) -> str:
    """Where the whole set is among the rows, the others are those that change most."""
    names = [row["subgroup"] for row in rows if row["subgroup"] != "(all)"]
    if not names:
        return ""
    others = f" and {counted(len(names) - 1, 'other group')}" if len(names) > 1 else ""
    return f"{names[0]}{others}{' most' if len(names) < len(rows) else ''}"


def _against(row: Row, metric: Metric) -> str:
    text = (
        f"Against {row['other']} ({wording.value(row['other_value'], metric)}): "
        f"{wording.points(row['difference'], metric)} ({wording.change_range(row, metric)})"
    )
    if row["ratio"] is None:
        return f"{text}."
    span = "" if row["ratio_low"] is None else f" ({row['ratio_low']:.2f} to {row['ratio_high']:.2f})"
    return f"{text}, or {row['ratio']:.2f} times as high{span}."


def _adjusted(row: Row, metric: Metric) -> str:
    start = f"{row['subgroup']} has a gap of {wording.points(row['divergence'], metric)}"
    if row["adjusted_divergence"] is None:
        return f"{start}, which has no adjusted figure: {row['reason']}."
    doubt = row["reason"] or wording.change_range(row, metric)
    return f"{start}, and {wording.change(row['adjusted_divergence'], metric)} among otherwise like utterances ({doubt})."


def _mixed_up(row: Row, metric: Metric) -> str:
    text = f"{row['share_inside']:.0%} of the group is {row['item']}, against {row['share_outside']:.0%} of the rest"
    explained = row["explained_divergence"]
    return (
        f"{text}." if explained is None else f"{text}; that accounts for {wording.points(explained, metric)}."
    )

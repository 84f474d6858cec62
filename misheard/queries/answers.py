"""Gathers from the marts the answers to a team's questions, for the command line, the API and the report."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted


@dataclass(frozen=True)
class Weaknesses:
    """Whom one model fails. `confirmed` and `leads` hold rows of `findings` and `coverage`."""

    model: str
    metric: Metric
    overall: Row
    confirmed: list[Row]
    leads: list[Row]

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
        if self.leads:
            leads = counted(len(self.leads), "lead")
            return f"No weakness of {self.model} is confirmed; the data cannot settle {leads}."
        return f"No weakness of {self.model} was found. One too small for this data to show may remain."


@dataclass(frozen=True)
class Comparison:
    """Whether a new model is better. The lists hold rows of `gain_findings` and `gain_coverage`."""

    old: str
    new: str
    metric: Metric
    overall: Row
    hurt: list[Row]
    helped: list[Row]
    leads: list[Row]

    @property
    def verdict(self) -> str:
        low, high = self.overall["ci_low"], self.overall["ci_high"]
        if low is not None and (low > 0 or high < 0):
            overall = f"{self.new} is {wording.direction(low, self.metric)} than {self.old} overall."
        elif low == high == 0:
            overall = f"{self.new} scores the same as {self.old} overall."
        else:
            overall = f"{self.new} is not clearly better or worse than {self.old} overall."
        effects = [
            f"{verb} {groups}"
            for verb, rows in (("hurts", self.hurt), ("helps", self.helped))
            if (groups := _groups(rows))
        ]
        sentences = [overall, f"It {', and '.join(effects)}."] if effects else [overall]
        if doubts := [row for row in self.leads if row["improvement"] < 0]:
            sentences.append(
                f"Harm to {counted(len(doubts), 'more group' if self.hurt else 'group')} is not ruled out."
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


def weaknesses(marts: Marts, model: str, metric: Metric) -> Weaknesses:
    chosen = "model = $1 and metric = $2"
    [overall] = marts.rows(f"from model_performance where {chosen}", model, metric.name)
    findings = marts.rows(f"from findings where {chosen} order by rank", model, metric.name)
    groups = marts.rows(
        f"from coverage where {chosen} and is_lead and shortfall > 0 order by shortfall desc",
        model,
        metric.name,
    )
    confirmed = [row for row in findings if row["is_significant"]]
    return Weaknesses(model, metric, overall, confirmed, _leads(findings, groups))


def comparison(marts: Marts, old: str, new: str, metric: Metric) -> Comparison:
    chosen, names = "model_from = $1 and model_to = $2 and metric = $3", (old, new, metric.name)
    [overall] = marts.rows(f"from model_gain where {chosen}", *names)
    findings = marts.rows(f"from gain_findings where {chosen} order by rank", *names)
    groups = marts.rows(f"from gain_coverage where {chosen} and is_lead order by improvement", *names)
    hurt = [row for row in findings if row["is_significant"] and row["improvement"] < 0]
    helped = [row for row in findings if row["is_significant"] and row["improvement"] > 0]
    leads = sorted(_leads(findings, groups), key=lambda row: row["improvement"] > 0)  # harm first
    return Comparison(old, new, metric, overall, hurt, helped, leads)


def explanation(
    marts: Marts, subgroup: Row, model: str, metric: Metric, old: str | None = None
) -> Explanation:
    """Takes a row of `subgroups`, and answers with its row of `subgroup_performance` or `subgroup_gain`."""
    chosen, names = "metric = ? and subgroup_id = ?", [metric.name, subgroup["subgroup_id"], model]
    ranked = "order by abs(shapley) desc, attribute"
    if old is None:
        [row] = marts.rows(f"from subgroup_performance where {chosen} and model = ?", *names)
        items = marts.rows(f"from subgroup_shapley where {chosen} and model = ? {ranked}", *names)
        return Explanation(model, None, metric, row, 0.0, row["divergence"], items)
    pair = "model_to = ? and model_from = ?"
    [row] = marts.rows(f"from subgroup_gain where {chosen} and {pair}", *names, old)
    items = marts.rows(f"from gain_shapley where {chosen} and {pair} {ranked}", *names, old)
    [overall] = marts.rows(
        f"select gain from model_gain where metric = ? and {pair}", metric.name, model, old
    )
    return Explanation(model, old, metric, row, overall["gain"], row["gain"], items)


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


def release_check(marts: Marts, old: str, new: str, metric: Metric, tolerance: float) -> list[Row]:
    """Rows of the stored macro `release_check`, the whole set's first."""
    if not 0 <= tolerance < (1 if metric.is_rate else float("inf")):
        unit = "a fraction below 1: 0.01 is one point" if metric.is_rate else f"in the unit of {metric.name}"
        raise InputError(f"{tolerance:g} is not a tolerance. Give a number that is 0 or more, and {unit}.")
    return marts.rows(
        "from release_check(?, ?, tolerance := ?, of_metric := ?)", old, new, tolerance, metric.name
    )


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
    names = [row["subgroup"] for row in rows if row["support"] < 1]
    if not names:
        return ""
    others = f" and {counted(len(names) - 1, 'other group')}" if len(names) > 1 else ""
    return f"{names[0]}{others}{' most' if len(names) < len(rows) else ''}"

"""Gathers from the marts the answers to a team's questions, for the command line, the API and the report."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PurePath

from misheard.queries import wording
from misheard.queries.marts import OF_MODEL, OF_PAIR, Marts, Metric, Row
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

    def first(self, n: int) -> Weaknesses:
        confirmed = self.confirmed[:n]
        return replace(self, confirmed=confirmed, leads=self.leads[: n - len(confirmed)])

    @property
    def in_brief(self) -> str:
        """Whom it is worse for, as a cell of a table."""
        if not self.confirmed:
            return "no confirmed group"
        worst, n = self.confirmed[0], len(self.confirmed) - 1
        figure = wording.value(worst["metric_value"], self.metric)
        return f"{worst['subgroup']}: {figure}" + (f", and {n} more" if n else "")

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
        if self.overall["metric_value"] is None:
            return _has_no_value(self.model, self.metric)
        if self.n_subgroups <= 1 and not self.leads:
            return f"No group of {self.model} was searched. List `attributes` that split the utterances."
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
        if self.overall["gain"] is None:
            return f"{self.new} cannot be compared with {self.old}: one has no {wording.name(self.metric)}."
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


def weaknesses(marts: Marts, models: list[str], metric: Metric) -> list[Weaknesses]:
    queries = (
        "from model_performance where {wanted}",
        "from findings where {wanted} order by rank",
        "from coverage where {wanted} and is_lead and shortfall > 0",
        "from watched where {wanted}",
    )
    parts = (marts.rows_for(sql, OF_MODEL, [(model, metric.name) for model in models]) for sql in queries)
    found = []
    for model, [overall], findings, groups, watched in zip(models, *parts, strict=True):
        confirmed = [row for row in findings if row["is_significant"]]
        leads = sorted(_leads(findings, groups), key=lambda row: -(row["potential"] or 0))[:MAX_LEADS]
        found.append(Weaknesses(model, metric, overall, confirmed, leads, watched, marts.info["n_subgroups"]))
    return found


def comparisons(marts: Marts, pairs: list[tuple[str, str]], metric: Metric) -> list[Comparison]:
    """Each pair is (old, new)."""
    queries = (
        "from model_gain where {wanted}",
        "from gain_findings where {wanted} order by rank",
        "from gain_coverage where {wanted} and is_lead",
        "from watched_gain where {wanted}",
    )
    parts = (marts.rows_for(sql, OF_PAIR, [(*pair, metric.name) for pair in pairs]) for sql in queries)
    return [_comparison(metric, overall, *lists) for [overall], *lists in zip(*parts, strict=True)]


def _comparison(
    metric: Metric, overall: Row, findings: list[Row], groups: list[Row], watched: list[Row]
) -> Comparison:
    old, new = overall["model_from"], overall["model_to"]
    groups = sorted(groups, key=lambda row: row["improvement"])
    hurt = [row for row in findings if row["is_significant"] and row["improvement"] < 0]
    helped = [row for row in findings if row["is_significant"] and row["improvement"] > 0]
    # Where the whole set surely changes, a group that may change the same way but less is no news.
    is_sure = overall["ci_low"] is not None and overall["ci_low"] * overall["ci_high"] > 0
    unsure = [
        row for row in _leads(findings, groups) if not (is_sure and 0 < row["gain"] / overall["gain"] <= 1)
    ]
    harms, gains = ([row for row in unsure if (row["improvement"] > 0) == side] for side in (False, True))
    return Comparison(
        old, new, metric, overall, hurt, helped, (harms[:MAX_LEADS] + gains)[: MAX_LEADS + 1], watched
    )


def caveats(marts: Marts, models: list[str], metric: Metric, told: Collection[str] = ()) -> list[str]:
    """What should temper a conclusion about these models, but for the topics `told` of each already."""
    others = set(marts.models) - set(models)
    notes = [row for row in marts.notes if row["is_caveat"]]
    return (
        metric_caveats(marts, metric)
        + _shared_only(marts, models, metric)
        + [
            summary_line(row)
            for row in notes
            if row["subject"] not in others and not (row["subject"] in models and row["topic"] in told)
        ]
    )


def _shared_only(marts: Marts, models: list[str], metric: Metric) -> list[str]:
    if len(models) != 2 or len({marts.test_sets[name] for name in models}) == 1:
        return []
    shared = "from model_gain where model_from = ? and model_to = ? and metric = ?"
    return [
        f"a change is on the {counted(row['n_utterances'], 'utterance')} that both releases cover"
        for row in marts.rows(shared, *models, metric.name)
    ]


def metric_caveats(marts: Marts, metric: Metric) -> list[str]:
    if not metric.is_estimate:
        return []
    if marts.info["referenced_share"]:
        return [f"{wording.name(metric)} is a prediction, corrected by the references that there are"]
    if any(note["topic"] == "out of depth" for note in marts.notes):
        return [
            "Out of its depth, the estimator gives no figure without references. Transcribe the first 100 of "
            "transcribe_next by random_order, leave the other references blank, and run again"
        ]
    return [f"{wording.name(metric)} is a prediction, and its intervals leave out the estimator's bias"]


def why_no_value(marts: Marts, models: list[str], metric: Metric) -> str | None:
    """None where each of the models has a value of the metric."""
    sql = "select model from model_performance where metric = ? and metric_value is null"
    lacking = {row["model"] for row in marts.rows(sql, metric.name)}
    if not (told := [_has_no_value(model, metric) for model in models if model in lacking]):
        return None
    return " ".join([*told, *(f"{caveat}." for caveat in metric_caveats(marts, metric))])


def _has_no_value(model: str, metric: Metric) -> str:
    return f"{model} has no {wording.name(metric)}, so its weaknesses are unknown."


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

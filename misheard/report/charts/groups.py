"""Charts of models and groups."""

from misheard.queries import explanations
from misheard.queries.marts import Group, Marts, Row
from misheard.queries.report import study, subgroups
from misheard.queries.report.members import Asked, Members
from misheard.queries.report.question import Question, answered, asked
from misheard.report.charts.chart import Chart, metric_parameters
from misheard.report.charts.chart_rows import dumbbell_row, finding_row, listed, shapley_rows, speaker_rows
from misheard_ingest.errors import InputError, suggest


def performance(marts: Marts, *, metric: str | None = None) -> Chart:
    """Every model's overall value, with its 95% interval."""
    chosen = marts.metric(metric)
    rows = [
        {
            "label": row["model"],
            "value": row["metric_value"],
            "low": row["value_low"],
            "high": row["value_high"],
        }
        for row in study.overall_values(marts, chosen)
    ]
    return Chart("scores", "Overall performance", rows, metric_parameters(chosen, "value"))


def findings(
    marts: Marts, model: str | None = None, *, old: str | None = None, metric: str | None = None
) -> Chart:
    """The confirmed findings and the leads, with their 95% intervals."""
    question = asked(marts, model, metric, old)
    rows = [finding_row(row, question, marts.unit) for row in listed(next(answered(marts, [question])))]
    return _of_differences("findings", "findings" if rows else "no findings or leads", rows, question)


def shapley(
    marts: Marts,
    subgroup: str,
    model: str | None = None,
    *,
    old: str | None = None,
    metric: str | None = None,
) -> Chart:
    """What each of a subgroup's items adds to its divergence or, from the overall gain, to its gain."""
    question, found = asked(marts, model, metric, old), marts.subgroup(subgroup)
    rows = _explained(marts, found, question)
    return _of_differences("shapley", found.label, rows, question)


def side_by_side(
    marts: Marts,
    left: str,
    right: str,
    model: str | None = None,
    *,
    old: str | None = None,
    metric: str | None = None,
) -> Chart:
    """Two subgroups' Shapley values on one scale."""
    question, both = asked(marts, model, metric, old), [marts.subgroup(left), marts.subgroup(right)]
    panels = [_explained(marts, found, question) for found in both]
    rows = [row | {"panel": n} for n, panel in enumerate(panels) for row in panel]
    titles = [found.label for found in both]
    return _of_differences("side_by_side", "two subgroups", rows, question, titles=titles)


def global_shapley(marts: Marts, *series: str | tuple[str, str], metric: str | None = None) -> Chart:
    """The 15 items that matter most, for some models or (old, new) pairs. By default, for every model."""
    questions = [
        asked(marts, one, metric, None) if isinstance(one, str) else asked(marts, one[1], metric, one[0])
        for one in dict.fromkeys(series or marts.models)
    ]
    if len({question.difference for question in questions}) > 1:
        raise InputError("Divergences and gains do not share a scale. Give only models, or only pairs.")
    items = {
        (item["attribute"], item["attribute_value"]): {"item": number, "label": item["label"]}
        for number, item in enumerate(study.items(marts))
    }
    rows = [
        {
            "series": question.name,
            **items[row["attribute"], row["attribute_value"]],
            "shapley": row["shapley"],
        }
        for question, own in zip(questions, subgroups.global_shapley(marts, questions), strict=True)
        for row in own
    ]
    parameters = metric_parameters(questions[0].metric, questions[0].difference)
    return Chart("global_shapley", "Global Shapley values", rows, parameters)


def distribution(
    marts: Marts, model: str | None = None, *, old: str | None = None, metric: str | None = None
) -> Chart:
    """A histogram of every subgroup's divergence or gain."""
    question = asked(marts, model, metric, old)
    [rows] = subgroups.histograms(marts, [question])
    return _of_differences("distribution", "all subgroups", rows, question)


def split(
    marts: Marts,
    attribute: str,
    model: str | None = None,
    *,
    subgroup: str = "(all)",
    old: str | None = None,
    metric: str | None = None,
) -> Chart:
    """A subgroup's frequent parts, one for each value of an attribute, which replaces its own value."""
    question, found = asked(marts, model, metric, old), marts.subgroup(subgroup)
    items = study.items(marts)
    values = [item for item in items if item["attribute"] == attribute]
    if not values:
        known = sorted({item["attribute"] for item in items})
        raise InputError(f"{marts.db} has no attribute {attribute!r}. {suggest(attribute, known)}")
    own = explanations.explanation(marts, found, *question).items
    kept = [row for row in own if row["attribute"] != attribute]
    parts, overall = subgroups.parts(marts, question, kept, attribute), _overall(marts, question)
    rows = [
        dumbbell_row(value["label"], part["n_utterances"], overall, part["metric_value"])
        if old is None
        else dumbbell_row(value["label"], part["n_utterances"], part["value_from"], part["value_to"])
        for value in values
        if (part := parts.get(value["attribute_value"]))
    ]
    whom = ", ".join(sorted(row["item"] for row in kept)) or "everyone"
    return _of_values(f"{whom}, by {attribute}", rows, question, "this part")


def speakers(
    marts: Marts,
    subgroup: str,
    model: str | None = None,
    *,
    old: str | None = None,
    metric: str | None = None,
) -> Chart:
    """How the eight who speak most in a subgroup fare there."""
    question, found = asked(marts, model, metric, old), marts.subgroup(subgroup)
    if not marts.info["n_speakers"]:
        raise InputError(f"The study of {marts.db} names no speakers. Add `speaker` under `utterances`.")
    [most] = Members(marts, [Asked(question, (found.key,), _overall(marts, question))]).speakers()
    rows = speaker_rows(most, named=True)
    return _of_values(f"speakers in {found.label}", rows, question, "this speaker, in this group")


def _explained(marts: Marts, group: Group, question: Question) -> list[Row]:
    found = explanations.explanation(marts, group, *question)
    return shapley_rows(question, found.items, found.baseline, found.total)


def _overall(marts: Marts, question: Question) -> float | None:
    values = {row["model"]: row["metric_value"] for row in study.overall_values(marts, question.metric)}
    return values.get(question.model)


def _of_differences(kind: str, subject: str, rows: list[Row], question: Question, **more: object) -> Chart:
    parameters = metric_parameters(question.metric, question.difference)
    return Chart(kind, f"{question.name}: {subject}", rows, parameters | more)


def _of_values(subject: str, rows: list[Row], question: Question, own_name: str) -> Chart:
    before, after = ("everyone", own_name) if question.old is None else (question.old, question.model)
    parameters = metric_parameters(question.metric, "value")
    names = {"before_name": before, "after_name": after}
    return Chart("dumbbell", f"{question.name}: {subject}", rows, parameters | names)

"""The report's charts, one function each.

Each takes names as a person would type them. A `model` may be left out where the study has only one, and a
`metric` means the study's first. With `old`, a chart shows the change from that model to `model`.
"""

from collections.abc import Sequence

from misheard.queries import answers
from misheard.queries.marts import Marts, Row
from misheard.report import spread
from misheard.report.chart import Chart, metric_parameters
from misheard.report.estimator_charts import confusions, estimates, tsne
from misheard.report.findings import listed, plotted
from misheard.report.question import Question, asked, axis_titles
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.notes import counted

__all__ = [
    "Chart",
    "confusions",
    "distribution",
    "estimates",
    "findings",
    "global_shapley",
    "performance",
    "shapley",
    "side_by_side",
    "speakers",
    "split",
    "tsne",
]


def performance(marts: Marts, *, metric: str | None = None) -> Chart:
    """Every model's overall value, with its 95% interval."""
    chosen = marts.metric(metric)
    rows = marts.rows(
        """
        select model as label, metric_value as value, value_low as low, value_high as high
        from model_performance join models using (model) where metric = ? order by model_order
        """,
        chosen.name,
    )
    return Chart(
        "scores", "Overall performance", rows, metric_parameters(chosen, axis_titles(chosen)["value"])
    )


def findings(
    marts: Marts, model: str | None = None, *, old: str | None = None, metric: str | None = None
) -> Chart:
    """The confirmed findings and the leads, with their 95% intervals."""
    question = asked(marts, model, metric, old)
    rows = [plotted(row, question, marts.unit) for row in listed(question.answer(marts))]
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
    return _of_differences("shapley", found["subgroup"], _steps(marts, found, question), question)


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
    rows = [row | {"panel": n} for n, found in enumerate(both) for row in _steps(marts, found, question)]
    titles = [found["subgroup"] for found in both]
    return _of_differences("side_by_side", "two subgroups", rows, question, titles=titles)


def global_shapley(marts: Marts, *series: str | tuple[str, str], metric: str | None = None) -> Chart:
    """The 15 items that matter most, for some models or (old, new) pairs. By default, for every model."""
    questions = [
        asked(marts, one, metric, None) if isinstance(one, str) else asked(marts, one[1], metric, one[0])
        for one in dict.fromkeys(series or marts.models)
    ]
    if len({question.difference for question in questions}) > 1:
        raise InputError("Divergences and gains do not share a scale. Give only models, or only pairs.")
    numbers = {item_label(row): number for number, row in enumerate(marts.rows("from items"))}
    rows = [
        {
            "series": question.name,
            "item": numbers[item_label(row)],
            "label": item_label(row),
            "shapley": row["shapley"],
        }
        for question in questions
        for row in question.rows(marts, "global_shapley", "gain_global_shapley")
    ]
    parameters = metric_parameters(
        questions[0].metric, axis_titles(questions[0].metric)[questions[0].difference]
    )
    return Chart("global_shapley", "Global Shapley values", rows, parameters)


def distribution(
    marts: Marts, model: str | None = None, *, old: str | None = None, metric: str | None = None
) -> Chart:
    """A histogram of every subgroup's divergence or gain."""
    question = asked(marts, model, metric, old)
    return _of_differences("distribution", "all subgroups", spread.histogram(marts, question), question)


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
    values = marts.rows("from items where attribute = ?", attribute)
    if not values:
        known = [row["attribute"] for row in marts.rows("select distinct attribute from items order by all")]
        raise InputError(f"{marts.db} has no attribute {attribute!r}. {suggest(attribute, known)}")
    kept = [item_label(row) for row in _items(marts, found) if row["attribute"] != attribute]
    parts = marts.rows(
        """
        select subgroup_id, any_value(attribute_value) filter (where attribute = $1) as attribute_value
        from subgroup_items group by subgroup_id
        having count(*) = len($2::text[]) + 1
            and bool_and(attribute = $1 or attribute || '=' || attribute_value in $2)
        """,
        attribute,
        kept,
    )
    ids = {part["attribute_value"]: part["subgroup_id"] for part in parts}
    rows = [
        _part(marts, ids[value["attribute_value"]], question) | {"label": item_label(value)}
        for value in values
        if value["attribute_value"] in ids
    ]
    return _of_values(f"{', '.join(kept) or 'everyone'}, by {attribute}", rows, question, "this part")


def speakers(
    marts: Marts,
    subgroup: str,
    model: str | None = None,
    *,
    old: str | None = None,
    metric: str | None = None,
) -> Chart:
    """How the eight who speak most in a subgroup fare there."""
    from misheard.report.members import Members

    question, found = asked(marts, model, metric, old), marts.subgroup(subgroup)
    if marts.unit != "speaker":
        raise InputError(f"The study of {marts.db} names no speakers. Add `speaker` under `utterances`.")
    members = Members(marts)
    group = members.of((row["attribute"], row["attribute_value"]) for row in _items(marts, found))
    rows = members.speakers(group, question, _overall(marts, question), named=True).rows
    return _of_values(f"speakers in {found['subgroup']}", rows, question, "this speaker, in this group")


def item_label(row: Row) -> str:
    return f"{row['attribute']}={row['attribute_value']}"


def _items(marts: Marts, subgroup: Row) -> Sequence[Row]:
    return marts.rows("from subgroup_items where subgroup_id = ? order by attribute", subgroup["subgroup_id"])


def _overall(marts: Marts, question: Question) -> float | None:
    [row] = question._replace(old=None).rows(marts, "model_performance", "")
    value: float | None = row["metric_value"]
    return value


def _steps(marts: Marts, subgroup: Row, question: Question) -> list[Row]:
    found = answers.explanation(marts, subgroup, question.model, question.metric, question.old)
    baseline = [{"label": "Change for everyone", "amount": found.baseline, "role": "baseline"}]
    items = [{"label": item_label(row), "amount": row["shapley"], "role": "item"} for row in found.items]
    total = {"label": "This group", "amount": found.total, "role": "total"}
    return [] if found.total is None else [*([] if question.old is None else baseline), *items, total]


def _part(marts: Marts, subgroup_id: str, question: Question) -> Row:
    [row] = question.rows(marts, "subgroup_performance", "subgroup_gain", "and subgroup_id = ?", subgroup_id)
    note = {"label_note": counted(row["n_utterances"], "utterance")}
    if question.old is None:
        return note | {"before": _overall(marts, question), "after": row["metric_value"]}
    return note | {"before": row["value_from"], "after": row["value_to"]}


def _of_differences(kind: str, subject: str, rows: list[Row], question: Question, **more: object) -> Chart:
    parameters = metric_parameters(question.metric, axis_titles(question.metric)[question.difference])
    return Chart(kind, f"{question.name}: {subject}", rows, parameters | more)


def _of_values(subject: str, rows: list[Row], question: Question, own_name: str) -> Chart:
    before, after = ("everyone", own_name) if question.old is None else (question.old, question.model)
    parameters = metric_parameters(question.metric, axis_titles(question.metric)["value"])
    names = {"before_name": before, "after_name": after}
    return Chart("dumbbell", f"{question.name}: {subject}", rows, parameters | names)

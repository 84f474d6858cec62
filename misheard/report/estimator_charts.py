"""Charts of the WER estimator, from the marts that `misheard estimator` fills."""

from misheard.queries.marts import Marts, Row
from misheard.report.chart import Chart
from misheard_ingest.errors import InputError, suggest

_POINTS = 600
_CLASSES = 20
# Where a name is not given: the estimator in use, then the paper's figures, on data not learnt from.
_PREFERRED = ["default", "paper", "speech", "C2", "output", "test", "dev", "new"]


def estimates(
    marts: Marts, model: str | None = None, *, estimator: str | None = None, split: str | None = None
) -> Chart:
    """Estimated against true WER, for a fixed sample of up to 600 utterances."""
    names = _chosen(marts, "estimator_performance", "train", estimator=estimator, model=model, split=split)
    rows = marts.rows(
        f"""
        select round(estimated_wer, 3) as estimated_wer, round(capped_actual_wer, 3) as capped_actual_wer
        from wer_estimates where {_matching(names)} and estimated_wer is not null and actual_wer is not null
        order by md5(utterance_id) limit {_POINTS}
        """,
        *names.values(),
    )
    return Chart("estimates", "{estimator} on {model}, {split} split".format(**names), rows)


def confusions(
    marts: Marts,
    task: str | None = None,
    *,
    model: str | None = None,
    estimator: str | None = None,
    layer: str | None = None,
    split: str | None = None,
) -> Chart:
    """Which classes a probe or task head mixes up, for the 20 commonest."""
    names = _chosen(
        marts,
        "estimator_confusions",
        "probe",
        task=task,
        estimator=estimator,
        layer=layer,
        model=model,
        split=split,
    )
    rows = marts.rows(
        f"""
        select actual_class, predicted_class, share_of_class from estimator_confusions
        where {_matching(names)}
        order by sum(n_utterances) over (partition by actual_class) desc, actual_class, predicted_class
        """,
        *names.values(),
    )
    every = dict.fromkeys(row[side] for side in ("actual_class", "predicted_class") for row in rows)
    classes = sorted(list(every)[:_CLASSES])
    rows = [row for row in rows if row["actual_class"] in classes and row["predicted_class"] in classes]
    title = "{task}: {estimator}, layer {layer}, on {model}, {split} split".format(**names)
    part = f" ({_CLASSES} of {len(every):,} classes)" if len(every) > _CLASSES else ""
    return Chart("confusions", title + part, rows, {"classes": classes})


def tsne(
    marts: Marts,
    task: str | None = None,
    *,
    model: str | None = None,
    estimator: str | None = None,
    duration_from: int | None = None,
) -> Chart:
    """The estimator's top layer in two dimensions. `duration_from=4` keeps utterances of 4 to 5 seconds.

    Rare classes come last, so that they are drawn on top.
    """
    names = _chosen(marts, "estimator_tsne", "probe", task=task, estimator=estimator, model=model)
    rows = marts.rows(
        f"""
        select round(x::double, 1) as x, round(y::double, 1) as y, actual_class, duration_from
        from estimator_tsne where {_matching(names)} and actual_class is not null
        order by count(*) over (partition by actual_class) * 4 < count(*) over (), md5(utterance_id)
        """,
        *names.values(),
    )
    title = "{task}: {estimator} on {model}".format(**names)
    if duration_from is None:
        return Chart("tsne", title, rows)
    rows = [row for row in rows if row["duration_from"] == duration_from]
    return Chart("tsne", f"{title}, {duration_from} to {duration_from + 1} s", rows)


def preferred_first(row: Row) -> list[tuple[int, str]]:
    """A sort key for rows of names."""
    return [
        (_PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED), name) for name in row.values()
    ]


def _chosen(marts: Marts, mart: str, command: str, **given: str | None) -> Row:
    """The given names, checked, with the others filled in."""
    choices = marts.rows(f"select distinct {', '.join(given)} from {mart}")
    if not choices:
        raise InputError(f"{marts.db} has nothing in {mart}. Run `misheard estimator {command} STUDY` first.")
    for column, name in given.items():
        if name is not None:
            known = sorted({row[column] for row in choices})
            choices = [row for row in choices if row[column] == name]
            if not choices:
                raise InputError(f"{mart} in {marts.db} has no {column} {name!r}. {suggest(name, known)}")
    return min(choices, key=preferred_first)


def _matching(names: Row) -> str:
    return " and ".join(f"{column} = ?" for column in names)

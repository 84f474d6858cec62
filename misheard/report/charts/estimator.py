"""Charts of the WER estimator, from the marts that `misheard estimator` fills."""

from misheard.queries.marts import Marts, Row
from misheard.queries.report import estimator as queries
from misheard.report.charts.chart import Chart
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
    rows = queries.sample_of_estimates(marts, names, _POINTS)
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
    rows = queries.confusions(marts, names)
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
    """The estimator's top layer in two dimensions. `duration_from=4` keeps utterances of 4 to 5 seconds."""
    names = _chosen(marts, "estimator_tsne", "probe", task=task, estimator=estimator, model=model)
    rows = queries.tsne_points(marts, names)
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
    choices = queries.choices(marts, mart, given)
    if not choices:
        raise InputError(f"{marts.db} has nothing in {mart}. Run `misheard estimator {command} STUDY` first.")
    for column, name in given.items():
        if name is not None:
            known = sorted({row[column] for row in choices})
            choices = [row for row in choices if row[column] == name]
            if not choices:
                raise InputError(f"{mart} in {marts.db} has no {column} {name!r}. {suggest(name, known)}")
    return min(choices, key=preferred_first)

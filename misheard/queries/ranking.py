"""Which model is best, and which cannot be told apart."""

from collections import Counter
from dataclasses import dataclass

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import some
from misheard_ingest.notes import counted

_TIES_NAMED = 3


@dataclass(frozen=True)
class Ranking:
    """Rows of `model_performance`, best first, each with its `place`: 1=, 1=, 3 and so on.

    A model shares the place of the one that heads it, unless `model_gain` shows it to be worse than that one.
    """

    metric: Metric
    rows: list[Row]

    @property
    def models(self) -> list[str]:
        return [row["model"] for row in self.rows]

    @property
    def verdict(self) -> str:
        best, metric = self.rows[0], self.metric
        name, words = wording.name(metric), wording.spelled_out(metric)
        name = f"{words} ({name})" if words else name
        if best["metric_value"] is None:
            return f"No model has a value for {name}."
        figure = f"{name} {wording.value(best['metric_value'], metric)}"
        if lacking := [row["model"] for row in self.rows if row["metric_value"] is None]:
            return f"{best['model']} has {figure}. There is none for {some(lacking)}, so no model is best."
        tied = [row["model"] for row in self.rows[1:] if row["place"] == best["place"]]
        if not tied:
            return f"{best['model']} is best, with {figure}."
        if len(tied) > _TIES_NAMED:
            tied[_TIES_NAMED - 1 :] = [counted(len(tied) - _TIES_NAMED + 1, "other")]
        *first, last = best["model"], *tied
        return f"{', '.join(first)} and {last} tie for best; {best['model']} has {figure}."


def ranking(marts: Marts, models: list[str], metric: Metric) -> Ranking:
    rows = marts.rows(
        "select model_performance.* from model_performance join models using (model) "
        "where metric = ? and model in ? order by ? * metric_value nulls last, model_order",
        metric.name,
        models,
        -1 if metric.higher_is_better else 1,
    )
    clear = marts.rows("from model_gain where metric = ? and (ci_low > 0 or ci_high < 0)", metric.name)
    apart = {(row["model_from"], row["model_to"]) for row in clear}
    heads: list[int] = []
    for at, row in enumerate(rows):
        is_tied = (
            heads
            and row["metric_value"] is not None
            and (rows[heads[-1]]["model"], row["model"]) not in apart
        )
        heads.append(heads[-1] if is_tied else at)
    sizes = Counter(heads)
    places = [f"{head + 1}{'=' if sizes[head] > 1 else ''}" for head in heads]
    return Ranking(metric, [row | {"place": place} for row, place in zip(rows, places, strict=True)])

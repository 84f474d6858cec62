"""What the reader has chosen to look at: a model, or the change from one model to another, by one metric."""

from typing import NamedTuple

from misheard.queries import answers, wording
from misheard.queries.marts import Marts, Metric, Row


class Question(NamedTuple):
    model: str
    metric: Metric
    old: str | None = None

    @property
    def name(self) -> str:
        return self.model if self.old is None else f"{self.old} → {self.model}"

    @property
    def difference(self) -> str:
        """The marts' column for what is judged."""
        return "divergence" if self.old is None else "gain"

    def rows(self, marts: Marts, of_model: str, of_pair: str, rest: str = "", *more: object) -> list[Row]:
        """This question's rows, from whichever of two marts suits it."""
        if self.old is None:
            sql, names = f"from {of_model} where model = ?", [self.model]
        else:
            sql, names = f"from {of_pair} where model_to = ? and model_from = ?", [self.model, self.old]
        return marts.rows(f"{sql} and metric = ? {rest}", *names, self.metric.name, *more)

    def answer(self, marts: Marts) -> answers.Weaknesses | answers.Comparison:
        if self.old is None:
            return answers.weaknesses(marts, self.model, self.metric)
        return answers.comparison(marts, self.old, self.model, self.metric)


def asked(marts: Marts, model: str | None, metric: str | None, old: str | None) -> Question:
    """From the names that a person gave."""
    name = marts.model(model)
    return Question(name, marts.metric(metric), None if old is None else marts.pair(old, name)[0])


def axis_titles(metric: Metric) -> dict[str, str]:
    name, unit = wording.name(metric), ", in points" if metric.is_rate else ""
    return {
        "value": name[0].upper() + name[1:],
        "divergence": f"Difference from overall {name}{unit}",
        "gain": f"Change in {name}{unit}",
    }

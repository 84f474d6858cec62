"""What the reader has chosen to look at: a model, or the change from one model to another, by one metric."""

from typing import NamedTuple

from misheard.queries import answers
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

    def source(self, of_model: str, of_pair: str) -> tuple[str, list[str]]:
        """A query of this question's rows, from whichever of two marts suits it, and its parameters."""
        if self.old is None:
            return f"from {of_model} where model = $1 and metric = $2", [self.model, self.metric.name]
        sql = f"from {of_pair} where model_to = $1 and metric = $2 and model_from = $3"
        return sql, [self.model, self.metric.name, self.old]

    def rows(self, marts: Marts, of_model: str, of_pair: str) -> list[Row]:
        sql, names = self.source(of_model, of_pair)
        return marts.rows(sql, *names)

    def answer(self, marts: Marts) -> answers.Weaknesses | answers.Comparison:
        if self.old is None:
            return answers.weaknesses(marts, self.model, self.metric)
        return answers.comparison(marts, self.old, self.model, self.metric)


def asked(marts: Marts, model: str | None, metric: str | None, old: str | None) -> Question:
    """From the names that a person gave."""
    name = marts.model(model)
    return Question(name, marts.metric(metric), None if old is None else marts.pair(old, name)[0])

"""What the reader has chosen to look at: a model, or the change from one model to another, by one metric."""

from collections.abc import Iterator
from typing import NamedTuple

from misheard.queries import answers
from misheard.queries.marts import OF_MODEL, OF_PAIR, Marts, Metric, Row

_AT_ONCE = 40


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

    @property
    def key(self) -> tuple[str, ...]:
        """Its values in the columns OF_MODEL, or else OF_PAIR."""
        return (*([] if self.old is None else [self.old]), self.model, self.metric.name)


def rows_of(marts: Marts, questions: list[Question], of_model: str, of_pair: str) -> Iterator[list[Row]]:
    """Each question's rows, by whichever of two queries for `Marts.rows_for` suits it, if any."""
    for batch in _batches(questions):
        found: dict[tuple[str, ...], list[Row]] = {}
        for sql, columns in ((of_model, OF_MODEL), (of_pair, OF_PAIR)):
            keys = [question.key for question in batch if sql and len(question.key) == len(columns)]
            found.update(zip(keys, marts.rows_for(sql, columns, keys), strict=True))
        yield from (found.get(question.key, []) for question in batch)


def answered(marts: Marts, questions: list[Question]) -> Iterator[answers.Weaknesses | answers.Comparison]:
    for batch in _batches(questions):
        found: dict[Question, answers.Weaknesses | answers.Comparison] = {}
        for metric in marts.metrics:
            own = [question for question in batch if question.metric == metric]
            for one in answers.weaknesses(marts, [model for model, _, old in own if old is None], metric):
                found[Question(one.model, metric)] = one
            for pair in answers.comparisons(marts, [(old, new) for new, _, old in own if old], metric):
                found[Question(pair.new, metric, pair.old)] = pair
        yield from (found[question] for question in batch)


def _batches(questions: list[Question]) -> list[list[Question]]:
    """A report stops asking once it is full."""
    return [questions[first : first + _AT_ONCE] for first in range(0, len(questions), _AT_ONCE)]


def asked(marts: Marts, model: str | None, metric: str | None, old: str | None) -> Question:
    """From the names that a person gave."""
    name = marts.model(model)
    return Question(name, marts.metric(metric), None if old is None else marts.pair(old, name)[0])

"""Looks inside groups: their speakers and their most telling utterances.

A report opens hundreds of findings, so the scores are read once, into arrays, for all of them.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from misheard.queries.marts import Marts, Row
from misheard.queries.report.question import Question
from misheard.queries.report.subgroups import in_batches
from misheard.queries.report.utterances import own_terms

Name = tuple[str, ...]

_SPEAKERS = 8
_CANDIDATES = 40
# Hashes join faster than texts, and break ties without favouring the first speaker.
_NAMES = """
    select speaker, row_number() over (order by hash(speaker)) as code
    from (select distinct speaker from utterances where speaker is not null) order by code
"""
_PLACED = "join (select rowid::int as place, key from report_utterances) on key = hash(utterance_id)"
_NUMBERED = "(select unnest($1::text[][]) as name, generate_subscripts($1::text[][], 1) - 1 as number)"
# By the length of a group's name.
_MEMBERS = {
    1: "subgroup_utterances(name[1])",
    2: "utterance_items where attribute = name[1] and attribute_value = name[2]",
}


class Asked(NamedTuple):
    """`group` is a key for the stored macros, an attribute and a value, or empty for the whole set.

    `overall` is the model's overall value.
    """

    question: Question
    group: Name
    overall: float | None
    difference: float | None = None

    @classmethod
    def about(cls, row: Row, question: Question, overall: float | None) -> Asked:
        """Of a finding, or a row of `coverage`: items under min_support have no subgroup_id."""
        columns = ["subgroup_id"] if "subgroup_id" in row else ["attribute", "attribute_value"]
        group = () if row["subgroup"] == "(all)" else tuple(row[column] for column in columns)
        return cls(question, group, overall, row[question.difference])


class Members:
    """The answers are in the order asked. An utterance's `place` is its position in every array."""

    def __init__(self, marts: Marts, asked: list[Asked]) -> None:
        self._marts, self._asked = marts, asked
        self._names = [name for name, _ in marts.connection.execute(_NAMES).fetchall()]
        marts.connection.execute(f"""
            create or replace temp table report_utterances as
            select hash(utterance_id) as key, coalesce(code, 0) as code
            from utterances left join ({_NAMES}) using (speaker)
        """)
        self._keys, self._speakers = self._arrays("from report_utterances")
        self._places = dict(self._read_places())
        self._terms = dict(self._read_terms())

    def speakers(self) -> list[list[Row]]:
        """Those who speak most. Each row also has the group's `n_speakers`, `n_worse` and `n_better`."""
        by_speaker, found = cache(self._by_speaker), []
        for (model, metric, old), group, overall, _ in self._asked:
            sizes, after = by_speaker(group, (model, metric.name))
            before = by_speaker(group, (old, metric.name))[1] if old else np.full(len(sizes), overall, float)
            changes = (after - before)[sizes > 0] * (1 if metric.higher_is_better else -1)
            counts = {"n_worse": int(np.sum(changes < 0)), "n_better": int(np.sum(changes > 0))}
            rows = [
                {"speaker": self._names[at], "n_utterances": int(sizes[at]), "n_speakers": len(changes)}
                | {"before": _or_none(before[at]), "after": _or_none(after[at]), **counts}
                for at in np.argsort(-sizes, kind="stable")[: min(_SPEAKERS, len(changes))]
            ]
            found.append(rows)
        return found

    def most_telling(self) -> list[list[str]]:
        """The ids of the utterances that add most to each finding's divergence or gain."""
        furthest = [self._furthest(each) for each in self._asked]
        sql = """
            select hash(utterance_id) as key, utterance_id from utterances
            where key in (select unnest(?::ubigint[]))
        """
        wanted = [key for keys in furthest for key in keys]
        ids = dict(self._marts.connection.execute(sql, [wanted]).fetchall())
        return [[ids[key] for key in keys] for keys in furthest]

    def _furthest(self, asked: Asked) -> list[int]:
        (model, metric, old), places = asked.question, self._places[asked.group]
        numerators, denominators = self._terms[model, metric.name]
        if old:
            usual = self._terms[old, metric.name][0][places]
        else:
            usual = np.array(asked.overall, float) * denominators[places]
        pushes = (asked.difference or 0) * (numerators[places] - usual)
        pushing = np.flatnonzero(pushes > 0)
        keys = self._keys[places][pushing]
        order = -pushes[pushing] * (1 + keys * 1e-26)  # a key is below 2e19, so it only breaks ties
        top = np.argpartition(order, _CANDIDATES)[:_CANDIDATES] if len(order) > _CANDIDATES else slice(None)
        return list(keys[top][np.argsort(order[top])].tolist())

    def _by_speaker(self, group: Name, series: Name) -> tuple[np.ndarray, np.ndarray]:
        """Each speaker's count of utterances, and value."""
        places = self._places[group]
        numerators, denominators = (terms[places] for terms in self._terms[series])
        codes = np.where(np.isnan(numerators), 0, self._speakers[places])  # 0 has no speaker, or no score
        sizes, above, below = (
            np.bincount(codes, terms, len(self._names) + 1)[1:] for terms in (None, numerators, denominators)
        )
        return sizes, above / np.where(below == 0, np.nan, below)

    def _read_places(self) -> Iterator[tuple[Name, np.ndarray | slice]]:
        yield (), slice(None)
        for length, source in _MEMBERS.items():
            groups = list(dict.fromkeys(each.group for each in self._asked if len(each.group) == length))
            for batch in in_batches(self._marts, groups):
                members = f"select number, utterance_id from {_NUMBERED}, {source}"
                placed = f"select number, place from ({members}) {_PLACED}"
                numbers, places = self._arrays(placed, list(map(list, batch)))
                yield from ((group, places[numbers == number]) for number, group in enumerate(batch))

    def _read_terms(self) -> Iterator[tuple[Name, np.ndarray]]:
        """By model and metric, the numerators and the denominators. NaN where an utterance has none."""
        questions = [each.question for each in self._asked]
        for metric in {question.metric for question in questions}:
            models = list(
                {name for new, own, old in questions if own == metric for name in (new, old or new)}
            )
            cells, *columns = self._arrays(
                f"""
                select first_cell + place, coalesce(numerator, 'nan'), coalesce(denominator, 'nan')
                from (
                    select (list_position($1, model) - 1) * {len(self._keys)}::bigint as first_cell, *
                    from ({own_terms(metric)}) where model in $1 and metric = $2
                ) {_PLACED}
                """,
                models,
                metric.name,
            )
            terms = np.full((2, len(models), len(self._keys)), np.nan)
            for target, column in zip(terms, columns, strict=True):
                target.reshape(-1)[cells] = column
            yield from (((model, metric.name), terms[:, at]) for at, model in enumerate(models))

    def _arrays(self, sql: str, *parameters: object) -> list[np.ndarray]:
        cursor = self._marts.connection.execute(sql, parameters)
        return list(map(np.asarray, cursor.fetchnumpy().values()))


def _or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)

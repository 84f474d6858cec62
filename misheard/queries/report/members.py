"""Looks inside groups: their speakers and their most telling utterances.

A report opens hundreds of findings, so all are answered at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from misheard.queries.marts import Marts, Row
from misheard.queries.report.question import Question
from misheard.queries.report.subgroups import in_batches

_SPEAKERS = 8
_CANDIDATES = 40
# Each utterance's own terms. An estimate's rows of `utterance_scores` also carry corrections for others.
OWN_TERMS = """
    select model, metric, utterance_id, numerator, denominator, metric_value from utterance_scores
    where metric not in (select metric from metrics where is_estimate)
    union all
    select model, metric, utterance_id, expected_errors, expected_words, estimated_wer
    from wer_estimates cross join metrics where estimator = 'default' and is_estimate
"""
# Hashes join faster than texts, and break ties without favouring the first speaker.
_KEYS = "hash(utterance_id) as utterance_key, if(speaker is null, null, hash(speaker)) as speaker_key"


class Asked(NamedTuple):
    """`group` is a finding, a subgroup or a row of `coverage`. `overall` is the model's overall value."""

    question: Question
    group: Row
    overall: float | None


class Members:
    """The answers are in the order asked. A new one on the same connection replaces the last."""

    def __init__(self, marts: Marts, asked: list[Asked]) -> None:
        self._marts, self._n_asked = marts, len(asked)
        groups: dict[tuple[str, ...], int] = {}
        series: dict[tuple[str, str], int] = {}
        rows = []
        for number, (question, group, overall) in enumerate(asked):
            key = ("subgroup_id",) if "subgroup_id" in group else ("attribute", "attribute_value")
            new, old = (
                None if model is None else series.setdefault((model, question.metric.name), len(series))
                for model in (question.model, question.old)
            )
            group_number = groups.setdefault(tuple(group[column] for column in key), len(groups))
            better_sign = 1 if question.metric.higher_is_better else -1
            rows.append(
                (number, group_number, new, old, better_sign, overall, group.get(question.difference))
            )
        self._fill(
            "report_asked",
            "number int, group_number int, new_series int, old_series int, better_sign int, "
            "overall double, difference double",
            rows,
        )
        self._fill(
            "report_series", "series int, model text, metric text", [(n, *s) for s, n in series.items()]
        )
        self._gather(list(groups))

    def speakers(self) -> list[list[Row]]:
        """Those who speak most. Each row also has the group's `n_speakers`, `n_worse` and `n_better`."""
        rows = self._marts.rows(f"""
            with wanted as (
                select distinct group_number, unnest([new_series, old_series]) as series from report_asked
            ),
            sums as (
                select group_number, series, speaker_key, count(*) as n_utterances,
                    sum(numerator) / nullif(sum(denominator), 0) as metric_value
                from wanted join report_members using (group_number)
                join report_terms using (series, utterance_key)
                where speaker_key is not null
                group by all
            ),
            speakers as (
                select number, new.speaker_key, new.n_utterances, new.metric_value as after,
                    if(old_series is null, overall, old.metric_value) as before,
                    better_sign * (after - before) as improvement
                from report_asked as asked
                join sums as new on new.group_number = asked.group_number and new.series = new_series
                left join sums as old on old.group_number = asked.group_number and old.series = old_series
                    and old.speaker_key = new.speaker_key
            ),
            groups as (
                select number, count(*) as n_speakers,
                    count(*) filter (where improvement < 0) as n_worse,
                    count(*) filter (where improvement > 0) as n_better,
                    min_by(speaker_key, (-n_utterances, speaker_key), {_SPEAKERS}) as keys
                from speakers group by number
            )
            from (select *, unnest(keys) as speaker_key from groups) join speakers using (number, speaker_key)
            join (select distinct speaker from utterances) on speaker_key = hash(speaker)
            order by number, n_utterances desc, speaker_key
        """)
        found = defaultdict(list)
        for row in rows:
            found[row["number"]].append(row)
        return [found[number] for number in range(self._n_asked)]

    def most_telling(self) -> list[list[str]]:
        """The ids of the utterances that add most to each finding's divergence or gain."""
        rows = self._marts.rows(f"""
            with pushes as (
                select number, members.utterance_key, difference * (new.numerator - if(
                    old_series is null, overall * new.denominator, old.numerator
                )) as push
                from report_asked join report_members as members using (group_number)
                join report_terms as new
                    on new.series = new_series and new.utterance_key = members.utterance_key
                left join report_terms as old
                    on old.series = old_series and old.utterance_key = new.utterance_key
            ),
            furthest as (
                -- The key is below 2e19, so it only breaks ties.
                select number,
                    max_by(utterance_key, push * (1 + utterance_key * 1e-26), {_CANDIDATES}) as keys
                from pushes where push > 0 group by number
            )
            select number, list(utterance_id order by list_position(keys, key)) as ids
            from (select *, unnest(keys) as key from furthest) join utterances on key = hash(utterance_id)
            group by number
        """)
        found = {row["number"]: row["ids"] for row in rows}
        return [found.get(number, []) for number in range(self._n_asked)]

    def _gather(self, groups: list[tuple[str, ...]]) -> None:
        execute = self._marts.connection.execute
        # Items under min_support have no subgroup_id.
        items = [(number, *key) for number, key in enumerate(groups) if len(key) == 2]
        self._fill("report_items", "group_number int, attribute text, attribute_value text", items)
        execute(f"""
            create or replace temp table report_members as
            select group_number, {_KEYS} from report_items
            join utterance_items using (attribute, attribute_value) join utterances using (utterance_id)
        """)
        named = [(number, *key) for number, key in enumerate(groups) if len(key) == 1]
        for batch in in_batches(self._marts, named):
            self._fill("report_groups", "group_number int, group_id text", batch)
            members = f"select group_number, {_KEYS} from report_groups, subgroup_utterances(group_id)"
            execute(f"insert into report_members {members}")
        execute(f"""
            create or replace temp table report_terms as
            select series, hash(utterance_id) as utterance_key, numerator, denominator
            from ({OWN_TERMS}) join report_series using (model, metric)
            where hash(utterance_id) in (select utterance_key from report_members)
        """)

    def _fill(self, table: str, columns: str, rows: Sequence[tuple[object, ...]]) -> None:
        self._marts.connection.execute(f"create or replace temp table {table} ({columns})")
        if rows:
            lists = [list(column) for column in zip(*rows, strict=True)]
            self._marts.connection.execute(f"insert into {table} select {'unnest(?), ' * len(lists)}", lists)

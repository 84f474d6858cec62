"""How many people stand behind each value, and which values repeat a name or a transcript."""

from misheard.queries.marts import Marts, Row

# Where the study names no speakers, each utterance could be another person's.
_N_PEOPLE = "if((select n_speakers from study_info) is null, count(*), count(distinct speaker))"
# Spaces go first, as the pattern pays for each match.
_LETTERS = r"regexp_replace(replace(lower({}), ' ', ''), '[^\pL\pN]', '', 'g')"
# Hashes join and count faster than texts.
_HASHED = """
    select hash(utterance_id) as key, case when speaker is not null then hash(speaker) end as speaker
    from utterances
"""


def of_items(marts: Marts) -> dict[tuple[str, str], Row]:
    """By attribute and value: `n_people`, `is_speaker` and `is_reference`."""
    return _of_values(
        marts, "select utterance_id, attribute as name, attribute_value as value from utterance_items"
    )


def of_estimator_classes(marts: Marts) -> dict[tuple[str, str], Row]:
    """The same by task and class, for the tasks whose utterances are known."""
    if not marts.rows("from estimator_tsne limit 1"):
        return {}
    return _of_values(
        marts,
        "select distinct utterance_id, task as name, actual_class as value from estimator_tsne "
        "where actual_class is not null",
    )


def watched_conditions(marts: Marts) -> list[Row]:
    """Rows of `subgroup_conditions`, each with its watched group's `n_people`."""
    return marts.rows("""
        select conditions.*, n_people, false as is_speaker, false as is_reference
        from (select subgroup_id as id, min(n_speakers) as n_people from watched group by all),
            subgroup_conditions(id) as conditions
    """)


def names_in(marts: Marts, text: str) -> set[str]:
    """The speakers and utterance ids that occur in the text, in any letter case."""
    sql = """
        select distinct name from (select unnest([speaker, utterance_id]) as name from utterances)
        where contains(?, lower(name))
    """
    return {row["name"] for row in marts.rows(sql, text.lower())}


def _of_values(marts: Marts, source: str) -> dict[tuple[str, str], Row]:
    letters = _LETTERS.format
    rows = marts.rows(f"""
        with counts as (
            select name, value, {_N_PEOPLE} as n_people
            from ({source}) join ({_HASHED}) on key = hash(utterance_id) group by name, value
        ),
        speakers as (select {letters("speaker")} from (select distinct speaker from utterances)),
        said as (select {letters("reference")} from utterances)
        select *, {letters("value")} in (from speakers) as is_speaker,
            {letters("value")} in (from said) as is_reference
        from counts
    """)
    return {(row["name"], row["value"]): row for row in rows}

"""What a group sounds like: which of its items are cohorts, and clips to hear."""

from misheard.queries.marts import Marts, Row
from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES

_CLIPS = 3


def typical_clips(marts: Marts, group: str, model: str, metric: str, value: float | None) -> list[Row]:
    """Each by another speaker, with a score near the group's `value`."""
    if not marts.rows("select 1 from utterances where audio_path is not null limit 1"):
        return []
    return marts.rows(
        f"""
        with clips as (
            select utterance_id, speaker, audio_path, audio_start, audio_end,
                abs(metric_value - $4::double) as distance
            from subgroup_utterances($1) join utterance_scores using (utterance_id)
            anti join (from utterance_acoustics where audio_error is not null) using (utterance_id)
            where model = $2 and metric = $3 and audio_path is not null
        )
        select utterance_id, audio_path, audio_start, audio_end from clips
        qualify row_number() over (
            partition by coalesce(speaker, utterance_id) order by distance, utterance_id
        ) = 1
        order by distance, hash(utterance_id) limit {_CLIPS}
        """,
        group,
        model,
        metric,
        value,
    )


def cohorts_among(marts: Marts, items: list[str]) -> list[str]:
    """A column of the user's may have a cohort's name."""
    derived = "select attribute || '=' || attribute_value as item from items where origin = 'derived'"
    known = {row["item"] for row in marts.rows(derived)}
    return [item for item in items if item in known and item.partition("=")[0] in COHORT_ATTRIBUTES]


def cohort_line(item: str) -> str:
    of = COHORT_ATTRIBUTES[item.partition("=")[0]]
    return f"{item} is a cohort of {of}, found from the sound alone and named for what sets it apart."


def clip_line(clip: Row) -> str:
    start, end = clip["audio_start"], clip["audio_end"]
    span = (f" from {start:g} s" if start else "") + (f" to {end:g} s" if end else "")
    return f"Hear {clip['audio_path']}{span}"

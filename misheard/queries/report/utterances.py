"""Single utterances, and what each model made of them."""

from misheard.queries.marts import Marts, Row
from misheard.queries.report.members import OWN_TERMS

_AMONG = "utterance_id in $1::text[]"  # which reaches the scan, as a subquery would not


def by_id(marts: Marts, ids: set[str]) -> dict[str, Row]:
    return {row["utterance_id"]: row for row in marts.rows(f"from utterances where {_AMONG}", list(ids))}


def audio_paths(marts: Marts, ids: set[str]) -> dict[str, str]:
    if not marts.rows("select 1 from utterances where audio_path is not null limit 1"):
        return {}
    return {name: row["audio_path"] for name, row in by_id(marts, ids).items() if row["audio_path"]}


def outputs(marts: Marts, ids: set[str]) -> dict[tuple[str, str], Row]:
    """By utterance and model: the transcript and the predicted label, whichever there are."""
    found: dict[tuple[str, str], Row] = {}
    for mart in ("utterance_transcripts", "utterance_predictions"):
        for row in marts.rows(f"from {mart} where {_AMONG}", list(ids)):
            found.setdefault((row["utterance_id"], row["model"]), {}).update(row)
    return found


def scores(marts: Marts, ids: set[str]) -> dict[tuple[str, str, str], float | None]:
    """By utterance, model and metric."""
    sql = f"select utterance_id, model, metric, metric_value from ({OWN_TERMS}) where {_AMONG}"
    rows = marts.connection.execute(sql, [list(ids)]).fetchall()
    return {(name, model, metric): value for name, model, metric, value in rows}

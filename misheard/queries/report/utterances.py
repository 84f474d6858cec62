"""Single utterances, and what each model made of them."""

from misheard.queries.marts import Marts, Metric, Row

_AMONG = "utterance_id in $1::text[]"  # which reaches the scan, as a subquery would not
_ESTIMATES = """
    select model, metric, utterance_id, expected_errors as numerator, expected_words as denominator,
        estimated_wer as metric_value
    from wer_estimates cross join metrics where estimator = 'default' and is_estimate
"""


def own_terms(metric: Metric) -> str:
    """A query like `utterance_scores`, whose rows for an estimate also carry corrections for others."""
    return _ESTIMATES if metric.is_estimate else "from utterance_scores"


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
    found = {}
    for source in set(map(own_terms, marts.metrics)):
        names = [metric.name for metric in marts.metrics if own_terms(metric) == source]
        sql = f"""
            select utterance_id, model, metric, metric_value from ({source}) where {_AMONG} and metric in $2
        """
        for name, model, metric, value in marts.connection.execute(sql, [list(ids), names]).fetchall():
            found[name, model, metric] = value
    return found

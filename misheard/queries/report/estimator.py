"""The marts that `misheard estimator` fills. `names` are columns with the values that rows must have."""

from collections.abc import Iterable

from misheard.queries.marts import Marts, Row

_HELD_OUT = "split != 'train' and model in $1"


def choices(marts: Marts, mart: str, columns: Iterable[str]) -> list[Row]:
    return marts.rows(f"select distinct {', '.join(columns)} from {mart}")


def held_out_performance(marts: Marts, models: list[str]) -> list[Row]:
    order = "split desc, family != 'default', model, family, n_tasks, estimator"
    return marts.rows(f"from estimator_performance where {_HELD_OUT} order by {order}", models)


def held_out_accuracy(marts: Marts, models: list[str]) -> list[Row]:
    return marts.rows(f"from estimator_accuracy where {_HELD_OUT} order by all", models)


def sample_of_estimates(marts: Marts, names: Row, n: int) -> list[Row]:
    return marts.rows(
        f"""
        select round(estimated_wer, 3) as estimated_wer, round(capped_actual_wer, 3) as capped_actual_wer
        from wer_estimates where {_matching(names)} and estimated_wer is not null and actual_wer is not null
        order by md5(utterance_id) limit {n}
        """,
        *names.values(),
    )


def confusions(marts: Marts, names: Row) -> list[Row]:
    """The commonest class first."""
    return marts.rows(
        f"""
        select actual_class, predicted_class, share_of_class from estimator_confusions
        where {_matching(names)}
        order by sum(n_utterances) over (partition by actual_class) desc, actual_class, predicted_class
        """,
        *names.values(),
    )


def tsne_points(marts: Marts, names: Row) -> list[Row]:
    """Rare classes come last, so that they are drawn on top."""
    return marts.rows(
        f"""
        select round(x::double, 1) as x, round(y::double, 1) as y, actual_class, duration_from
        from estimator_tsne where {_matching(names)} and actual_class is not null
        order by count(*) over (partition by actual_class) * 4 < count(*) over (), md5(utterance_id)
        """,
        *names.values(),
    )


def _matching(names: Row) -> str:
    return " and ".join(f"{column} = ?" for column in names)

"""How the divergence or the gain is spread over all subgroups."""

from misheard.queries.marts import Marts, Row
from misheard.report.question import Question

_BINS = 40


def histogram(marts: Marts, question: Question) -> list[Row]:
    """No bin straddles zero: subgroups that do not differ at all have a thin one of their own."""
    if question.old is None:
        source, names = "subgroup_performance where model = ?", [question.model]
    else:
        source, names = "subgroup_gain where model_to = ? and model_from = ?", [question.model, question.old]
    return marts.rows(
        f"""
        with differences as (
            select {question.difference} as difference from {source} and metric = ? and difference is not null
        ),
        widths as (
            select coalesce(nullif(greatest(max(difference), 0) - least(min(difference), 0), 0), 0.01)
                / {_BINS} as width
            from differences
        ),
        bins as (
            select width, sign(difference) * ceil(abs(difference) / width) as bin, count(*) as n_subgroups
            from differences cross join widths
            group by all
        )
        select
            width * case sign(bin) when 1 then bin - 1 when -1 then bin else -0.2 end as low,
            width * case sign(bin) when 1 then bin when -1 then bin + 1 else 0.2 end as high,
            n_subgroups
        from bins
        order by bin = 0, bin
        """,
        *names,
        question.metric.name,
    )


def shares(marts: Marts, question: Question) -> str | None:
    if question.old is None:
        return None
    for row in question.rows(marts, "", "gain_summary"):
        return (
            f"{question.model} is better in {row['share_better']:.1%} of {row['n_subgroups']:,} subgroups, "
            f"worse in {row['share_worse']:.1%} and the same in {row['share_equal']:.1%}."
        )
    return None

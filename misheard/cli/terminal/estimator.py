"""What the estimator's commands print. Every figure is read from a mart."""

from itertools import groupby
from operator import itemgetter

from misheard.cli.terminal.output import print_line, print_table
from misheard.queries.marts import Marts
from misheard.queries.wording import ABSENT

_FIGURES = {
    "n_utterances": ("utterances", "{:,}", 1),
    "mae": ("MAE", "{:.1f}", 100),
    "rmse": ("RMSE", "{:.1f}", 100),
    "kendall_tau": ("Kendall", "{:.2f}", 1),
    "pearson_r": ("Pearson", "{:.2f}", 1),
    "corpus_error": ("corpus error", "{:+.1f}", 100),
    "interval_coverage": ("in 90% interval", "{:.0%}", 1),
}
_TAGS = ("Predicted tags, for use as attributes", "attribute", "predicted_")
_HEADS = ("Task heads, each in the network that has that task alone", "task", "")


def show_performance(marts: Marts, family: str) -> None:
    """On test, or on dev where the study has no references there."""
    rows = marts.rows(
        """
        from estimator_performance where family = ? and split in ('dev', 'test')
        qualify split = max(split) over () order by model, n_tasks, estimator
        """,
        family,
    )
    if not rows:
        return
    figures = {name: form for name, form in _FIGURES.items() if any(row[name] is not None for row in rows)}
    print_line(f"\nOn the {rows[0]['split']} split, with errors in points of WER", "bold")
    cells = [
        [row["model"], row["estimator"]]
        + [
            ABSENT if row[name] is None else form.format(row[name] * by)
            for name, (_, form, by) in figures.items()
        ]
        for row in rows
    ]
    print_table(["model", "estimator", *(header for header, _, _ in figures.values())], cells, left={0, 1})
    tags = marts.rows(
        """
        select task, avg(accuracy) as accuracy, avg(chance) as chance from estimator_accuracy
        where estimator in ($1, $1 || '+' || task) and split = $2 and not is_probe group by all order by all
        """,
        family,
        rows[0]["split"],
    )
    if tags:
        title, heading, prefix = _TAGS if family == "default" else _HEADS
        print_line(f"\n{title}", "bold")
        cells = [[prefix + t["task"], f"{t['accuracy']:.1%}", f"{t['chance']:.1%}"] for t in tags]
        print_table([heading, "accuracy", "commonest class"], cells, left={0})


def show_probes(marts: Marts) -> None:
    """Laid out as the paper's Table 4."""
    probes = marts.rows("from estimator_accuracy where is_probe order by estimator, layer, task")
    for estimator, group in groupby(probes, itemgetter("estimator")):
        rows = list(group)
        tasks = sorted({row["task"] for row in rows})
        sizes = {row["layer"]: str(row["layer_size"]) for row in rows} | {"chance": ""}
        shares = {(row["layer"], row["task"], row["split"]): row["accuracy"] for row in rows}
        shares |= {("chance", row["task"], row["split"]): row["chance"] for row in rows}
        shown = {key: f"{100 * share:5.1f}" for key, share in shares.items()}
        cells = [
            [layer, size]
            + [
                " |".join(shown.get((layer, task, split), "  n/a") for split in ("dev", "test"))
                for task in tasks
            ]
            for layer, size in sizes.items()
        ]
        print_line(f"Probes of {estimator}: percent right on class-balanced sets, dev | test", "bold")
        print_table(["layer", "size", *tasks], cells, left={0})
        print_line()


def show_estimates(marts: Marts) -> None:
    """Of the paper's many networks, only each baseline and ensemble."""
    rows = marts.rows("""
        select
            model,
            estimator,
            count(estimated_wer) as n,
            sum(expected_errors) / sum(expected_words) as wer,
            model in (select model from wer_estimates where out_of_depth is not null) as is_doubted
        from wer_estimates where estimator not like '%+%' group by model, estimator order by all
    """)
    print_line("Estimated from the audio and the hypotheses alone", "bold")
    cells = [
        [
            row["model"],
            row["estimator"],
            f"{row['n']:,}",
            "needs references" if row["is_doubted"] else f"{row['wer']:.2%}",
        ]
        for row in rows
    ]
    print_table(["model", "estimator", "utterances", "estimated WER"], cells, left={0, 1})

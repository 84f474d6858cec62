"""Prints a model's weaknesses."""

from rich.text import Text

from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.answers import Weaknesses
from misheard.queries.marts import Metric, Row
from misheard_ingest.notes import counted


def show_weaknesses(found: Weaknesses, limit: int, unit: str) -> None:
    metric, shown = found.metric, found.first(limit)
    print_line(f"{found.model}: {wording.performance(found.overall, metric)}", "bold")
    if not found.confirmed:
        print_line(found.verdict, indent=2)
    rows: list[Cells] = [
        [
            text("worse", COLOURS["worse"]) if row["is_significant"] else "lead",
            wording.value(row["metric_value"], metric),
            wording.change(row["divergence"], metric),
            wording.interval(row["ci_low"], row["ci_high"], metric),
            f"{row['n_speakers']:,}",
            subgroup_with_reason(row),
        ]
        for row in shown.confirmed + shown.leads
    ]
    if rows:
        print_table(
            ["", wording.name(metric), "vs all", "95% interval", f"{unit}s", "subgroup"], rows, left={0, 5}
        )
    hidden = {
        "confirmed": len(found.confirmed) - len(shown.confirmed),
        "lead": len(found.leads) - len(shown.leads),
    }
    parts = [f"{n} confirmed" if kind == "confirmed" else counted(n, kind) for kind, n in hidden.items() if n]
    if parts:
        print_line(f"Not shown: {' and '.join(parts)}.", "dim", indent=2)
    print_line()


def show_worst_subgroups(worst: dict[str, list[Row]], metric: Metric) -> None:
    for model, subgroups in worst.items():
        print_line(model, "bold")
        rows = [
            [
                wording.value(row["metric_value"], metric),
                wording.change(row["divergence"], metric, 2),
                wording.ABSENT if row["t_value"] is None else f"{row['t_value']:.2f}",
                f"{row['n_utterances']:,}",
                row["subgroup"],
            ]
            for row in subgroups
        ]
        print_table([wording.name(metric), "vs all", "t", "utterances", "subgroup"], rows, left={4})
        print_line()
    print_line(
        "These overlap, and t ignores speakers and the search. Without --subgroups, they are tested.", "dim"
    )


def show_caveats(caveats: list[str]) -> None:
    if caveats:
        print_line("Caveats", "bold")
    for caveat in caveats:
        print_line(caveat, indent=2)


def subgroup_with_reason(row: Row) -> Text:
    return Text("\n").join(
        [text(row["subgroup"]), *([text(f"({row['reason']})", "dim")] if row["reason"] else [])]
    )

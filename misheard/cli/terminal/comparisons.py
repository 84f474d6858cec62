"""Prints a comparison of two models."""

from misheard.cli.terminal.findings import show_caveats, subgroup_with_reason, with_watched
from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.answers import Comparison
from misheard.queries.causes import Causes
from misheard.queries.marts import Metric, Row
from misheard_ingest.notes import counted

LEADS_TO_COLLECT = 2
ROWS_OF_A_KIND = 4  # so that the answer fits one screen


def show_comparison(comparison: Comparison, causes: Causes, caveats: list[str], unit: str) -> None:
    metric, overall = comparison.metric, comparison.overall
    print_line(comparison.verdict, "bold")
    if overall["gain"] is None:
        show_caveats(caveats)
        return
    print_line(f"\nOverall, {wording.overall_change(overall, metric)}.")
    for line in causes.lines:
        print_line(line)
    print_line(
        f"{counted(overall['n_better'], 'utterance')} better ({overall['n_fixed']:,} fixed), "
        f"{overall['n_worse']:,} worse ({overall['n_broken']:,} broken), of {overall['n_utterances']:,}."
    )
    print_line()
    kinds = {"hurt": comparison.hurt, "helped": comparison.helped, "unsure": comparison.leads}
    listed = [(kind, row) for kind, groups in kinds.items() for row in groups[:ROWS_OF_A_KIND]]
    listed = with_watched(listed, [(_kind_of(row), row) for row in comparison.watched])
    colours = {"hurt": COLOURS["worse"], "helped": COLOURS["better"]}
    rows: list[Cells] = [
        [
            text(kind, colours.get(kind, "")),
            _change(row["gain"], metric),
            wording.interval(row, metric),
            f"{row['n_speakers']:,}",
            subgroup_with_reason(row),
        ]
        for kind, row in listed
    ]
    if rows:
        print_table(["", f"{'change':13}", "95% interval", f"{unit}s", "subgroup"], rows, left={0, 4})
        hidden = [
            f"{len(groups) - ROWS_OF_A_KIND} {kind}"
            for kind, groups in kinds.items()
            if groups[ROWS_OF_A_KIND:]
        ]
        if hidden:
            print_line(f"Not shown: {', '.join(hidden)}. --json lists all.", "dim", indent=2)
        print_line()
    if to_collect := [row for row in comparison.leads if row["further_speakers"]][:LEADS_TO_COLLECT]:
        print_line("To settle these, collect at least", "bold")
        for row in to_collect:
            print_line(f"{counted(row['further_speakers'], f'more {unit}')} with {row['subgroup']}", indent=2)
        print_line()
    show_caveats(caveats)


def _kind_of(row: Row) -> str:
    if not row["is_significant"]:
        return "unsure"
    return "hurt" if row["improvement"] < 0 else "helped"


def _change(gain: float | None, metric: Metric) -> str:
    return f"{wording.change(gain, metric)} {'' if gain is None else wording.direction(gain, metric):6}"

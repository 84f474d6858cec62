"""Prints a comparison of two models, and the release gate's verdict."""

from collections import Counter

from misheard.cli.terminal.findings import show_caveats, subgroup_with_reason
from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.answers import Comparison
from misheard.queries.marts import Metric, Row
from misheard_ingest.notes import counted

ROWS_OF_A_KIND = 4  # so that the answer fits one screen
CHECK_ROWS = 12


def show_comparison(comparison: Comparison, caveats: list[str], unit: str) -> None:
    metric, overall = comparison.metric, comparison.overall
    print_line(comparison.verdict, "bold")
    print_line(f"\nOverall, {wording.overall_change(overall, metric)}.")
    print_line(
        f"{counted(overall['n_better'], 'utterance')} better ({overall['n_fixed']:,} fixed), "
        f"{overall['n_worse']:,} worse ({overall['n_broken']:,} broken), of {overall['n_utterances']:,}."
    )
    print_line()
    kinds = {"hurt": comparison.hurt, "helped": comparison.helped, "unsure": comparison.leads}
    colours = {"hurt": COLOURS["worse"], "helped": COLOURS["better"], "unsure": ""}
    rows: list[Cells] = [
        [
            text(kind, colours[kind]),
            f"{wording.change(row['gain'], metric)} {wording.direction(row['gain'], metric):6}",
            wording.interval(row["ci_low"], row["ci_high"], metric),
            f"{row['n_speakers']:,}",
            subgroup_with_reason(row),
        ]
        for kind, groups in kinds.items()
        for row in groups[:ROWS_OF_A_KIND]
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
    if to_collect := [row for row in comparison.leads[:ROWS_OF_A_KIND] if row["further_speakers"]]:
        print_line("To settle these, collect at least", "bold")
        for row in to_collect:
            print_line(f"{counted(row['further_speakers'], f'more {unit}')} with {row['subgroup']}", indent=2)
        print_line()
    show_caveats(caveats)


def show_check(
    groups: list[Row], old: str, new: str, metric: Metric, tolerance: float, caveats: list[str], unit: str
) -> None:
    verdict = groups[0]["overall_verdict"]
    unit_name = " point" if tolerance == 0.01 else " points"
    size = f"{100 * tolerance:g}{unit_name}" if metric.is_rate else f"{tolerance:g}"
    harm = f"{wording.name(metric)} by more than {size}"
    concerned = [row["subgroup"] for row in groups if row["verdict"] == verdict]
    where = "overall" if groups[0]["verdict"] == verdict else f"for {concerned[0]}"
    if len(concerned) > 1:
        where += f" and for {counted(len(concerned) - 1, 'more group')}"
    headlines = {
        "pass": f"PASS: against {old}, {new} does not worsen {harm}, overall or in any group checked.",
        "fail": f"FAIL: against {old}, {new} worsens {harm} {where}.",
        "inconclusive": f"INCONCLUSIVE: against {old}, {new} may worsen {harm} {where}.",
    }
    print_line(headlines[verdict], "bold")
    print_line()
    shown = [groups[0], *(row for row in groups[1:] if row["verdict"] != "pass")][:CHECK_ROWS]
    rows: list[Cells] = [
        [
            text(row["verdict"], COLOURS["worse"] if row["verdict"] == "fail" else ""),
            wording.change(row["harm"], metric),
            wording.interval(row["harm_low"], row["harm_high"], metric),
            f"{row['n_speakers']:,}",
            row["subgroup"],
        ]
        for row in shown
    ]
    print_table(["", "harm", "95% interval", f"{unit}s", "subgroup"], rows, left={0, 4})
    counts = Counter(row["verdict"] for row in groups)
    print_line(
        f"\nOf {counted(len(groups), 'check')}: {', '.join(f'{n:,} {kind}' for kind, n in counts.items())}."
    )
    if any(row["verdict"] == "inconclusive" and (row["harm_low"] or 0) > tolerance for row in shown):
        print_line("To fail, a group's harm must hold after allowing for every group searched.", "dim")
    if counts["too small"]:
        print_line("A group under min_support can fail the gate, but need not pass it.", "dim")
    show_caveats(caveats)

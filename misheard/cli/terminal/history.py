"""Prints the history of a study's releases."""

from itertools import pairwise

from rich.text import Text

from misheard.cli.terminal.findings import show_caveats
from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.history import History
from misheard.queries.marts import Metric, Row
from misheard_ingest.notes import counted


def show_history(history: History, limit: int) -> None:
    print_line(history.verdict, "bold")
    print_line()
    _show_releases(history, limit)
    _show_groups(history, limit)
    show_caveats(history.caveats)


def _show_releases(history: History, limit: int) -> None:
    metric, releases = history.metric, history.releases
    best = releases[-1]["best_model"]
    shown = [row for row in releases[:-limit] if row["model"] == best] + releases[-limit:]
    rows: list[Cells] = [
        [
            row["model"],
            wording.value(row["metric_value"], metric),
            f"{row['n_utterances']:,}",
            *_change(row, metric),
            text(_harm(row, metric), COLOURS["worse"]),
        ]
        for row in shown
    ]
    print_table(
        ["release", wording.name(metric), "utterances", "change", "95% interval", ""], rows, left={0, 5}
    )
    if hidden := len(releases) - len(shown):
        print_line(f"Not shown: {counted(hidden, 'earlier release')}. --limit shows more.", "dim", indent=2)
    if any(
        row["n_shared"] < max(row["n_utterances"], before["n_utterances"])
        for before, row in pairwise(releases)
    ):
        print_line("The test set differs between releases. A change is on what both cover.", "dim", indent=2)
    print_line()


def _show_groups(history: History, limit: int) -> None:
    metric = history.metric
    shown = [row for place, row in enumerate(history.groups) if place < limit or row["kind"] == "watched"]
    if not shown:
        return
    print_line(f"Groups in {history.releases[-1]['model']}", "bold")
    rows: list[Cells] = [
        [
            _state(row),
            wording.value(row["metric_value"], metric),
            wording.change(row["divergence"], metric),
            _change(row, metric)[0],
            _described(row, metric),
        ]
        for row in shown
    ]
    print_table(["", wording.name(metric), "vs all", "change", "subgroup"], rows, left={0, 4})
    if hidden := len(history.groups) - len(shown):
        print_line(f"Not shown: {counted(hidden, 'group')}. --limit shows more.", "dim", indent=2)
    print_line()


def _change(row: Row, metric: Metric) -> list[str]:
    if row["change"] is None:
        return ["", ""]
    return [wording.change(row["change"], metric), wording.interval(row, metric)]


def _harm(row: Row, metric: Metric) -> str:
    if row["is_below_best"]:
        return f"{wording.size_and_direction(row['change_from_best'], metric)} than {row['best_model']}"
    return "worse than the release before" if row["is_regression"] else ""


def _state(row: Row) -> Text:
    if row["fixed_in"]:
        return text("fixed", COLOURS["better"])
    if row["appeared_in"] and not row["status"]:
        return text("untested")
    return text(row["status"] or "", COLOURS["worse"])


def _described(row: Row, metric: Metric) -> Text:
    story = []
    if row["appeared_in"]:
        start = f"{'back' if row['n_spells'] > 1 else 'appeared'} in {row['appeared_in']}"
        story.append(start + ", as the test set grew" * row["came_with_new_utterances"])
    story += [f"fixed in {row['fixed_in']}"] if row["fixed_in"] else []
    story += filter(None, [_harm(row, metric)])
    label = text(row["subgroup"] + " (watched)" * (row["kind"] == "watched"))
    return Text("\n").join([label, text(f"({'; '.join(story)})", "dim")]) if story else label

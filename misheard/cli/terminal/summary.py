"""Prints what a run read and found."""

import shlex
from pathlib import Path

from misheard.cli.terminal.findings import show_legend, show_weaknesses
from misheard.cli.terminal.output import print_line, print_table
from misheard.project import DEFAULT_DB
from misheard.queries import answers, wording
from misheard.queries.marts import Marts, Row
from misheard_ingest.notes import counted

FINDINGS_IN_ALL = 12
FEW_FILES = 3


def show_data_summary(notes: list[Row]) -> None:
    """Lines that say only that all went well are folded into one."""
    print_line("Data", "bold")
    files, matches = (
        [n for n in notes if n["topic"] == topic and not n["is_caveat"]] for topic in ("read", "matched")
    )
    if len(files) > FEW_FILES:
        complete = f"; {counted(len(matches), 'file')} matched every utterance" if matches else ""
        print_line(answers.summary_line(files[0]), indent=2)
        rows = sum(note["n"] or 0 for note in files[1:])
        print_line(f"{len(files) - 1} more files: {rows:,} rows read{complete}", indent=2)
        notes = [note for note in notes if note not in files + matches]
    for note in notes:
        print_line(answers.summary_line(note), "yellow" if note["is_caveat"] else "", indent=2)


def show_run(marts: Marts) -> None:
    info, metric = marts.info, marts.metric()
    show_data_summary(marts.rows("from data_summary order by line"))
    print_line(
        f"subgroups: {info['n_subgroups']:,} with at least {counted(info['min_count'], 'utterance')}",
        indent=2,
    )
    for caveat in answers.metric_caveats(marts, metric):
        print_line(caveat, "yellow", indent=2)
    print_line()
    if len(marts.metrics) > 1:
        _show_every_metric(marts)
    found = [answers.weaknesses(marts, model, metric) for model in marts.models]
    for weaknesses in found:
        show_weaknesses(weaknesses, max(1, min(5, FINDINGS_IN_ALL // len(found))), marts.unit)
    show_legend(found)
    if len(marts.models) == 2:
        print_line(answers.comparison(marts, marts.models[0], marts.models[1], metric).verdict, "bold")
        print_line()
    where = [] if marts.db == Path(DEFAULT_DB) else ["--db", str(marts.db)]
    compare = [["compare", *marts.models[:2]]] if len(marts.models) > 1 else []
    print_line(f"Wrote {marts.db}. Next:")
    explain = [["explain"]] if marts.rows("from findings where metric = ? limit 1", metric.name) else []
    for command in (["top"], *explain, *compare, ["report"]):
        print_line(shlex.join(["misheard", *command, *where]), indent=2)


def _show_every_metric(marts: Marts) -> None:
    values = {
        (row["model"], row["metric"]): row["metric_value"] for row in marts.rows("from model_performance")
    }
    rows = [
        [wording.name(metric), model, wording.value(values.get((model, metric.name)), metric)]
        for metric in marts.metrics
        for model in marts.models
    ]
    print_table(["metric", "model", "value"], rows, left={0, 1})
    print_line()

"""Prints what a run read and found."""

import shlex
from pathlib import Path

from misheard.cli.terminal.classes import show_overview
from misheard.cli.terminal.findings import show_legend, show_weaknesses
from misheard.cli.terminal.output import print_line, print_table, showing_ranges
from misheard.cli.terminal.ranking import show_ranking
from misheard.project import DEFAULT_DB
from misheard.queries import answers, causes, wording
from misheard.queries.history import history
from misheard.queries.marts import Marts, Row
from misheard.queries.ranking import ranking
from misheard_ingest.notes import counted

FINDINGS_SHOWN = 5
FEW_MODELS = 2
METRICS_ACROSS = 5
FEW_FILES = 3


def show_data_summary(notes: list[Row]) -> None:
    """Lines that say only that all went well are folded into one."""
    print_line("Data", "bold")
    notes = _with_releases_folded(notes)
    files, matches = (
        [n for n in notes if n["topic"] == topic and not n["is_caveat"]] for topic in ("read", "matched")
    )
    if len(files) >= FEW_FILES:
        complete = f"; {counted(len(matches), 'file')} matched every utterance" if matches else ""
        print_line(answers.summary_line(files[0]), indent=2)
        rows = sum(note["n"] or 0 for note in files[1:])
        print_line(f"{len(files) - 1} more files: {rows:,} rows read{complete}", indent=2)
        notes = [note for note in notes if note not in files + matches]
    for note in notes:
        print_line(answers.summary_line(note), "yellow" if note["is_caveat"] else "", indent=2)


def _with_releases_folded(notes: list[Row]) -> list[Row]:
    """One line says what the releases cover, and one counts the caveats on all but the last few."""
    covers = [note for note in notes if note["topic"] == "covers"]
    if len(covers) <= FEW_FILES:
        return notes
    earlier = {note["subject"] for note in covers[:-1]}
    hidden = [note for note in notes if note["subject"] in earlier or note is covers[-1]]
    sizes = sorted({note["n"] for note in covers})
    span = f"from {sizes[0]:,} to {sizes[-1]:,}" if sizes[1:] else f"{sizes[0]:,}"
    folded = [
        {"subject": f"{len(covers)} releases", "note": f"each covers {span} utterances", "is_caveat": False}
    ]
    folded += covers[-1:] if covers[-1]["is_caveat"] else []
    if n := sum(note["is_caveat"] for note in hidden if note is not covers[-1]):
        words = f"{counted(n, 'caveat')}, which the mart data_summary lists"
        folded.append({"subject": "earlier releases", "note": words, "is_caveat": True})
    return [note for note in notes if note not in hidden] + [note | {"topic": "covers"} for note in folded]


def show_run(marts: Marts) -> None:
    with showing_ranges(marts.bins):
        _show_run(marts)


def _show_run(marts: Marts) -> None:
    info, metric = marts.info, marts.metric()
    ranked = ranking(marts, marts.current_models, metric)
    found = answers.weaknesses(marts, ranked.models, metric)
    errors = causes.of_models(marts, marts.current_models)
    told = {(model, topic) for model, each in errors.items() for topic in each.counted_topics}
    show_data_summary([note for note in marts.notes if (note["subject"], note["topic"]) not in told])
    if suspects := causes.about_suspects(marts, found):
        print_line(f"references: {suspects}", indent=2)
    if info["n_subgroups"] > 1:  # one is the whole set
        least = counted(info["min_count"], "utterance")
        print_line(f"subgroups: {info['n_subgroups']:,} with at least {least}", indent=2)
    for caveat in answers.metric_caveats(marts, metric):
        print_line(caveat, "yellow", indent=2)
    print_line()
    if len(found) > 1:
        print_line(ranked.verdict, "bold")
    in_full = found
    if len(found) > FEW_MODELS:
        show_ranking(ranked, found)
        in_full = [each for each in found if each.model in (ranked.models[0], *marts.releases)]
    if len(marts.metrics) > 1:
        _show_every_metric(marts)
    show_overview(marts)
    for weaknesses in in_full:
        show_weaknesses(weaknesses, FINDINGS_SHOWN, marts.unit, errors.pop(weaknesses.model).lines)
    if others := [
        f"{model}. {line}" for model in ranked.models if model in errors for line in errors[model].lines
    ]:
        print_line("The other models", "bold")
        for line in others:
            print_line(line, indent=2)
        print_line()
    show_legend(in_full)
    if len(marts.releases) > 1:
        print_line(history(marts, metric).verdict, "bold")
    elif len(marts.models) == 2:
        print_line(
            answers.comparisons(marts, [(marts.models[0], marts.models[1])], metric)[0].verdict, "bold"
        )
    where = [] if marts.db == Path(DEFAULT_DB) else ["--db", str(marts.db)]
    compare = [["compare", *marts.models[:2]]] if len(marts.models) > 1 else []
    if len(found) > FEW_MODELS:
        compare = [["compare", ranked.models[1], ranked.models[0]]]
    if len(marts.releases) > 1:
        compare = [["history"], ["compare", *marts.releases[-2:]]]
    print_line(f"Wrote {marts.db}. Next:")
    explain = [["explain"]] if marts.rows("from findings where metric = ? limit 1", metric.name) else []
    for command in (["top"], *explain, *compare, ["report"]):
        print_line(shlex.join(["misheard", *command, *where]), indent=2)


def _show_every_metric(marts: Marts) -> None:
    values = {
        (row["model"], row["metric"]): row["metric_value"] for row in marts.rows("from model_performance")
    }
    headers = ["model", *map(wording.name, marts.metrics)]
    rows = [
        [model, *(wording.value(values.get((model, metric.name)), metric) for metric in marts.metrics)]
        for model in marts.current_models
    ]
    if len(marts.metrics) > METRICS_ACROSS:
        headers, *rows = map(list, zip(["metric", *headers[1:]], *rows, strict=True))
    print_table(headers, rows, left={0})
    print_line()

"""Prints a model's weaknesses."""

from collections.abc import Sequence

from rich.text import Text

from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.answers import Weaknesses
from misheard.queries.marts import Metric, Row
from misheard_ingest.notes import counted


def show_weaknesses(found: Weaknesses, limit: int, unit: str, remarks: Sequence[str] = ()) -> None:
    metric, shown = found.metric, found.first(limit)
    print_line(f"{found.model}: {wording.performance(found.overall, metric)}", "bold")
    for remark in remarks:
        print_line(remark, indent=2)
    if not found.confirmed:
        print_line(found.verdict, indent=2)
    listed = [("worse" if row["is_significant"] else "lead", row) for row in shown.confirmed + shown.leads]
    listed = with_watched(listed, [(_kind_of(row, metric), row) for row in found.watched])
    headers = [
        "",
        wording.name(metric),
        "vs all",
        "95% interval",
        "saves",
        f"{unit}s",
        "hard for",
        "subgroup",
    ]
    rows: list[Cells] = [
        [
            text(kind, COLOURS.get(kind, "")),
            wording.value(row["metric_value"], metric),
            wording.change(row["divergence"], metric),
            wording.interval(row, metric),
            wording.change(row["potential"], metric).lstrip("+") if row.get("potential") else "",
            f"{row['n_speakers']:,}",
            row.get("hard_for") or "",
            subgroup_with_reason(row),
        ]
        for kind, row in listed
    ]
    if rows:
        used = [n for n in range(len(headers)) if any(row[n] for row in rows)]
        left = {place for place, n in enumerate(used) if headers[n] in ("", "hard for", "subgroup")}
        print_table([headers[n] for n in used], [[row[n] for n in used] for row in rows], left)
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


def show_legend(found: list[Weaknesses]) -> None:
    if any(each.confirmed or each.leads for each in found):
        metric = found[0].metric
        unit = "percentage points of overall" if metric.is_rate else "the part of overall"
        name = wording.spelled_out(metric) or wording.name(metric)
        lead = " lead: not confirmed." if any(each.leads for each in found) else ""
        print_line(f"saves: {unit} {name} that closing the gap would win back.{lead}", "dim")


def with_watched(listed: list[tuple[str, Row]], watched: list[tuple[str, Row]]) -> list[tuple[str, Row]]:
    """Rows under their kinds. A watched group stands once, by its own test unless the search confirms it."""
    rows = {row.get("subgroup_id") or row["subgroup"]: (kind, row) for kind, row in listed}
    for kind, row in watched:
        key = row["subgroup"] if row["subgroup"] in rows else row["subgroup_id"]
        found_kind, found = rows.get(key, (kind, row))
        kind, row = (found_kind, found) if found["is_significant"] else (kind, found | row)
        rows[key] = kind, row | {"is_watched": True}
    return list(rows.values())


def subgroup_with_reason(row: Row) -> Text:
    label = f"{row['subgroup']} (watched)" if row.get("is_watched") else row["subgroup"]
    remark = row["reason"] or (row.get("covers") and f"also shows as {row['covers']}")
    return Text("\n").join([text(label), *([text(f"({remark})", "dim")] if remark else [])])


def _kind_of(row: Row, metric: Metric) -> str:
    return wording.direction(row["divergence"], metric) if row["is_significant"] else "unsure"

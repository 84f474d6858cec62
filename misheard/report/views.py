"""What the page shows for each model and each pair: the verdict and the findings, and then the details."""

from dataclasses import dataclass
from itertools import permutations

from misheard.queries import answers, wording
from misheard.queries.answers import Comparison, Weaknesses
from misheard.queries.marts import Marts, Row
from misheard.report import findings, limits, spread
from misheard.report.coverage import coverage
from misheard.report.members import Item, Members, Positions
from misheard.report.packing import size_of
from misheard.report.question import Question
from misheard_ingest.notes import counted


@dataclass(frozen=True)
class View:
    """`page` is what the browser gets. Its findings are in the order of `found`, the marts' rows."""

    question: Question
    overall: Row
    found: list[Row]
    page: Row


@dataclass(frozen=True)
class Opened:
    """A finding that the reader can look into, with the utterances that show it best."""

    question: Question
    page: Row
    telling: Positions


def brief_views(marts: Marts, models: list[str]) -> list[View]:
    """As many as fit, the likeliest to be wanted first."""
    views, room = [], limits.VERDICT_BYTES
    for question in _questions(marts, models):
        views.append(_brief(marts, question))
        room -= size_of(views[-1].page)
        if room < 0:
            break
    return views


def add_details(marts: Marts, views: list[View], members: Members, *, named: bool) -> list[Opened]:
    views, opened, room = views[: limits.DETAILED_VIEWS], [], limits.DETAIL_BYTES
    items = _items_of(marts, {row.get("subgroup_id") for view in views for row in view.found})
    for view in views:
        question, before = view.question, size_of(view.page)
        view.page["coverage"] = coverage(marts, question)
        view.page["histogram"] = spread.histogram(marts, question)
        view.page["shares"] = spread.shares(marts, question)
        overall = view.overall.get("metric_value")
        for row, page in zip(view.found, view.page["findings"], strict=True):
            is_searched = "subgroup_id" in row
            own = (
                items.get(row["subgroup_id"], [])
                if is_searched
                else [(row["attribute"], row["attribute_value"])]
            )
            group = members.of(own)
            page["speakers"] = members.speakers(group, question, overall, named=named)._asdict()
            telling = members.most_telling(group, question, overall, row[question.difference])
            opened.append(Opened(question, page, telling))
        room -= size_of(view.page) - before
        if room < 0:
            break
    return opened


def _questions(marts: Marts, models: list[str]) -> list[Question]:
    """Each model; each against the one before it, and against the first; the rest, forwards first."""

    def unlikeliness(pair: tuple[int, int]) -> tuple[bool, bool, bool, int]:
        old, new = pair
        return new < old, new != old + 1, old != 0, abs(new - old)

    pairs = sorted(permutations(range(len(models)), 2), key=unlikeliness)
    subjects = [(model, None) for model in models] + [(models[new], models[old]) for old, new in pairs]
    return [Question(model, metric, old) for model, old in subjects for metric in marts.metrics]


def _brief(marts: Marts, question: Question) -> View:
    answer = question.answer(marts)
    found = findings.listed(answer)
    compared = [question.model] if question.old is None else [question.old, question.model]
    page = {
        "verdict": answer.verdict,
        "tiles": [*_overall_tiles(answer), _findings_tile(marts, found)],
        "caveats": answers.caveats(marts, compared, question.metric),
        "findings": [
            findings.plotted(row, question, marts.unit)
            | {
                "figures": findings.figures(row, question, answer.overall),
                "extent": findings.extent(row, question),
                "doubt": findings.doubt(row),
                "to_collect": findings.to_collect(row, marts.unit),
                "is_searched": "subgroup_id" in row,
            }
            for row in found
        ],
    }
    return View(question, answer.overall, found, page)


def _overall_tiles(answer: Weaknesses | Comparison) -> list[list[str]]:
    """Each tile is a heading, a figure and a note."""
    row, metric = answer.overall, answer.metric
    name = wording.name(metric)
    if isinstance(answer, Weaknesses):
        low, high, value = (
            wording.value(row[key], metric) for key in ("value_low", "value_high", "metric_value")
        )
        return [
            [f"Overall {name}", value, "" if row["value_low"] is None else f"95% interval {low} to {high}"]
        ]
    old, new = (wording.value(row[key], metric) for key in ("value_from", "value_to"))
    span = (
        ""
        if row["ci_low"] is None
        else f"95% interval {wording.interval(row['ci_low'], row['ci_high'], metric)}"
    )
    tiles = [
        [f"Overall {name}", f"{old} → {new}", f"{answer.old}, then {answer.new}"],
        ["Change", findings.size_and_direction(row["gain"], metric), span],
    ]
    if row["n_better"] is not None and not metric.is_estimate:
        is_new = (
            row["n_fixed"] is not None and row["n_fixed"] + row["n_broken"] < row["n_better"] + row["n_worse"]
        )
        repaired = f"{row['n_fixed']:,} fully fixed, {row['n_broken']:,} newly wrong" if is_new else ""
        tiles.append(["Utterances better / worse", f"{row['n_better']:,} / {row['n_worse']:,}", repaired])
    return tiles


def _findings_tile(marts: Marts, found: list[Row]) -> list[str]:
    n_confirmed = sum(bool(row["is_significant"]) for row in found)
    leads = counted(len(found) - n_confirmed, "lead")
    return [
        "Findings",
        f"{n_confirmed} confirmed",
        f"and {leads}, of {counted(marts.info['n_subgroups'], 'subgroup')}",
    ]


def _items_of(marts: Marts, subgroup_ids: set[str | None]) -> dict[str, list[Item]]:
    items: dict[str, list[Item]] = {}
    for row in marts.rows(
        "from subgroup_items where subgroup_id in (select unnest(?::text[]))", list(subgroup_ids)
    ):
        items.setdefault(row["subgroup_id"], []).append((row["attribute"], row["attribute_value"]))
    return items

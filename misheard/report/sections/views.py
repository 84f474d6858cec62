"""What the page shows for each model and each pair: the verdict and the findings, and then the details."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from misheard.queries import answers, wording
from misheard.queries.answers import Comparison, Weaknesses
from misheard.queries.explanations import adjusted_gap_line
from misheard.queries.marts import Marts, Row
from misheard.queries.report import subgroups
from misheard.queries.report.members import Asked, Members
from misheard.queries.report.question import Question, answered
from misheard.report import limits
from misheard.report.charts.chart_rows import listed, shapley_rows, speaker_rows
from misheard.report.page.packing import size_of
from misheard.report.sections.coverage import coverage, worded
from misheard.report.sections.findings import described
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
    telling: list[str]


class Inside(NamedTuple):
    """Of a finding: what the page says of its speakers, and the utterances that show it best."""

    speakers: Row
    telling: list[str]


def brief_views(marts: Marts, models: list[str], first: str) -> list[View]:
    """As many as fit, the likeliest to be wanted first."""
    views, room = [], limits.VERDICT_BYTES
    questions = _questions(marts, models, first)
    for question, answer in zip(questions, answered(marts, questions), strict=True):
        views.append(_brief(marts, question, answer))
        room -= size_of(views[-1].page)
        if room < 0:
            break
    return views


def look_inside(marts: Marts, views: list[View], *, with_utterances: bool) -> list[Inside]:
    """For each finding that may get details."""
    asked = [
        Asked.about(row, view.question, view.overall.get("metric_value"))
        for view in views[: limits.DETAILED_VIEWS]
        for row in view.found
    ]
    members = Members(marts, asked)
    speakers = [_speakers(rows, named=with_utterances) for rows in members.speakers()]
    telling = members.most_telling() if with_utterances else [[] for _ in asked]
    return list(map(Inside, speakers, telling, strict=True))


def add_details(marts: Marts, views: list[View], await_insides: Callable[[], list[Inside]]) -> list[Opened]:
    """The insides are awaited only once the first views' other details have been read."""
    views, opened, room = views[: limits.DETAILED_VIEWS], list[Opened](), limits.DETAIL_BYTES
    questions = [view.question for view in views]
    for view, covered, adjusted, histogram, summary in zip(
        views,
        subgroups.coverage(marts, questions),
        subgroups.adjusted_gaps(marts, questions),
        subgroups.histograms(marts, questions),
        subgroups.gain_summaries(marts, questions),
        strict=True,
    ):
        question, before = view.question, size_of(view.page)
        view.page["coverage"] = coverage(covered, question, adjusted, marts.unit)
        view.page["histogram"] = histogram
        view.page["shares"] = _shares(summary, question)
        for page in view.page["findings"]:
            page["speakers"], telling = await_insides()[len(opened)]
            page["adjusted"] = [
                adjusted_gap_line(row, question.metric)
                for item, row in adjusted.items()
                if f", {item}, " in f", {page['label']}, "
            ]
            opened.append(Opened(question, page, telling))
        room -= size_of(view.page) - before
        if room < 0:
            break
    return opened


def explain_unlisted(marts: Marts, views: list[View], models: list[str]) -> None:
    """The page works out the others from its table of subgroups, which has no learned ranges."""
    unlisted = [
        (view, row, page)
        for view in views[: limits.DETAILED_VIEWS]
        for row, page in zip(view.found, view.page["findings"], strict=True)
        if page["is_searched"] and page["subgroup"] is None
    ]

    def questions(view: View) -> list[Question]:
        """A model's finding is also set beside every other model."""
        return (
            [view.question]
            if view.question.old
            else [Question(name, view.question.metric) for name in models]
        )

    wanted = [(question, row["subgroup_id"]) for view, row, _ in unlisted for question in questions(view)]
    found = subgroups.explanations(marts, wanted)
    for view, row, page in unlisted:
        items = found[view.question, row["subgroup_id"]]
        page["shapley"] = shapley_rows(view.question, items, view.overall.get("gain"), page["difference"])
        explained = (found[question, row["subgroup_id"]] for question in questions(view))
        page["values"] = [rows[0]["metric_value"] if rows else None for rows in explained]


def _speakers(rows: list[Row], *, named: bool) -> Row:
    counts = {key: rows[0][key] for key in ("n_speakers", "n_worse", "n_better") if rows}
    return {"rows": speaker_rows(rows, named=named), **counts}


def _shares(summary: list[Row], question: Question) -> str | None:
    for row in summary:
        return (
            f"{question.model} is better in {row['share_better']:.1%} of {row['n_subgroups']:,} subgroups, "
            f"worse in {row['share_worse']:.1%} and the same in {row['share_equal']:.1%}."
        )
    return None


def _questions(marts: Marts, models: list[str], first: str) -> list[Question]:
    """Each model; each against the one before it, and against the first; the rest, forwards first.

    The `first` model leads, alone and against the release before it.
    """

    def unlikeliness(pair: tuple[int, int]) -> tuple[bool, bool, bool, int]:
        old, new = pair
        return new < old, new != old + 1, old != 0, abs(new - old)

    pairs = sorted(permutations(range(len(models)), 2), key=unlikeliness)
    subjects: list[tuple[str, str | None]] = [(model, None) for model in models]
    subjects += [(models[new], models[old]) for old, new in pairs]
    subjects = [
        (model, old) for model, old in subjects if old is None or (old, model) in marts.compared_pairs
    ]
    newest = marts.releases[-2:]
    subjects.sort(key=lambda subject: subject[0] != first or subject[1] not in (None, *newest))
    return [Question(model, metric, old) for model, old in subjects for metric in marts.metrics]


def _brief(marts: Marts, question: Question, answer: Weaknesses | Comparison) -> View:
    found = listed(answer)
    compared = [question.model] if question.old is None else [question.old, question.model]
    page = {
        "verdict": answer.verdict,
        "tiles": [*_overall_tiles(answer), _findings_tile(marts, found)],
        "caveats": answers.caveats(marts, compared, question.metric),
        "findings": [described(row, question, answer.overall, marts.unit) for row in found],
        "watched": [worded(row, question, marts.unit) for row in answer.watched],
        "in_brief": answer.in_brief if isinstance(answer, Weaknesses) else None,
    }
    return View(question, answer.overall, found, page)


def _overall_tiles(answer: Weaknesses | Comparison) -> list[list[str]]:
    """Each tile is a heading, a figure and a note."""
    row, metric = answer.overall, answer.metric
    name = wording.name(metric)
    if isinstance(answer, Weaknesses):
        return [
            [f"Overall {name}", wording.value(row["metric_value"], metric), wording.value_range(row, metric)]
        ]
    old, new = (wording.value(row[key], metric) for key in ("value_from", "value_to"))
    tiles = [
        [f"Overall {name}", f"{old} → {new}", "old → new"],
        ["Change", wording.size_and_direction(row["gain"], metric), wording.change_range(row, metric)],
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

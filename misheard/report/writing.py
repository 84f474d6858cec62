"""Gathers a report's parts and writes the file."""

import re
from collections.abc import Sequence
from pathlib import Path

from misheard.export.sealed_files import check_place, save
from misheard.project import DEMO_STUDY
from misheard.queries import answers, causes, wording
from misheard.queries.marts import Marts, Metric, Row
from misheard.queries.ranking import ranking
from misheard.queries.report import study, subgroups
from misheard.report import limits
from misheard.report.charts.chart import metric_parameters
from misheard.report.contents import ReportContents
from misheard.report.page.rendering import render
from misheard.report.privacy.masking import Masks
from misheard.report.privacy.scrubber import Scrubber
from misheard.report.sections import coverage, data_summary, errors, estimator
from misheard.report.sections.audio_clips import add_clips
from misheard.report.sections.classes import class_tables
from misheard.report.sections.examples import add_examples
from misheard.report.sections.models import by_group, contenders, ranked, releases
from misheard.report.sections.subgroup_search import catalogue
from misheard.report.sections.views import View, add_details, brief_views, explain_unlisted, look_inside
from misheard_ingest.errors import InputError

_CLIP_OVERHEAD = 0.01  # the JSON around the clips, and the sentence that counts them


def write_report(
    marts: Marts, out: Path, *, with_utterances: bool = True, models: Sequence[str] = ()
) -> ReportContents:
    """Write the report of some models, or of all. It replaces only an unchanged report."""
    check_place(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page. Give a name that ends in .html.")
    chosen = list(dict.fromkeys(marts.model(name) for name in models)) or marts.models
    items, masks = study.items(marts), None if with_utterances else Masks(marts)
    views = brief_views(marts, chosen, _first_model(marts, chosen))
    with marts.meanwhile(lambda own: look_inside(own, views, with_utterances=with_utterances)) as insides:
        data = _data(marts, chosen, views, items, masks)
        explain_unlisted(marts, views, chosen)
        text, scrub = _text(marts, chosen, views, items, masks), Scrubber(marts, masks)
        opened = add_details(marts, views, insides)
    shown = add_examples(marts, opened) if with_utterances else []
    quoted = {example["utterance_id"] for example, _ in shown if _has_words(example)}
    quoted |= {row["utterance_id"] for row in data["suspects"]["rows"]}
    text |= {
        "n_searchable": len(data["catalogue"]["subgroups"]),
        "ranking": data["metrics"][0]["ranking"],
    }
    if masks:
        _mask_notes(masks, text, views)

    def rendered(clips: list[Row]) -> tuple[bytes, ReportContents]:
        contents = ReportContents(
            with_utterances,
            has_speakers=bool(marts.info["n_speakers"]),
            n_utterances=len({example["utterance_id"] for example, _ in shown} | quoted),
            n_transcripts=len(quoted),
            n_clips=len(clips),
            n_masked=masks.n_values if masks else 0,
        )
        return render(scrub(text) | {"contents": contents}, scrub(data) | {"clips": clips}), contents

    html, contents = rendered([])
    room = int((1 - _CLIP_OVERHEAD) * min(limits.AUDIO_BYTES, limits.FILE_BYTES - len(html)))
    if clips := add_clips(shown, room):
        html, contents = rendered(clips)
    save(out, html)
    return contents


def _first_model(marts: Marts, models: list[str]) -> str:
    """The newest release, or else the best model."""
    if marts.releases and marts.releases[-1] in models:
        return marts.releases[-1]
    return ranking(marts, contenders(marts, models) or models, marts.metric()).models[0]


def _has_words(example: Row) -> bool:
    return bool(example["reference"]) or any(output["is_transcript"] for output in example["outputs"])


def _mask_notes(masks: Masks, text: Row, views: list[View]) -> None:
    caveats = {caveat for view in views for caveat in view.page["caveats"]}
    masked = masks.notes([text["title"], *caveats, *(note["text"] for note in text["notes"])])
    text["title"] = masked[text["title"]]
    for note in text["notes"]:
        note["text"] = masked[note["text"]]
    for view in views:
        view.page["caveats"] = [masked[caveat] for caveat in view.page["caveats"]]
        for finding in view.page["findings"]:
            # A reason may end by quoting recordings or sentences.
            finding["doubt"] = finding["doubt"] and re.sub(r'(?s): ".*', ".", finding["doubt"])


def _data(marts: Marts, models: list[str], views: list[View], items: list[Row], masks: Masks | None) -> Row:
    """For the scripts. Models, metrics and subgroups are known there by their places in these lists."""
    found = dict.fromkeys(row["subgroup_id"] for view in views for row in view.found if "subgroup_id" in row)
    subgroup_ids = subgroups.those_that_fit(marts, models, list(found), limits.CATALOGUE_NUMBERS)
    places = {subgroup_id: place for place, subgroup_id in enumerate(subgroup_ids)}
    pages = {}
    for view in views:
        model, metric, old = view.question
        is_same_test_set = marts.test_sets[model] == marts.test_sets[old or model]
        for row, finding in zip(view.found, view.page["findings"], strict=True):
            finding["subgroup"] = places.get(row.get("subgroup_id", "")) if is_same_test_set else None
        key = (
            f"{marts.metrics.index(metric)}/{models.index(model)}/{'' if old is None else models.index(old)}"
        )
        pages[key] = view.page
    groups = coverage.groups(marts, items)
    return {
        "models": models,
        "first_model": models.index(views[0].question.model),
        "test_sets": [marts.test_sets[model] for model in models],
        "metrics": [_metric(marts, metric, models, groups) for metric in marts.metrics],
        "groups": groups,
        "errors": [
            errors.of_model(each, with_words=not masks) for each in causes.of_models(marts, models).values()
        ],
        "suspects": errors.suspects(marts, with_words=not masks),
        "unit": marts.unit,
        "min_count": marts.info["min_count"],
        "n_subgroups": marts.info["n_subgroups"],
        "n_items": len(items),
        "with_utterances": not masks,
        "clip_seconds": limits.CLIP_SECONDS,
        "views": pages,
        "catalogue": catalogue(marts, models, subgroup_ids, items),
        "estimator": estimator.figures(
            marts, models, hidden_tasks=masks.estimator_tasks() if masks else set()
        ),
    }


def _metric(marts: Marts, metric: Metric, models: list[str], groups: list[Row]) -> Row:
    return {
        "name": wording.name(metric),
        "is_estimate": metric.is_estimate,
        "parameters": metric_parameters(metric, "value"),
        "axis_titles": wording.axis_titles(metric),
        "spelled_out": wording.spelled_out(metric),
        "ranking": ranked(marts, models, metric),
        "by_group": by_group(marts, models, metric, groups),
        "history": releases(marts, models, metric),
    }


def _text(marts: Marts, models: list[str], views: list[View], items: list[Row], masks: Masks | None) -> Row:
    """For the templates: what reads without a script."""
    lines = study.summary_lines(marts)
    return {
        "info": marts.info,
        "title": marts.db.stem,
        "is_demo": marts.info["study_file"] == str(DEMO_STUDY),
        "models": models,
        "metrics": [wording.name(metric) for metric in marts.metrics],
        "verdicts": [view.page["verdict"] for view in views if view.question[1:] == (marts.metrics[0], None)],
        "notes": [
            {"text": answers.summary_line(row), "is_caveat": row["is_caveat"]}
            for row in lines[: limits.SUMMARY_ROWS]
        ],
        "n_notes": len(lines),
        "attributes": data_summary.attributes(items, masks.bins if masks else marts.bins),
        "classes": {} if masks else class_tables(marts, models),  # they may be people's names
        "estimator": estimator.tables(marts, models),
    }

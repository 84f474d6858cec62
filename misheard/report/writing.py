"""Gathers a report's parts and writes the file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from misheard.export.sealed_files import check_place, save
from misheard.project import DEMO_STUDY
from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard.report import catalogue, charts, estimator, limits, page, summary
from misheard.report.audio import add_clips
from misheard.report.chart import metric_parameters
from misheard.report.examples import add_examples
from misheard.report.members import Members
from misheard.report.privacy import Scrubber, revealing_tasks
from misheard.report.question import axis_titles
from misheard.report.views import View, add_details, brief_views
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted

_CLIP_OVERHEAD = 0.01  # the JSON around the clips, and the sentence that counts them


@dataclass(frozen=True)
class ReportContents:
    """What a report holds of single utterances. Its text is the sentence to show to whoever will mail it."""

    with_utterances: bool
    n_utterances: int = 0
    n_transcripts: int = 0
    n_clips: int = 0
    has_speaker_names: bool = False

    def __str__(self) -> str:
        return f"{self.held}; --no-utterances leaves them out." if self._parts else f"{self.held}."

    @property
    def held(self) -> str:
        if not self._parts:
            return "The report holds no audio, transcripts, utterance ids or speaker names"
        *first, last = self._parts
        return f"The report holds {', '.join(first)}{' and ' if first else ''}{last}"

    @property
    def _parts(self) -> list[str]:
        counts = {
            "audio clip": self.n_clips,
            "transcript": self.n_transcripts,
            "utterance id": self.n_utterances,
        }
        names = ["speaker names"] if self.has_speaker_names else []
        return [counted(n, noun) for noun, n in counts.items() if n] + names


def write_report(
    marts: Marts, out: Path, *, with_utterances: bool = True, models: Sequence[str] = ()
) -> ReportContents:
    """Write the report of some models, or of all. It replaces only an unchanged report."""
    _check_path(out)
    chosen = list(dict.fromkeys(marts.model(name) for name in models)) or marts.models
    views, members = brief_views(marts, chosen), Members(marts)
    opened = add_details(marts, views, members, named=with_utterances)
    shown = add_examples(marts, members, opened) if with_utterances else []

    scrub = Scrubber(marts, with_utterances=with_utterances)
    for view in views:
        view.page["caveats"] = [scrub.note(caveat) for caveat in view.page["caveats"]]
    data = _data(marts, chosen, views, with_utterances)
    text = _text(marts, chosen, views, scrub) | {"n_searchable": len(data["catalogue"]["subgroups"])}

    def rendered(clips: list[Row]) -> tuple[bytes, ReportContents]:
        utterances = {example["utterance_id"]: example for example, _ in shown}
        n_transcripts = len({example["utterance_id"] for example, _ in shown if _has_words(example)})
        is_named = with_utterances and marts.unit == "speaker"
        contents = ReportContents(with_utterances, len(utterances), n_transcripts, len(clips), is_named)
        return page.render(scrub(text) | {"contents": contents}, scrub(data) | {"clips": clips}), contents

    html, contents = rendered([])
    room = int((1 - _CLIP_OVERHEAD) * min(limits.AUDIO_BYTES, limits.FILE_BYTES - len(html)))
    if clips := add_clips(shown, room):
        html, contents = rendered(clips)
    save(out, html)
    return contents


def _check_path(out: Path) -> None:
    check_place(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page. Give a name that ends in .html.")


def _has_words(example: Row) -> bool:
    return bool(example["reference"]) or any(output["is_transcript"] for output in example["outputs"])


def _data(marts: Marts, models: list[str], views: list[View], with_utterances: bool) -> Row:
    """For the scripts. Models, metrics and subgroups are known there by their places in these lists."""
    found = dict.fromkeys(row["subgroup_id"] for view in views for row in view.found if "subgroup_id" in row)
    subgroup_ids = catalogue.chosen_subgroups(marts, models, list(found))
    places = {subgroup_id: place for place, subgroup_id in enumerate(subgroup_ids)}
    pages = {}
    for view in views:
        for row, finding in zip(view.found, view.page["findings"], strict=True):
            finding["subgroup"] = places.get(row.get("subgroup_id", ""))
        model, metric, old = view.question
        key = (
            f"{marts.metrics.index(metric)}/{models.index(model)}/{'' if old is None else models.index(old)}"
        )
        pages[key] = view.page
    hidden_tasks = set() if with_utterances else revealing_tasks(marts)
    return {
        "models": models,
        "metrics": [_metric(marts, metric, models) for metric in marts.metrics],
        "unit": marts.unit,
        "min_count": marts.info["min_count"],
        "n_subgroups": marts.info["n_subgroups"],
        "n_items": marts.rows("select count(*) as n from items")[0]["n"],
        "with_utterances": with_utterances,
        "clip_seconds": limits.CLIP_SECONDS,
        "views": pages,
        "catalogue": catalogue.catalogue(marts, models, subgroup_ids),
        "estimator": estimator.figures(marts, models, hidden_tasks=hidden_tasks),
    }


def _metric(marts: Marts, metric: Metric, models: list[str]) -> Row:
    scores = [row for row in charts.performance(marts, metric=metric.name).rows if row["label"] in models]
    return metric_parameters(metric, "") | {
        "name": wording.name(metric),
        "is_estimate": metric.is_estimate,
        "axis_titles": axis_titles(metric),
        "scores": scores,
    }


def _text(marts: Marts, models: list[str], views: list[View], scrub: Scrubber) -> Row:
    """For the templates: what reads without a script."""
    first = marts.metrics[0]
    return {
        "info": marts.info,
        "title": marts.db.stem,
        "is_demo": marts.info["study_file"] == str(DEMO_STUDY),
        "models": models,
        "metrics": [wording.name(metric) for metric in marts.metrics],
        "verdicts": [view.page["verdict"] for view in views if view.question[1:] == (first, None)],
        "notes": [note | {"text": scrub.note(note["text"])} for note in summary.data_notes(marts)],
        "n_notes": marts.rows("select count(*) as n from data_summary")[0]["n"],
        "attributes": summary.attributes(marts),
        "estimator": estimator.tables(marts, models),
    }

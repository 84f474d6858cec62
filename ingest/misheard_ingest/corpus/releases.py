"""Which utterances each release covers, where the test set has grown or shrunk between them."""

from dataclasses import replace

import numpy as np

from misheard_ingest.corpus.outputs import Output
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.notes import Note, counted
from misheard_ingest.study.settings import Study

_MANY_BLANKS = 0.1  # more than a model leaves empty


def with_coverage(study: Study, outputs: dict[str, Output]) -> dict[str, Output]:
    """An utterance is in the test set from the first release that has output for it to the last.

    One in between that has none is missing output, and `missing_predictions` settles that.
    """
    for name in study.releases:
        if name not in outputs:
            raise InputError(f"{study.name}: releases: {name!r} is not a model. {suggest(name, outputs)}")
    if not study.releases:
        return outputs
    has_output = _has_output([outputs[name] for name in study.releases])
    covered = np.logical_or.accumulate(has_output) & np.logical_or.accumulate(has_output[::-1])[::-1]
    return outputs | {
        name: replace(outputs[name], covers=rows) for name, rows in zip(study.releases, covered, strict=True)
    }


def coverage_notes(study: Study, outputs: dict[str, Output]) -> list[Note]:
    """Output that is lost looks just like a test set that shrank, so that is a caveat."""
    notes, before = [], None
    for name in study.releases:
        covers = np.asarray(outputs[name].covers)
        if not (n := int(covers.sum())):
            raise InputError(
                f"{outputs[name].source}: the release {name!r} has no output for any utterance of the study. "
                "Check its ids, or take it out of `releases` and `models`."
            )
        text, n_lost = f"covers {n:,} of {counted(len(covers), 'utterance')}", 0
        if before and (n_lost := int((np.asarray(outputs[before].covers) & ~covers).sum())):
            text += f"; {n_lost:,} that {before} covers are taken as retired from the test set"
        notes.append(Note("covers", name, n, text, n_lost > 0))
        before = name
    return notes


def _has_output(releases: list[Output]) -> np.ndarray:
    """In one table with a column for each release, a test set's growth shows only as blank cells."""
    is_present = np.array([each.is_present for each in releases])
    if all(each.is_a_column and "hypothesis" in each.columns for each in releases):
        has_begun = np.logical_or.accumulate(
            [each.columns["hypothesis"].is_valid().to_numpy() for each in releases]
        )
        is_later = ~has_begun & has_begun[-1]
        if is_later[0].mean() >= _MANY_BLANKS:
            is_present &= ~is_later
    return is_present

"""What the estimators take and give. What comes from references is kept in a type of its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.outputs import Columns
from misheard_ingest.workers import Workers

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

WER_CAP = 1.5


@dataclass(frozen=True)
class Speech:
    """All that an estimator sees of an utterance. The dicts are by model, with a value for each clip."""

    clips: Sequence[Clip]
    hypotheses: dict[str, list[str]]
    confidences: dict[str, list[float | None]] = field(default_factory=dict)

    def take(self, rows: Indices) -> Speech:
        return Speech(
            [self.clips[row] for row in rows],
            {model: [texts[row] for row in rows] for model, texts in self.hypotheses.items()},
            {model: [values[row] for row in rows] for model, values in self.confidences.items()},
        )


@dataclass(frozen=True)
class Truth:
    """What training aims at. Arrays are clips by models, in the order of `Speech.hypotheses`.

    `errors` and `words` are NaN where there is no reference. `alignments` has a letter a step: Correct,
    Substitution, Deletion or Insertion. `labels` has each task's class for each clip, or None. `replacements`
    are the study's `replace` rules, which `references` have been through.
    """

    errors: Floats
    words: Floats
    alignments: list[list[str]]
    references: Sequence[str | None]
    labels: dict[str, list[str | None]] = field(default_factory=dict)
    replacements: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        speech: Speech,
        references: Sequence[str | None],
        scores: Sequence[Columns],
        normalizer: str,
        labels: dict[str, list[str | None]],
    ) -> Self:
        """From each model's scores. An absent or blank reference marks an untranscribed clip."""
        known = np.array([[1.0 if text and text.strip() else np.nan] for text in references])
        errors, words, alignments = _counted(speech.hypotheses.values(), scores, normalizer)
        return cls(errors * known, words * known, alignments, references, labels)

    def take(self, rows: Indices) -> Truth:
        labels = {task: [values[row] for row in rows] for task, values in self.labels.items()}
        alignments, references = (
            [self.alignments[row] for row in rows],
            [self.references[row] for row in rows],
        )
        return Truth(self.errors[rows], self.words[rows], alignments, references, labels, self.replacements)

    def joined_by(self, hypotheses: list[list[str]], normalizer: str, workers: Workers) -> Truth:
        """With more models, each a list of its hypotheses."""
        from misheard_ingest.scoring import score
        from misheard_ingest.scoring.text.replacing import replacer

        replaced = [[*map(replacer(self.replacements), texts)] for texts in hypotheses]
        references, *columns = (
            pa.chunked_array([texts], pa.string()) for texts in (self.references, *replaced)
        )
        scores = score(references, columns, normalizer, workers).models
        errors, words, alignments = _counted(hypotheses, scores, normalizer)
        return replace(
            self,
            errors=np.hstack([self.errors, errors]),
            words=np.hstack([self.words, words]),
            alignments=[own + more for own, more in zip(self.alignments, alignments, strict=True)],
        )

    @property
    def is_known(self) -> Mask:
        return np.asarray(~np.isnan(self.words).any(1))

    @property
    def capped_wer(self) -> Floats:
        """Any word against an empty reference counts as the cap."""
        capped: Floats = np.minimum(self.errors / np.maximum(self.words, 1e-9), WER_CAP)
        return capped


def _counted(
    hypotheses: Iterable[list[str]], scores: Sequence[Columns], normalizer: str
) -> tuple[Floats, Floats, list[list[str]]]:
    """The errors, the references' words and the alignments, as clips by models."""
    from misheard_ingest.scoring import alignment_over, normalize

    def counts(*names: str) -> Floats:
        return np.column_stack([sum(own[name].to_numpy() for name in names) for own in scores]).astype(float)

    def aligned(texts: list[str], own: Columns) -> list[str]:
        """Scoring may rewrite a hypothesis towards its reference, which the estimator never sees."""
        rows = zip(texts, own["normalized_hypothesis"].to_pylist(), own["alignment"].to_pylist(), strict=True)
        return [
            alignment_over(normalize(text, normalizer).split(), scored, steps) if steps else ""
            for text, scored, steps in rows
        ]

    alignments = list(map(list, zip(*map(aligned, hypotheses, scores, strict=True), strict=True)))
    return counts("substitutions", "deletions", "insertions"), counts("reference_words"), alignments


def wrong_words(alignment: str, n_words: int) -> Floats:
    """1 for each wrong word of a hypothesis. Where scoring took it for no speech, they all count as wrong."""
    marks = np.array([step != "C" for step in alignment if step != "D"], float)
    return marks if len(marks) == n_words else np.ones(n_words)


@dataclass(frozen=True)
class Estimates:
    """Arrays are clips by models, and NaN where the audio is unusable.

    `wer` is the estimate with the least absolute error, and like its 90% interval is capped at WER_CAP.
    Sums of `errors` over sums of `words` estimate a pooled WER, uncapped. `splits` says in which split the
    training study had each clip, or None. `tags` is by task, and has a list a clip with a tag a model.
    `doubts` says, by model, why the estimator is out of its depth.
    """

    wer: Floats
    errors: Floats
    words: Floats
    low: Floats
    high: Floats
    splits: list[str | None]
    tags: dict[str, list[list[str | None]]]
    audio_errors: list[str | None]
    doubts: dict[str, str] = field(default_factory=dict)

"""Runs the pre-trained models over a study's speech, and gathers their evidence on each hypothesis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from misheard_analysis.estimator.data import Speech
from misheard_analysis.estimator.default.features import Evidence, Opinions
from misheard_analysis.estimator.default.guesses import Guesses
from misheard_analysis.estimator.pretrained.checkpoints import Pretrained
from misheard_analysis.estimator.pretrained.ctc_posteriors import vocabulary
from misheard_analysis.estimator.pretrained.language_model import WordLosses, word_losses
from misheard_analysis.estimator.pretrained.recognisers import recognise, transcribe
from misheard_ingest.audio.cached import Result
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.scoring import normalize
from misheard_ingest.workers import Workers

CLIPS_PER_CHUNK = 4096


@dataclass(frozen=True)
class Heard:
    """About one clip: the speech models' layers, and evidence on each model's hypothesis.

    `stand_ins` is evidence on the listeners' best guess and, for training, on the CTC model's transcript and
    Whisper's. They stand in for recognisers that the study lacks.
    """

    embedding: NDArray[np.float16]
    evidence: list[Evidence]
    stand_ins: list[Evidence]
    ctc_text: str
    is_unsure: bool
    entropy: float


def gather(
    speech: Speech,
    pretrained: Pretrained,
    normalizer: str,
    store: Cache,
    workers: Workers,
    *,
    for_training: bool = False,
) -> Iterator[Heard | str]:
    """For each clip in turn, what is known of it, or the reason why its audio is unusable."""
    tokens = vocabulary(pretrained.ctc, pretrained.adapter)
    for first in range(0, len(speech.clips), CLIPS_PER_CHUNK):
        chunk = speech.take(np.arange(first, min(len(speech.clips), first + CLIPS_PER_CHUNK)))
        results = recognise(chunk.clips, pretrained, store, workers)
        whispers = transcribe(chunk.clips, results, pretrained, store, workers) if for_training else None
        tidy = cache(partial(normalize, normalizer=normalizer))
        guesses = {
            row: Guesses(result, tokens, tidy, pretrained.ctc_guesses)
            for row, result in enumerate(results)
            if "error" not in result
        }
        others = {row: [each.ctc.text, whispers[row]] if whispers else [] for row, each in guesses.items()}
        texts = {text for each in guesses.values() for text in each.texts}
        texts |= {tidy(text) for column in (*chunk.hypotheses.values(), *others.values()) for text in column}
        text_losses = word_losses(texts, pretrained.language_model, store, workers)
        for row, result in enumerate(results):
            if "error" in result:
                yield result["error"]
            else:
                yield _heard(result, guesses.pop(row), chunk, row, others[row], tidy, text_losses)


def _heard(
    result: Result,
    guesses: Guesses,
    speech: Speech,
    row: int,
    others: list[str],
    tidy: Callable[[str], str],
    text_losses: dict[str, WordLosses],
) -> Heard:
    opinions = Opinions(guesses, text_losses)
    hypotheses = [column[row] for column in speech.hypotheses.values()]
    texts, n = [tidy(text) for text in hypotheses + others], len(hypotheses)
    losses = guesses.ctc.losses(hypotheses + others) - guesses.least_loss
    confidences = [speech.confidences[m][row] if m in speech.confidences else None for m in speech.hypotheses]
    evidence = [
        opinions.on(texts[model], losses[model], texts[:model] + texts[model + 1 : n], confidence)
        for model, confidence in enumerate(confidences)
    ]
    best = opinions.ranked.best
    stand_ins = [(guesses.texts[best], guesses.ctc_losses[best]), *zip(texts[n:], losses[n:], strict=True)]
    return Heard(
        np.frombuffer(b"".join(part["embedding"] for part in result.values()), np.float16),
        evidence,
        [opinions.on(text, loss, [], None) for text, loss in stand_ins],
        guesses.ctc_text,
        guesses.is_unsure,
        guesses.entropy,
    )

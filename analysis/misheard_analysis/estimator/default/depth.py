"""What only many clips show: a recogniser that echoes the listener, or an estimator out of its depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from misheard_analysis.estimator.data import Floats
from misheard_analysis.estimator.default.features import Evidence
from misheard_analysis.estimator.default.listening import Heard

# Where the listener is unsure, an unrelated recogniser gives its very transcript in under a tenth of clips.
ECHO_SHARES = (0.2, 0.8)
ECHO_PRIOR_CLIPS = 3
FEWEST_CLIPS = 20  # with fewer, chance would raise doubts
HARDEST_SHARE = 0.02
MOST_HARD_CLIPS = 1 / 3
STRONG_RATIO = 1.3  # over the listeners' own WER. Nearer than this, estimates were over 2 points too high
FULL_ECHO = 0.9
SLIGHT_WER = 0.04  # an estimate below this cannot overstate by much


def echoes(heard: Sequence[Heard], evidence: Sequence[Sequence[Evidence]]) -> Floats:
    """From 0 to 1 for each column of `evidence`. An echo's agreement with the listener proves nothing."""
    is_unsure = np.array([clip.is_unsure for clip in heard])
    is_same = [
        [each.text == clip.ctc_text for each in own] for clip, own in zip(heard, evidence, strict=True)
    ]
    shares = is_unsure.astype(float) @ is_same / (is_unsure.sum() + ECHO_PRIOR_CLIPS)
    strengths: Floats = np.interp(shares, ECHO_SHARES, (0, 1))
    return strengths


@dataclass(frozen=True)
class Depth:
    """How far training went.

    `entropy` is the CTC model's on the hardest clips. `ratio` is the strongest unrelated recogniser's errors
    over those of the listeners' best guess.
    """

    entropy: float
    ratio: float

    @classmethod
    def of(cls, heard: Sequence[Heard], errors: Floats, own_errors: float) -> Self:
        entropy = np.quantile([clip.entropy for clip in heard], 1 - HARDEST_SHARE)
        return cls(float(entropy), float(errors.min() / max(own_errors, 1)))

    def about_audio(self, entropies: Sequence[float]) -> str | None:
        share = np.mean(np.array(entropies) > self.entropy) if len(entropies) >= FEWEST_CLIPS else 0
        if share <= MOST_HARD_CLIPS:
            return None
        return f"{share:.0%} of the audio is harder to make out than nearly all of training's"

    def about_recogniser(
        self, wer: float, own_wer: float, n_clips: int, is_known: bool = False
    ) -> str | None:
        """Against one that rivals the listeners, their own mistakes would count as its errors."""
        # A known name alone proves nothing: "ours" may be another checkpoint by now.
        if is_known and self.ratio < STRONG_RATIO:
            return None
        if n_clips < FEWEST_CLIPS or not SLIGHT_WER < wer < own_wer * min(STRONG_RATIO, 0.9 * self.ratio):
            return None
        return "it may hear as well as the estimator, or better"

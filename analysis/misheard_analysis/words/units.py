"""What utterances share, and so how much less than it seems their errors tell."""

import numpy as np

from misheard_analysis.words.reading import Transcripts

_ALONE = "~hash(utterance_index)"
_SPEAKER = f"if(speaker is null, {_ALONE}, hash(speaker))"
_RECORDING = f"if(recording is null, {_ALONE}, hash(recording))"
# A reference of a word or two is the phrase itself, with no sentence around it.
_PROMPT = (
    "case when prompt is not null then hash(prompt) "
    f"when normalized_reference like '% % %' then hash(normalized_reference) else {_ALONE} end"
)
_MAX_CLUMPS_PER_UNIT = 3


class Units:
    """Speakers, prompts and recordings, numbered for each utterance."""

    def __init__(self, study: Transcripts) -> None:
        self.speakers, prompts, recordings = study.codes(_SPEAKER, _PROMPT, _RECORDING)
        lengths = study.references.lengths
        # One that every utterance shares sets none apart, and one that none share adds nothing.
        shared = [self.speakers, *(unit for unit in (prompts, recordings) if 0 < unit.max() < len(unit) - 1)]
        shares = [np.bincount(unit, lengths + 1) / (lengths + 1).sum() for unit in shared]
        self._units = [(unit, share, share @ share) for unit, share in zip(shared, shares, strict=True)]
        self.readings_per_word = max(lengths.sum(), 1) / max(
            (lengths / np.bincount(prompts)[prompts]).sum(), 1
        )

    def clumping(self, utterances: np.ndarray) -> float:
        """The design effect of these errors, by the unit for which it is largest.

        It is 1 if they are spread as speech is, and their number if one speaker has them all. However even
        the spread, a few speakers cannot stand for many.
        """
        n, largest = len(utterances), 1.0
        for unit, shares, sum_of_squared_shares in self._units:
            members, counts = np.unique(unit[utterances], return_counts=True)
            squares = counts @ counts / n
            uneven = squares - 2 * counts @ shares[members] + n * sum_of_squared_shares
            largest = max(largest, float(uneven), float(squares) / _MAX_CLUMPS_PER_UNIT)
        return largest

"""How many utterances a new model makes better and worse."""

import numpy as np

from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series


def count_changes(sample: Sample, old: Series, new: Series) -> dict[str, int]:
    """An utterance is better with fewer errors, and fixed when that leaves none."""
    measures = sample.measures
    if new.counts_errors:
        before, after = old.errors(measures), new.errors(measures)
        better, worse = after < before, after > before
        changed = {"n_fixed": better & (after == 0), "n_broken": worse & (before == 0)}
    elif new.kind == "mean":
        before, after = measures[old.numerator], measures[new.numerator]
        in_both = (measures[old.denominator] > 0) & (measures[new.denominator] > 0)
        better, worse = [in_both & (after > before), in_both & (after < before)][:: new.better_sign]
        changed = {}
    else:  # a corrected estimate is right on average, and says nothing of one utterance
        return {}
    changed |= {"n_better": better, "n_worse": worse}
    return {name: int(np.count_nonzero(rows)) for name, rows in changed.items()}

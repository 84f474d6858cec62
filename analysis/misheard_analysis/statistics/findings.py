"""Chooses the subgroups to report for one contrast: significant findings, and then leads."""

import numpy as np
from scipy.special import ndtri

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.folding import WHOLE_SET, Folder, Overlaps
from misheard_analysis.statistics.series import divide
from misheard_analysis.statistics.significance import ALPHA, MaxT

MAX_SIGNIFICANT = 10
MAX_LEADS = 5
# What an item must add to the squared t for a longer description to win: a share, which decides in big data,
# and an amount beyond what the luckiest of many refinements gains by chance, which decides in small data.
ITEM_DISCOUNT = 0.8
ITEM_COST = 5
# A lead is at least this share of one utterance's spread, and passes the paper's rule of t > 2.
LEAD_SIZE = 0.1
LEAD_T = 2


def lead_threshold(contrast: Contrast, sums: np.ndarray) -> np.ndarray:
    """The smallest effect that is worth a look in groups with these sums."""
    return np.asarray(
        np.fmax(LEAD_SIZE * contrast.spread, LEAD_T * np.sqrt(contrast.expected_variance(sums)))
    )


def choose_findings(
    contrast: Contrast, test: MaxT, sums: np.ndarray, lengths: np.ndarray, overlaps: Overlaps
) -> list[int]:
    """Subgroup indexes, in rank order. Divergences are listed only where they are for the worse."""
    effects = np.nan_to_num(contrast.effect(sums)) / contrast.spread
    strengths = np.nan_to_num(divide(np.abs(effects), test.standard_errors))
    is_wanted = effects != 0 if contrast.baseline else effects * contrast.series.better_sign < 0
    is_significant = test.is_significant()
    folder = Folder(overlaps, effects)
    if not contrast.baseline:
        is_wanted[WHOLE_SET] = False
        folder.add(WHOLE_SET)

    def ranked(keep: np.ndarray, merits: np.ndarray) -> np.ndarray:
        indexes = np.flatnonzero(keep & is_wanted)
        return np.asarray(indexes[np.argsort(-merits[indexes], kind="stable")])

    merits = strengths**2 * ITEM_DISCOUNT**lengths - ITEM_COST * lengths
    findings = []
    if is_significant.any():
        findings = folder.pick(ranked(is_significant, merits), MAX_SIGNIFICANT, _least_new(test, effects))

    # The overall gain has an interval of its own. A lead must go beyond it.
    if contrast.baseline and WHOLE_SET not in findings and strengths[WHOLE_SET] > LEAD_T:
        folder.add(WHOLE_SET)
    needed = lead_threshold(contrast, sums) / contrast.spread
    is_lead = ~is_significant & (np.abs(effects) > needed) & (lengths > 0)
    # The largest effect each way comes first, as the paper would report it, however few speak for it.
    sizes = np.round(np.abs(effects), 9)
    for side in (effects > 0, effects < 0):
        findings += folder.pick(ranked(is_lead & side, sizes)[:1], 1, needed)
    return findings + folder.pick(ranked(is_lead, merits), MAX_LEADS - 1, needed)


def _least_new(test: MaxT, effects: np.ndarray) -> np.ndarray:
    """How much of each effect would be significant alone: by the test, or else by Bonferroni's bound.

    Whatever overlaps a real weakness is significant too, so the luckiest of those must not count as another.
    """
    by_test = np.abs(effects) * divide(test.critical_value(), test.statistics)
    return np.asarray(np.fmin(by_test, -ndtri(ALPHA / 2 / len(effects)) * test.standard_errors))

"""The bounds on a gain that the release check judges by."""

import numpy as np
from scipy.special import ndtri

from misheard_analysis.statistics.doubts import Doubts
from misheard_analysis.statistics.groups import Groups
from misheard_analysis.statistics.intervals import Estimates, t_quantile, unit_quantile
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.significance import ALPHA

# Harm is at most the new errors less any share of the old ones. A small share gives the tighter bound where
# the old model fails some speakers badly, since how much they gain is no risk.
_OLD_SHARES = np.array([[1], [0.7], [0.4], [0]])
_SAFE_TAIL = 0.048  # a little under 5%, since the tightest of several bounds is taken
_BORROWED_SPEAKERS = 3  # what the whole set's variance counts for in a group's
_PER_SKEW = (2 * ndtri(_SAFE_TAIL) ** 2 + 1) / 3  # twice Johnson's, as a lucky sample also hides skew
_UNSEEN_ERRORS = 3


def gain_bounds(estimates: Estimates, doubts: Doubts, n_groups: np.ndarray | int) -> dict[str, np.ndarray]:
    """A pass rests on `safe`, a one-sided bound for each group. A failure rests on `sure`, which holds for
    `n_groups` at once. So does `likely`, if a group's speakers differ no more than the whole set's."""
    contrast, effects, tail = estimates.contrast, estimates.effects, ALPHA / 2 / n_groups
    likely = np.maximum(-ndtri(tail) * np.sqrt(estimates.expected_variances), estimates.least_margins(tail))
    likely[doubts.rests_on_one_utterance(np.abs(effects) > likely)] = np.inf
    sure = estimates.margins(tail)
    bounds = {"sure_low": effects - sure, "sure_high": effects + sure}
    bounds |= {"likely_low": effects - likely, "likely_high": effects + likely}
    if contrast.baseline and not contrast.is_copy:
        # The gain rises with the errors of the first of these, and falls with those of the second.
        rising, falling = (contrast.series, contrast.baseline)[:: -contrast.series.better_sign]
        low, high = -_most_harm(estimates, falling, rising), _most_harm(estimates, rising, falling)
        return bounds | {"safe_low": low, "safe_high": high}
    return bounds | {"safe_low": effects, "safe_high": effects}


def _most_harm(estimates: Estimates, new: Series, old: Series) -> np.ndarray:
    """With 95% confidence, in each group."""
    groups, whole, counts = estimates.groups, estimates.whole, new.counts_errors
    shares = _OLD_SHARES if counts else _OLD_SHARES[:1]
    new_rate, old_rate = (
        divide(each.errors(groups.sums), groups.sums[each.denominator])
        if counts
        else -each.better_sign * each.value(groups.sums)
        for each in (new, old)
    )
    harms = new_rate - shares * old_rate

    def variances(of: Groups) -> np.ndarray:
        squares, products, old_squares = map(of.pull_products, (new, new, old), (new, old, old), strict=True)
        return np.asarray(np.maximum(squares - 2 * shares * products + shares**2 * old_squares, 0))

    of_whole = variances(whole)
    expected = _expected_at_own_level(estimates, new, old) * np.nan_to_num(
        divide(of_whole, of_whole[:1]), nan=1
    )
    own, borrowed = estimates.speakers - 1, np.minimum(estimates.lenders - 1, _BORROWED_SPEAKERS)
    variance = np.where(
        borrowed > 0, divide(own * variances(groups) + borrowed * expected, own + borrowed), expected
    )
    quantile = t_quantile(own + borrowed + 1, _SAFE_TAIL)
    square = (quantile + _PER_SKEW * _harmful_skew(estimates, new)) ** 2 * variance
    for unit, by_speaker in groups.by_unit:
        added = np.maximum(variances(unit) - variances(by_speaker), 0)
        # That the old model failed on a few sentences is no risk either.
        square += unit_quantile(unit, estimates.contrast, _SAFE_TAIL) ** 2 * np.minimum(added, added[-1])
    # Errors beyond those seen would bring variance of their own, so it is taken at the bound, as Wilson does.
    step = counts * divide(quantile**2, estimates.contrast.weight(groups.sums))
    plain, start = harms + np.sqrt(square), np.maximum(harms, 0)
    grown = harms + step / 2 + np.sqrt(np.maximum(square + step * (harms - start) + step**2 / 4, 0))
    bounds = np.where(plain >= start, grown, plain).min(axis=0)
    return np.where(whole.n_cells > 1, bounds, np.nan)  # one speaker cannot show how speakers differ


def _harmful_skew(estimates: Estimates, new: Series) -> np.ndarray:
    """Rare, large harm is usually under-sampled, the more so in a small group. Johnson's t allows for it."""
    contrast = estimates.contrast
    of_whole = contrast.skew * -new.better_sign * (1 if new == contrast.series else -1)
    times_smaller = divide(float(contrast.weight(contrast.totals)), contrast.weight(estimates.groups.sums))
    return np.asarray(np.clip(of_whole * np.sqrt(times_smaller), 0, 1))


def _expected_at_own_level(estimates: Estimates, new: Series, old: Series) -> np.ndarray:
    """Two models cannot differ much in a group where both seldom err."""
    contrast, sums = estimates.contrast, estimates.groups.sums
    if not new.counts_errors:
        return estimates.expected_variances

    def rate(of: np.ndarray, unseen: float) -> np.ndarray:
        return divide(new.errors(of) + old.errors(of) + unseen, contrast.weight(of))

    level = np.fmin(divide(rate(sums, _UNSEEN_ERRORS), rate(contrast.totals, 0)), 1)
    return np.asarray(level * contrast.expected_variance(sums, level * estimates.concentration))

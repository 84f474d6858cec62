"""The bounds on a gain that the release check judges by."""

import numpy as np
from scipy.special import betaincinv, ndtri

from misheard_analysis.statistics.doubts import Doubts
from misheard_analysis.statistics.groups import Groups
from misheard_analysis.statistics.intervals import Estimates, t_quantile
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.significance import ALPHA

# One-sided. A little under 5%, since harm is skewed and the tighter of two bounds is taken.
SAFE_TAIL = 0.045
_UNSEEN_ERRORS = 3


def gain_bounds(estimates: Estimates, doubts: Doubts, n_groups: np.ndarray | int) -> dict[str, np.ndarray]:
    """`safe` holds the gain in each group, and a pass rests on it. `sure` holds it in `n_groups` at once, and
    a failure rests on it. `likely` is the narrower of the plain interval and a sure one for typical speakers."""
    effects, tail = estimates.effects, ALPHA / 2 / n_groups
    typical = np.maximum(-ndtri(tail) * np.sqrt(estimates.expected_variances), estimates.least_margins(tail))
    typical[doubts.rests_on_one_utterance(np.abs(effects) > typical)] = np.inf
    margins = {
        "safe": estimates.margins(SAFE_TAIL, _expected_at_own_level(estimates)),
        "sure": estimates.margins(tail),
        "likely": np.minimum(estimates.margins(ALPHA / 2), typical),
    }
    bounds = {f"{name}_low": effects - margin for name, margin in margins.items()}
    bounds |= {f"{name}_high": effects + margin for name, margin in margins.items()}
    new, old = estimates.contrast.series, estimates.contrast.baseline
    if old and new.counts_errors and new.denominator == old.denominator:
        rising, falling = (new, old)[:: -new.better_sign]  # whose errors raise the gain, and whose lower it
        bounds["safe_high"] = _tighter(bounds["safe_high"], _by_ratio(estimates, rising, falling))
        bounds["safe_low"] = -_tighter(-bounds["safe_low"], _by_ratio(estimates, falling, rising))
    return bounds


def _tighter(bounds: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.where(others < bounds, others, bounds)


def _expected_at_own_level(estimates: Estimates) -> np.ndarray:
    """Two models cannot differ much in a group where both seldom err."""
    contrast, sums = estimates.contrast, estimates.groups.sums
    if not (contrast.baseline and contrast.series.counts_errors):
        return estimates.expected_variances

    def rate(of: np.ndarray, unseen: float) -> np.ndarray:
        both = (contrast.series, contrast.baseline or contrast.series)
        return divide(sum(each.errors(of) for each in both) + unseen, contrast.weight(of))

    level = np.fmin(divide(rate(sums, _UNSEEN_ERRORS), rate(contrast.totals, 0)), 1)
    return np.asarray(level * contrast.expected_variance(sums, level * estimates.concentration))


def _by_ratio(estimates: Estimates, new: Series, old: Series) -> np.ndarray:
    """Where the ratio of new errors to old is surely under 1, a bound on the rise in errors; else NaN.

    A speaker who gains hugely widens the interval of a difference, but can only lower a ratio to 0.
    """
    groups, whole = estimates.groups, estimates.whole
    errors = new.errors(groups.sums), old.errors(groups.sums)
    quantile = t_quantile(estimates.speakers, SAFE_TAIL) / ndtri(SAFE_TAIL)
    splits = [
        (groups, whole),
        *((own, all_) for (own, _), (all_, _) in zip(groups.by_unit, whole.by_unit, strict=True)),
    ]
    clumping = np.ones(len(quantile))
    for own, everyone in splits:
        (own_clumping, own_size), (usual, usual_size) = (
            _clumping(each, new, old) for each in (own, everyone)
        )
        expected = 1 + np.maximum(usual - 1, 0) * np.minimum(divide(own_size - 1, usual_size - 1), 1)
        clumping = np.fmax(clumping, np.fmax(own_clumping, expected))
    clumping *= quantile**2
    share = betaincinv(errors[0] / clumping + 1, errors[1] / clumping, 1 - SAFE_TAIL)
    is_lower = (share < 0.5) & (estimates.speakers >= 2)
    return np.where(is_lower, 0, np.nan)


def _clumping(groups: Groups, new: Series, old: Series) -> tuple[np.ndarray, np.ndarray]:
    """The variance of the new model's share of both models' errors, against that of independent errors; and
    the errors in a typical cell."""
    fresh = new.errors(groups.cells).astype(float)
    both = fresh + old.errors(groups.cells)
    total = groups.total(both)
    share = divide(groups.total(fresh), total)
    residuals = np.square(fresh - np.repeat(share, groups.n_cells) * both)
    visible = 1 - divide(both, np.repeat(total, groups.n_cells))
    squares = groups.total(np.nan_to_num(divide(residuals, visible)))
    return divide(squares, total * share * (1 - share)), divide(groups.total(both**2), total)

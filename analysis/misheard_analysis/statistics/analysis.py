"""All the statistics of a study: for the whole set, every item, each watched group and each finding."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from misheard_analysis.statistics.changes import count_changes
from misheard_analysis.statistics.contrasts import Contrast, make_contrasts
from misheard_analysis.statistics.doubts import Doubts
from misheard_analysis.statistics.findings import MAX_LEADS, Chooser, Finding, lead_threshold
from misheard_analysis.statistics.groups import Groups, by_members
from misheard_analysis.statistics.harm_bounds import gain_bounds
from misheard_analysis.statistics.intervals import MIN_SPEAKERS_FOR_INTERVAL, Estimates, value_interval
from misheard_analysis.statistics.rare_pairs import RarePairs
from misheard_analysis.statistics.search import NOT_SEARCHED, Search
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.significance import ALPHA, MaxT, run_tests

# Columns of `int_statistics`, for some groups. One value stands for all of them, and NaN for NULL.
Rows = dict[str, Any]
Asked = list[tuple[Series, Series | None]]
STATISTICS_AT_ONCE = 48_000_000  # about half a gigabyte, however many pairs of models there are


def every_contrast(all_series: list[Series]) -> Asked:
    """Each series' divergence, then the gain within each unordered pair that shares a metric."""
    pairs = [(new, old) for old, new in combinations(all_series, 2) if old.metric_id == new.metric_id]
    return [*((series, None) for series in all_series), *pairs]


def analyse(search: Search, asked: Asked, watched: Mapping[int, np.ndarray] = {}) -> Iterator[Rows]:
    """`watched` has a mask of the utterances, in their original order, for each watch_id."""
    contrasts = make_contrasts(search.sample, asked)
    singles = [contrast for contrast in contrasts if not contrast.baseline]
    step = max(1, STATISTICS_AT_ONCE // len(search.subgroups))
    for start in range(0, len(contrasts), step):
        analysis = _Analysis(search, contrasts[start : start + step], singles)
        yield from analysis.overall_rows()
        yield from analysis.watched_rows(watched)
        yield from analysis.item_and_finding_rows()
    if gains := [contrast for contrast in contrasts if contrast.baseline and not contrast.is_copy]:
        yield from _rare_pair_rows(search, gains)


def _rare_pair_rows(search: Search, gains: list[Contrast]) -> Iterator[Rows]:
    """For the release check alone."""
    pairs = RarePairs(search)
    for contrast in gains:
        listed = pairs.most_changed(contrast)
        for part, groups in search.groups(listed):
            estimates = Estimates(contrast, groups, search.whole)
            rows = _figures("rare pair", estimates, Doubts(estimates), len(pairs))
            yield rows | {"item_ids": listed[part], "edges": [[] for _ in listed[part]]}


class _Analysis:
    def __init__(self, search: Search, contrasts: list[Contrast], singles: list[Contrast]) -> None:
        self._search = search
        self._sample = search.sample
        self._singles = singles
        self._sums, tests = run_tests(search.sample, search.subgroups, contrasts)
        self._tested = list(zip(contrasts, tests, strict=True))

    def overall_rows(self) -> Iterator[Rows]:
        whole = self._search.whole
        for contrast, _ in self._tested:
            estimates = Estimates(contrast, whole, whole)
            rows = _figures("overall", estimates, Doubts(estimates), 1)
            if contrast.baseline:
                rows |= count_changes(self._sample, contrast.baseline, contrast.series)
                rows["is_significant"] = rows["ci_low"] * np.sign(rows["ci_high"]) > 0
            else:
                rows["ci_low"], rows["ci_high"] = value_interval(contrast, whole)
            yield rows

    def watched_rows(self, watched: Mapping[int, np.ndarray]) -> Iterator[Rows]:
        """They share a 5% of their own, by Holm's method."""
        members = {key: mask[self._sample.original_rows] for key, mask in watched.items() if mask.any()}
        if not members:
            return
        groups = by_members(self._sample, list(members.values()))
        for contrast, _ in self._tested:
            doubts = Doubts(estimates := Estimates(contrast, groups, self._search.whole))
            alone = np.where(groups.speakers[0] < MIN_SPEAKERS_FOR_INTERVAL, 1, estimates.p_values())
            order = np.argsort(alone, kind="stable")
            p_values = np.empty(len(alone))
            p_values[order] = np.maximum.accumulate(alone[order] * np.arange(len(alone), 0, -1)).clip(0, 1)
            rows = _figures("watched", estimates, doubts, len(members)) | {"watch_id": list(members)}
            is_large = np.abs(estimates.effects) > lead_threshold(contrast, groups.sums)
            yield rows | _verdicts(estimates, doubts, doubts.vetoed(p_values), p_values <= ALPHA, is_large, 0)

    def item_and_finding_rows(self) -> Iterator[Rows]:
        search = self._search
        confirmed_items: list[list[int]] = [[] for _ in self._tested]
        for item_ids, groups in search.item_groups():
            attributes = np.array([self._sample.conditions[item].column for item in item_ids.tolist()])
            indexes = search.subgroup_of_item[item_ids]
            # Thousands of rare values must not blunt the release check on the frequent ones.
            n_frequent = np.count_nonzero(search.subgroup_of_item != NOT_SEARCHED)
            n_groups = np.where(indexes == NOT_SEARCHED, self._sample.conditions.n_items, n_frequent)
            for (contrast, test), confirmed in zip(self._tested, confirmed_items, strict=True):
                rows = self._tested_rows(contrast, test, groups, indexes, n_groups, attributes)
                confirmed += indexes[rows["is_significant"]].tolist()
                yield rows | {"item_id": item_ids, "subgroup_index": _or_null(indexes)}
        for (contrast, test), confirmed in zip(self._tested, confirmed_items, strict=True):
            listed = Chooser(search, contrast, test, self._sums).choose(np.array(confirmed, int))
            for part, groups in search.groups([finding.description for finding in listed]):
                indexes = np.array([finding.tested for finding in listed[part]])
                rows = self._tested_rows(contrast, test, groups, indexes, len(search.subgroups))
                yield rows | self._descriptions(listed[part]) | self._models_affected(contrast, groups)

    def _tested_rows(
        self,
        contrast: Contrast,
        test: MaxT,
        groups: Groups,
        indexes: np.ndarray,
        n_groups: Any,
        attributes: np.ndarray | None = None,
    ) -> Rows:
        """Of items of these `attributes`, or else of findings."""
        doubts = Doubts(estimates := Estimates(contrast, groups, self._search.whole))
        is_searched = indexes != NOT_SEARCHED
        p_values = np.where(is_searched, doubts.p_adjusted(test, indexes), np.nan)
        is_large = np.ones(len(indexes), bool)
        if attributes is not None:
            is_large = np.abs(estimates.effects) > lead_threshold(contrast, groups.sums)
            is_large &= is_searched | _stands_out(estimates, is_searched, attributes)
        needed_t = test.critical_value() * test.thresholds[indexes] * is_searched
        passes = is_searched & (test.statistics[indexes] > test.critical_value())
        verdicts = _verdicts(estimates, doubts, p_values, passes, is_large, needed_t)
        return _figures("finding" if attributes is None else "item", estimates, doubts, n_groups) | verdicts

    def _descriptions(self, listed: list[Finding]) -> Rows:
        search, conditions = self._search, self._sample.conditions
        indexes = [
            finding.tested
            if finding.tested < search.n_mined and finding.description == search.description(finding.tested)
            else NOT_SEARCHED
            for finding in listed
        ]
        return {
            "subgroup_index": _or_null(np.array(indexes)),
            "item_ids": [
                [each for each in finding.description if each <= conditions.n_items] for finding in listed
            ],
            "edges": [search.ranges.edges_of(finding.description) for finding in listed],
            "covered_item_ids": [finding.covers for finding in listed],
        }

    def _models_affected(self, contrast: Contrast, groups: Groups) -> Rows:
        """How many models have half of this one's gap or more, in points or in proportion to errors."""
        peers = [each for each in self._singles if each.series.metric_id == contrast.series.metric_id]
        if contrast.baseline or len(peers) < 2:
            return {}
        own_errors = contrast.series.errors(contrast.totals)
        n_affected = np.zeros(groups.sums.shape[1])
        for peer in peers:
            is_better = peer.series.counts_errors and 0 < peer.series.errors(peer.totals) < own_errors
            scale = peer.series.errors(peer.totals) / own_errors if is_better else 1
            n_affected += peer.effect(groups.sums) / contrast.effect(groups.sums) >= scale / 2
        return {"n_models_affected": n_affected, "n_models": len(peers)}


def _figures(role: str, estimates: Estimates, doubts: Doubts, n_groups: np.ndarray | int) -> Rows:
    contrast, groups = estimates.contrast, estimates.groups
    series, baseline = contrast.series, contrast.baseline

    def error_shares(of: Series) -> np.ndarray | float:
        if of.kind == "mean":  # which has no errors to share
            return np.nan
        return np.asarray(divide(of.errors(groups.sums), of.errors(contrast.totals)).clip(0, 1))

    rows: Rows = {
        "role": role,
        "series_id": series.series_id,
        "n_utterances": np.diff(groups.starts),
        "metric_value": series.value(groups.sums),
        "effect": estimates.effects,
        "potential": contrast.potential(groups.sums),
        "error_share": error_shares(series),
        "is_significant": False,
        "is_lead": False,
    }
    rows["n_speakers"], rows["top_speaker_utterances"] = groups.speakers
    rows["ci_low"], rows["ci_high"] = estimates.intervals()
    if baseline:
        rows["baseline_id"] = baseline.series_id
        rows["baseline_value"] = baseline.value(groups.sums)
        rows["baseline_error_share"] = error_shares(baseline)
        rows |= gain_bounds(estimates, doubts, n_groups)
    return rows


def _verdicts(
    estimates: Estimates,
    doubts: Doubts,
    p_values: np.ndarray,
    passes_by_speaker: np.ndarray,
    is_large: np.ndarray,
    needed_t: np.ndarray | float,
) -> Rows:
    is_significant = p_values <= ALPHA
    is_lead = ~is_significant & (is_large | passes_by_speaker) & ~np.isnan(estimates.effects)
    rows: Rows = {"p_adjusted": p_values, "is_significant": is_significant, "is_lead": is_lead}
    if is_lead.any():
        rows["further_speakers"] = np.where(is_lead, estimates.further_speakers(needed_t), np.nan)
        rows |= doubts.columns(is_lead, passes_by_speaker)
    return rows


def _stands_out(estimates: Estimates, is_searched: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """Of each attribute's rare values, the few each way that stand out most from how speakers vary."""
    strengths = np.nan_to_num(divide(estimates.effects, np.sqrt(estimates.expected_variances))) * ~is_searched
    ranks = np.argsort(np.lexsort((strengths, attributes)))
    from_lowest = ranks - attributes.searchsorted(attributes)
    from_highest = attributes.searchsorted(attributes, "right") - 1 - ranks
    return np.asarray((np.where(strengths < 0, from_lowest, from_highest) < MAX_LEADS) & (strengths != 0))


def _or_null(indexes: np.ndarray) -> np.ndarray:
    return np.where(indexes == NOT_SEARCHED, np.nan, indexes)

"""The columns of the regression, which are not quite the items.

A *group* is an item, or all of an attribute's items that are too rare to fit. A *level* is a group, or a
slice of a numeric attribute's bin. Level 0 is the intercept.
"""

from dataclasses import dataclass

import numpy as np

from misheard_analysis.statistics.regression.clusters import Clusters

MAX_FITTED_ITEMS = 500
_MAX_SLICES = 300  # in all; the work grows with the cube of the levels
_SLICES_OF_A_BIN = 4
_SPEAKERS_IN_A_SLICE = 15


@dataclass(frozen=True)
class Attribute:
    """`items` counts from 0, with none unused. `measure` is what a numeric attribute's bins were cut from."""

    items: np.ndarray
    measure: np.ndarray | None


@dataclass(frozen=True)
class RareItems:
    """The utterances of one attribute's rare items, and each one's item, numbered across attributes."""

    rows: np.ndarray
    items: np.ndarray


class Levels:
    def __init__(self, attributes: list[Attribute], speakers: Clusters) -> None:
        counts = [np.bincount(attribute.items) for attribute in attributes]
        self.attribute_of_item = np.repeat(np.arange(len(counts)), [len(sizes) for sizes in counts])
        self.is_one_speaker = np.concatenate(
            [
                _is_one_speaker(each.items, sizes, speakers)
                for each, sizes in zip(attributes, counts, strict=True)
            ]
        )
        self.is_rare = self.is_one_speaker.copy()
        by_size = np.argsort(-np.concatenate(counts) * ~self.is_rare, kind="stable")
        self.is_rare[by_size[MAX_FITTED_ITEMS:]] = True

        n_bins = sum(
            len(sizes) for each, sizes in zip(attributes, counts, strict=True) if each.measure is not None
        )
        most_slices = min(_SLICES_OF_A_BIN, 1 + _MAX_SLICES // max(n_bins, 1))
        self.codes: list[np.ndarray] = []  # each utterance's level, from 0 in each attribute
        self.rare: list[RareItems] = []
        self.group_of_item = np.empty(len(self.is_rare), np.intp)
        groups_of_levels, n_groups = [], 0
        for position, attribute in enumerate(attributes):
            own = np.flatnonzero(self.attribute_of_item == position)
            is_rare = self.is_rare[own]
            groups = np.unique(np.where(is_rare, len(own), np.arange(len(own))), return_inverse=True)[1]
            codes, group_of_level = attribute.items, np.arange(groups.max() + 1)
            if is_rare.any():
                rows = np.flatnonzero(is_rare.take(codes))
                self.rare.append(RareItems(rows, own.take(codes.take(rows))))
                codes = groups.astype(np.uint16).take(codes)
            if attribute.measure is not None:
                codes, group_of_level = _sliced(codes, attribute.measure, most_slices, speakers)
            self.codes.append(codes)
            self.group_of_item[own] = n_groups + groups
            groups_of_levels.append(n_groups + group_of_level)
            n_groups += int(groups.max()) + 1

        self.sizes = [len(groups) for groups in groups_of_levels]
        self.attribute_of_level = np.repeat(np.arange(-1, len(attributes)), [1, *self.sizes])
        self.attribute_of_group = np.empty(n_groups, np.intp)
        self.attribute_of_group[self.group_of_item] = self.attribute_of_item
        # 1 where a level (row) is in a group (column).
        self.members = np.equal.outer(np.concatenate([[-1], *groups_of_levels]), np.arange(n_groups)) * 1.0

    def rare_totals(self, values: np.ndarray) -> np.ndarray:
        """For every item, but 0 for those that are not rare."""
        totals = np.zeros(len(self.is_rare))
        for rare in self.rare:
            totals += np.bincount(rare.items, values.take(rare.rows), len(totals))
        return totals


def _is_one_speaker(items: np.ndarray, counts: np.ndarray, speakers: Clusters) -> np.ndarray:
    """Items that are just another name for a speaker. To fit many would leave no speakers to compare."""
    is_small = counts <= speakers.sizes.max()
    if is_small.sum() < 3:
        return np.zeros(len(counts), bool)
    rows = np.flatnonzero(is_small.take(items))
    items, said_by = items.take(rows), speakers.codes.take(rows)
    someone = np.zeros(len(counts), np.intp)
    someone[items] = said_by
    theirs = np.bincount(items, someone.take(items) == said_by, len(counts))
    found = (theirs == counts) & (counts == speakers.sizes[someone])
    return np.asarray(found & (found.sum() >= 3))


def _sliced(
    bins: np.ndarray, measure: np.ndarray, most_slices: int, speakers: Clusters
) -> tuple[np.ndarray, np.ndarray]:
    """Each utterance's slice, and each slice's bin. Clips in one third of the durations are not yet alike."""
    n_bins = int(bins.max()) + 1
    is_missing = np.isnan(measure)
    present = np.sort(measure)[: len(measure) - np.count_nonzero(is_missing)]
    is_of_speakers = (speakers.share_one_value(measure) | is_missing).all()
    n_units = len(speakers) if is_of_speakers else len(present)
    n_filled = max(n_bins - int(is_missing.any()), 1)
    n_slices = n_filled * min(most_slices, n_units // (_SPEAKERS_IN_A_SLICE * n_filled))
    if n_slices <= n_filled or n_slices > 255 or not len(present):
        return bins, np.arange(n_bins)
    slices = np.zeros(len(bins), np.uint8)
    for edge in np.unique(present[np.arange(1, n_slices) * (len(present) - 1) // n_slices]):
        slices += (measure > edge).view(np.uint8)
    pairs = bins.astype(np.intp) * n_slices + slices
    occurs = np.bincount(pairs) > 0
    return (np.cumsum(occurs) - 1).astype(np.uint16).take(pairs), np.flatnonzero(occurs) // n_slices

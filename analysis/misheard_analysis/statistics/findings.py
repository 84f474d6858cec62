"""Chooses the subgroups to report for one contrast: significant findings, and then leads."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy.special import ndtri

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.doubts import Doubts
from misheard_analysis.statistics.folding import Folder
from misheard_analysis.statistics.intervals import Estimates
from misheard_analysis.statistics.sample import count_bits
from misheard_analysis.statistics.search import NOT_SEARCHED, WHOLE_SET, Search
from misheard_analysis.statistics.series import divide
from misheard_analysis.statistics.significance import ALPHA, MaxT

MAX_SIGNIFICANT = 10
MAX_LEADS = 3
# What an item must add to the squared t for a longer description to win: a share, which decides in big data,
# and an amount beyond what the luckiest of many refinements gains by chance, which decides in small data.
ITEM_DISCOUNT = 0.8
ITEM_COST = 5
EDGE_LENGTH = 0.5  # what a learned edge counts for, in items
# A subgroup is new when this share of its effect is not explained by those already listed. A confirmed item
# needs less: it is what people ask about.
MIN_NEW_SHARE, MIN_NEW_SHARE_OF_ITEM = 0.5, 0.15
NEW_T_OF_ITEM = 1.5  # in the whole item's standard errors, which makes about 2 in those of what is left of it
# A lead is at least this share of one utterance's spread, and passes the paper's rule of t > 2.
LEAD_SIZE = 0.1
LEAD_T = 2


@dataclass(eq=False)
class Finding:
    """`tested` is the subgroup whose test stands for it, and `origin` the one that it was sharpened from.

    `covers` has the confirmed items that it explains.
    """

    origin: int
    tested: int
    description: list[int]
    bits: np.ndarray
    effect: float
    covers: list[int] = field(default_factory=list)


def lead_threshold(contrast: Contrast, sums: np.ndarray) -> np.ndarray:
    """The smallest effect that is worth a look in groups with these sums."""
    return np.asarray(
        np.fmax(LEAD_SIZE * contrast.spread, LEAD_T * np.sqrt(contrast.expected_variance(sums)))
    )


class Chooser:
    """Effects are in units of the contrast's spread. Of divergences, only weaknesses are listed."""

    def __init__(self, search: Search, contrast: Contrast, test: MaxT, sums: np.ndarray) -> None:
        self._search, self._contrast, self._test, self._sums = search, contrast, test, sums
        self._effects = effects = np.nan_to_num(contrast.effect(sums)) / contrast.spread
        self._strengths = np.nan_to_num(divide(np.abs(effects), test.standard_errors))
        self._is_mined = np.arange(len(effects)) < search.n_mined
        lengths = search.lengths + EDGE_LENGTH * ~self._is_mined
        self._merits = self._strengths**2 * ITEM_DISCOUNT**lengths - ITEM_COST * lengths
        self._is_wanted = effects != 0 if contrast.baseline else effects * contrast.series.better_sign < 0
        self._is_wanted &= search.is_worth_listing
        self._has_overall_gain = bool(contrast.baseline and self._strengths[WHOLE_SET] > LEAD_T)
        self._is_significant = test.is_significant()
        self._background = [] if contrast.baseline else [self._as_tested(WHOLE_SET)]

    def choose(self, confirmed_items: np.ndarray) -> list[Finding]:
        """`confirmed_items` are the indexes of the single items that hold against every doubt."""
        confirmed, doubted = self._verified(self._distinct())
        confirmed = self._with_items(confirmed, confirmed_items)
        return confirmed + doubted[:MAX_LEADS] + self._leads(confirmed, doubted)

    def _distinct(self) -> list[Finding]:
        """Significant subgroups that each add something, best description first, with edges made sharp."""
        folder, found, shapes, counts = self._folder([]), list[Finding](), set[object](), Counter[bool]()
        ranked = self._ranked(self._is_significant, self._merits)
        needed = np.maximum(self._least_significant(), MIN_NEW_SHARE * np.abs(self._effects))
        ranges = self._search.ranges
        for index in folder.new_ones(ranked, needed):
            finding, is_positive = self._as_tested(index), bool(self._effects[index] > 0)
            if (shape := (ranges.shape(finding.description), is_positive)) in shapes:
                continue
            shapes.add(shape)
            description = ranges.sharpened(self._contrast, finding.description, np.sign(finding.effect))
            if description != finding.description and all(description != each.description for each in found):
                finding = self._described(index, description)
                shapes.add((ranges.shape(description), is_positive))
            folder.add(*self._with_steps(finding))
            found.append(finding)
            counts[is_positive] += 1
            if counts[is_positive] == MAX_SIGNIFICANT:
                needed[(self._effects > 0) == is_positive] = np.inf
        return found

    def _verified(self, found: list[Finding]) -> tuple[list[Finding], list[Finding]]:
        """Those that hold against every doubt, if need be as they were tested; and the rest."""
        confirmed, doubted = [], []
        for finding, holds in zip(found, self._hold(found), strict=True):
            tested = self._as_tested(finding.origin)
            if holds:
                confirmed.append(finding)
            elif finding.description != tested.description and self._hold([tested])[0]:
                confirmed.append(tested)
            else:
                doubted.append(finding)
        return confirmed, doubted

    def _hold(self, found: list[Finding]) -> list[bool]:
        indexes, holds = np.array([finding.tested for finding in found]), []
        for part, groups in self._search.groups([finding.description for finding in found]):
            doubts = Doubts(Estimates(self._contrast, groups, self._search.whole))
            holds += (doubts.p_adjusted(self._test, indexes[part]) <= ALPHA).tolist()
        return holds

    def _with_items(self, found: list[Finding], confirmed_items: np.ndarray) -> list[Finding]:
        """Give each confirmed item a row, or else name it on the row that explains it."""
        is_open = np.isin(np.arange(len(self._effects)), confirmed_items)
        if self._has_overall_gain:  # which shows in every item, and makes none of them special
            beyond = (self._effects - self._effects[WHOLE_SET]) * np.sign(self._effects)
            is_against = self._effects * self._effects[WHOLE_SET] < 0
            is_open &= is_against | (beyond >= self._least_significant())
        ranges = self._search.ranges
        shapes = {ranges.shape(finding.description) for finding in found}
        items = self._ranked(is_open, self._merits)
        needed = np.maximum(
            NEW_T_OF_ITEM * self._test.standard_errors, MIN_NEW_SHARE_OF_ITEM * np.abs(self._effects)
        )
        # That a group of people speaks slowly or briefly may be why it is failed, but does not speak for it.
        is_measure = np.array([ranges.is_measure(self._search.description(index)) for index in items], bool)
        of_categories = [finding for finding in found if not ranges.is_measure(finding.description)]
        added: list[Finding] = []
        for candidates, explainers in ((items[~is_measure], of_categories), (items[is_measure], found)):
            folder = self._folder(explainers + added)
            for item in map(self._as_tested, folder.new_ones(candidates, needed)):
                if ranges.shape(item.description) not in shapes:
                    folder.add((item.bits, item.effect))
                    added.append(item)
        listed = found + added
        for finding in reversed(found if added else []):
            others = [other for other in listed if other is not finding]
            own = finding.bits[None], np.array([finding.effect]), needed[[finding.tested]]
            if len(finding.description) > 1 and not self._folder(others).is_new(*own)[0]:
                listed = others
        self._name_on_their_rows(listed, items)
        return listed

    def _name_on_their_rows(self, listed: list[Finding], items: np.ndarray) -> None:
        """Each goes to the finding that puts most of an effect of its sign inside it."""
        for item in map(self._as_tested, items.tolist()):
            if any(item.description == finding.description for finding in listed):
                continue
            parts = [
                count_bits(item.bits & each.bits) * each.effect * np.sign(item.effect) for each in listed
            ]
            if max(parts, default=0) > 0:
                listed[int(np.argmax(parts))].covers += item.description
            else:
                listed.append(item)

    def _leads(self, confirmed: list[Finding], doubted: list[Finding]) -> list[Finding]:
        listed, effects = confirmed + doubted, self._effects
        # The overall gain has an interval of its own. A lead must go beyond it.
        if self._has_overall_gain and all(finding.description for finding in listed):
            listed = [*listed, self._as_tested(WHOLE_SET)]
        folder, leads = self._folder(listed), list[Finding]()
        least = lead_threshold(self._contrast, self._sums) / self._contrast.spread
        needed = np.maximum(least, MIN_NEW_SHARE * np.abs(effects))
        is_lead = ~self._is_significant & (np.abs(effects) > least) & self._is_mined
        is_lead[WHOLE_SET] = False
        # The largest effect each way comes first, as the paper would report it, however few speak for it.
        largest = [
            self._ranked(is_lead & side, np.round(np.abs(effects), 9))[:1]
            for side in (effects > 0, effects < 0)
        ]
        strongest = [self._ranked(is_lead & side, self._merits) for side in (effects > 0, effects < 0)]
        for ranked in largest + strongest:
            taken = (
                sum(each.effect * effects[ranked[0]] > 0 for each in doubted + leads) if len(ranked) else 0
            )
            for lead in map(
                self._as_tested, islice(folder.new_ones(ranked, needed), max(0, MAX_LEADS - taken))
            ):
                folder.add((lead.bits, lead.effect))
                leads.append(lead)
        return leads

    def _least_significant(self) -> np.ndarray:
        """How much of each effect would be significant alone: by the test, or else by Bonferroni's bound.

        Whatever overlaps a real weakness is significant too, and its luckiest must not count as another.
        """
        test = self._test
        by_test = np.abs(self._effects) * divide(test.critical_value(), test.statistics)
        return np.asarray(np.fmin(by_test, -ndtri(ALPHA / 2 / len(by_test)) * test.standard_errors))

    def _ranked(self, keep: np.ndarray, merits: np.ndarray) -> np.ndarray:
        indexes = np.flatnonzero(keep & self._is_wanted)
        return np.asarray(indexes[np.argsort(-merits[indexes], kind="stable")])

    def _folder(self, listed: list[Finding]) -> Folder:
        pairs = [pair for each in self._background + listed for pair in self._with_steps(each)]
        return Folder(self._search.overlaps, self._effects, pairs)

    def _with_steps(self, finding: Finding) -> list[tuple[np.ndarray, float]]:
        """A range stands for the whole slope that it lies on, so the other steps of that explain too."""
        alike = self._search.same_shape(finding.description) if self._is_significant[finding.origin] else []
        steps = [index for index in alike if self._is_significant[index] and index != finding.origin]
        bits = self._search.overlaps.bits(steps)
        return [(finding.bits, finding.effect), *zip(bits, self._effects[steps].tolist(), strict=True)]

    def _as_tested(self, index: int) -> Finding:
        [bits] = self._search.overlaps.bits([index])
        return Finding(index, index, self._search.description(index), bits, float(self._effects[index]))

    def _described(self, index: int, description: list[int]) -> Finding:
        sample, contrast = self._search.sample, self._contrast
        inside = sample.has(description)
        effect = contrast.effect(np.array([column[inside].sum(dtype=float) for column in sample.measures]))
        mined, bits = self._search.index_of(description), self._search.overlaps.bits_of(description)
        tested = index if mined == NOT_SEARCHED else mined
        return Finding(index, tested, description, bits, float(effect) / contrast.spread)

"""Two frequent values can meet in a group that is too small to be searched."""

import numpy as np
import pytest

from benchmarks.simulated import Corpus, release_check

SPEAKERS = np.arange(8000) // 20


def checked(n_hurt_speakers, error_rate):
    accent, device = SPEAKERS % 2, (SPEAKERS % 4 == 1) | (2 * n_hurt_speakers > SPEAKERS)
    is_hurt = (accent == 0) & device
    draws = np.random.default_rng(0).random((2, len(SPEAKERS)))
    old, new = draws < [np.full(len(SPEAKERS), 0.2), np.where(is_hurt, error_rate, 0.04)]
    corpus, ones = Corpus(SPEAKERS, {"accent": accent, "device": device.astype(int)}), np.ones(len(SPEAKERS))
    rows = release_check(corpus, [(old, ones), (new, ones)], "sentence_error_rate", 0.01)
    return rows.set_index("subgroup"), new[is_hurt].mean() - old[is_hurt].mean()


@pytest.mark.parametrize("n_speakers", [4, 8])
def test_a_release_that_ruins_it_does_not_pass(n_speakers):
    rows, harm = checked(n_speakers, 0.95)
    assert rows.verdict["accent=0"] == rows.verdict["device=1"] == "pass"
    assert rows.overall_verdict["(all)"] != "pass"
    [pair] = rows[rows.verdict != "pass"].itertuples()
    assert (pair.n_speakers, pair.harm) == (n_speakers, pytest.approx(harm))


def test_one_that_leaves_it_as_it_was_passes():
    assert set(checked(8, 0.2)[0].verdict) == {"pass"}

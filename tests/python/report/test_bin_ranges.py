"""A bin's range, written beside its name."""

import pytest

from misheard.queries.bins import BinRanges


def bins(attribute, *ends, **options):
    names = ["low", "medium", "medium-high"]
    rows = [
        {"attribute": attribute, "attribute_value": name, "upper_edge": high}
        | {"least_value": float(low), "greatest_value": float(high)}
        for name, (low, high) in zip(names, ends, strict=False)
    ]
    return BinRanges(rows, **options)


@pytest.mark.parametrize(
    ("attribute", "ends", "spans"),
    [
        ("n_words", [(1, 3), (4, 5), (6, 6)], ["1–3 words", "4–5 words", "6 words"]),
        ("total_duration", [(0.6512, 2.22), (2.2301, 13.24)], ["0.651–2.22 s", "2.23–13.2 s"]),
        ("snr_db", [(-10, -2.5), (-2, 80)], ["-10 to -2.5 dB", "-2 to 80 dB"]),
        ("year", [(1999, 2019), (2020, 2024)], ["1999–2019", "2020–2024"]),
        ("score", [(0.99991, 0.99995), (0.99996, 0.99999)], ["0.99991–0.99995", "0.99996–0.99999"]),
    ],
)
def test_a_range_is_what_the_bin_holds(attribute, ends, spans):
    assert list(bins(attribute, *ends).spans.values()) == spans


def test_only_whole_names_get_a_range_and_only_once():
    ranges = bins("n_words", (1, 3), (4, 5), (6, 9))
    text = "min_words=low, n_words=lower, n_words=medium-high and n_words=low."
    shown = "min_words=low, n_words=lower, n_words=medium-high (6–9 words) and n_words=low (1–3 words)."
    assert ranges.shown(text) == ranges.shown(shown) == shown and ranges.plain(shown) == text


def test_the_extremes_or_whole_attributes_can_be_kept_back():
    ends = (18, 30), (31, 50), (51, 97)
    assert list(bins("age", *ends, with_extremes=False).spans.values()) == ["under 31", "31–50", "over 50"]
    assert (
        not bins("age", ends[0], with_extremes=False).spans and not bins("age", *ends, hidden={"age"}).spans
    )

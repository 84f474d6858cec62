"""What each release covers."""

import pytest

from raw_studies import as_csv, as_jsonl, ingested, refusal

STUDY = """
utterances: {path: set.csv, reference: ref}
models:
  v1: {path: v1.csv, hypothesis: hyp}
  v2: {path: v2.csv, hypothesis: hyp}
  v3: {path: v3.csv, hypothesis: hyp}
releases: [v1, v2, v3]
attributes: []
"""


def files(*covers):
    found = {
        f"v{n}.csv": as_csv(["id", "hyp"], *([key, "call me"] for key in ids))
        for n, ids in enumerate(covers, 1)
    }
    return found | {"set.csv": as_csv(["id", "ref"], *([key, "call home"] for key in "abcdef"))}


@pytest.mark.parametrize("setting", ["error", "drop", "wrong"])
def test_growth_and_shrinking_are_not_missing_output(tmp_path, setting):
    raw = ingested(tmp_path, f"{STUDY}missing_predictions: {setting}", files("ab", "abcd", "bcde"))
    assert raw.word_errors == {"v1": (2, 4), "v2": (4, 8), "v3": (4, 8)}
    assert raw.column("select utterance_id from raw.left_out") == ["f"]
    assert raw.rows("select subject, n, is_caveat from raw.notes where topic = 'covers'") == [
        ("v1", 2, False),
        ("v2", 4, False),
        ("v3", 4, True),
    ]


def test_skipping_what_releases_before_and_after_cover_is_missing_output(tmp_path):
    skipping = files("abc", "ab", "abcdef")
    assert "'v2' has no prediction for 1 utterance of 6: 'c'. Releases before" in refusal(
        tmp_path, STUDY, skipping
    )
    assert ingested(tmp_path, f"{STUDY}missing_predictions: wrong", skipping).word_errors["v2"] == (4, 6)


def test_a_model_that_is_no_release_must_cover_everything(tmp_path):
    study = STUDY.replace("[v1, v2, v3]", "[v2, v3]")
    assert "'v1' has no prediction for 4" in refusal(tmp_path, study, files("ab", "abc", "abcdef"))


def test_a_release_must_be_a_model_and_listed_once(tmp_path):
    for releases, message in (("[v1, v22]", "Did you mean 'v2'"), ("[v1, v1]", "listed twice")):
        assert message in refusal(tmp_path, STUDY.replace("[v1, v2, v3]", releases), files("a", "a", "a"))


@pytest.mark.parametrize("own", ["v1", "v2"])
def test_the_test_set_is_all_that_the_releases_own_files_describe(tmp_path, own):
    study = f"""
    utterances: {{path: {own}.jsonl, id: path, reference: ref, speaker: who}}
    models: {{v1: {{path: v1.jsonl, hypothesis: hyp}}, v2: {{path: v2.jsonl, hypothesis: hyp}}}}
    releases: [v1, v2]
    attributes: [accent]
    """
    outputs = {
        f"{name}.jsonl": as_jsonl(
            {"path": key, "ref": f"call {key}", "who": key * 2, "accent": "x", "hyp": f"{said} {key}"}
            for key in ids
        )
        for name, ids, said in (("v1", "bcd", "tall"), ("v2", "cdfg", "call"))
    }
    raw = ingested(tmp_path, study, outputs)
    assert raw.word_errors == {"v1": (3, 6), "v2": (0, 8)}
    assert sorted(raw.column("select speaker from raw.utterances")) == ["bb", "cc", "dd", "ff", "gg"]


@pytest.mark.parametrize(("n_blank", "errors"), [(1, (2, 40)), (8, (0, 24))])
def test_in_one_table_many_blanks_are_growth_and_a_few_are_empty_output(tmp_path, n_blank, errors):
    study = (
        "utterances: {path: set.csv, reference: ref}\nmodels: {v1: {hypothesis: a}, v2: {hypothesis: b}}\n"
    )
    rows = ([f"u{n}", "call home", "call home" * (n >= n_blank), "call home"] for n in range(20))
    raw = ingested(
        tmp_path, f"{study}releases: [v1, v2]", {"set.csv": as_csv(["id", "ref", "a", "b"], *rows)}
    )
    assert raw.word_errors == {"v1": errors, "v2": (0, 40)}


def test_a_long_table_may_grow(tmp_path):
    study = "utterances: {path: set.csv, reference: ref}\npredictions: {path: all.csv, hypothesis: hyp}\n"
    rows = [[model, key, "call me"] for model, ids in ((1, "ab"), (2, "abcdef")) for key in ids]
    raw = ingested(
        tmp_path, f"{study}releases: [1, 2]", files() | {"all.csv": as_csv(["model", "id", "hyp"], *rows)}
    )
    assert raw.word_errors == {"1": (2, 4), "2": (6, 12)}

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.errors import InputError
from misheard_ingest.readers.ids import match_ids, matching_rows, unique_ids
from misheard_ingest.readers.source import Source


def file(name, ids):
    return Source(name, pa.table({"id": ids}))


def match(ids, other_ids):
    a, b = file("a.csv", ids), file("b.csv", other_ids)
    return match_ids(unique_ids(a, "id"), a, unique_ids(b, "id"), b).tolist()


def test_zero_padded_ids_are_distinct_and_typed_ids_match_text():
    assert match(["007", "7"], [7.0, 8.0]) == [-1, 0]


@pytest.mark.parametrize(
    ("ids", "others", "rows"),
    [
        (["001", "010", "100"], ["100", "10", "1"], [2, 1, 0]),
        (["utt_007", "Utt_8.wav", "s01-002"], ["S1-2", "utt_08", "UTT_7"], [2, 1, 0]),
        (["1", "20"], ["20.0", "1.0"], [1, 0]),
        (["clips/A01.wav", "clips/b2.wav"], ["b2", "a1"], [1, 0]),
        (["x", "aB", "Ab"], ["x", "ab", "y"], [0, -1, -1]),
        (["x", "a@1.05", "10"], ["x", "a@1.5", "1"], [0, -1, -1]),
    ],
)
def test_padding_and_case_are_ignored_where_that_is_unambiguous(ids, others, rows):
    assert match(ids, others) == rows


def test_a_repeated_id_is_named_with_both_places():
    with pytest.raises(InputError, match=r"a\.csv, row 3: the id 'x' is already at a\.csv, row 1"):
        unique_ids(file("a.csv", ["x", "y", " x"]), "id")


def test_an_empty_id_is_refused():
    with pytest.raises(InputError, match=r"row 2.*empty"):
        unique_ids(file("a.csv", ["x", " "]), "id")


def test_no_id_in_common_shows_some_of_each():
    with pytest.raises(InputError, match=r"no id in common.*'test/1\.wav'.*'train/1\.wav'"):
        match(["test/1.wav"], ["train/1.wav"])


def test_bare_names_match_paths_where_that_is_unambiguous():
    assert match(["s1/a.wav", "s1/b.wav", "s2/b.wav"], ["b", "a"]) == [1, -1, -1]


def test_a_path_matches_its_own_ending_and_no_other_folder():
    paths = ["/data/test/a.wav", "/data/test/b.wav", "/data/test/c.wav", "/data/test/d.wav"]
    assert match(paths, ["./test/b.flac", "test\\a.wav", "dev/c.wav", "st/d.wav"]) == [1, 0, -1, -1]


IDS = st.lists(
    st.builds(str.__add__, st.sampled_from(["a", "b", "c", "a.1"]), st.sampled_from(["", ".wav", ".MP3"])),
    min_size=1,
    unique=True,
)


@given(IDS, IDS)
def test_matching_agrees_with_its_definition(ids, others):
    def stem(name):
        return name.removesuffix(".wav").removesuffix(".MP3")

    def row(name):
        if name in others:
            return others.index(name)
        stems, other_stems = list(map(stem, ids)), list(map(stem, others))
        is_sure = stems.count(stem(name)) == other_stems.count(stem(name)) == 1
        return other_stems.index(stem(name)) if is_sure else -1

    assert matching_rows(pa.chunked_array([ids]), pa.chunked_array([others])).tolist() == list(map(row, ids))

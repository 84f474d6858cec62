import pytest

import layouts
from layouts import write
from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source

STM = [
    ";; a comment",
    "call A ann 1.0 2.0 <o,f> hello { um / @ }",
    "call A ann 3.0 4.0 <o,f> IGNORE_TIME_SEGMENT_IN_SCORING",
    "call A ann 5.0 6.0 <o,f> bye",
    "call B bob 1.0 2.0 <o,m>",
    "other A cy 0.0 1.0 <o,m> unheard",
]


def test_trn_keeps_alternatives_for_the_scorer(tmp_path):
    source = read_source(
        write(tmp_path / "r.trn", [";; note", "i (uh) { a / b } (s1-1)", "(s1-2)", "no (s2-1)"])
    )
    assert source.text("text").to_pylist() == ["i (uh) { a / b }", None, "no"]
    assert source.text("speaker").to_pylist() == ["s1", "s1", "s2"]
    assert source.has_alternatives
    assert not read_source(write(tmp_path / "h.trn", ["no (s2-1)"])).has_alternatives


def test_stm_leaves_out_ignored_time_and_takes_labels_off_the_words(tmp_path):
    source = read_source(write(tmp_path / "r.stm", STM))
    assert source.text("text").to_pylist() == ["hello { um / @ }", "bye", None, "unheard"]
    assert source.text("label_2").to_pylist() == ["f", "f", "m", "m"]
    assert source.place(1).endswith("line 4")
    assert "1 segment" in source.notes[0]


def test_every_ctm_word_is_placed_by_its_midpoint_or_counted(tmp_path):
    segments = read_source(write(tmp_path / "r.stm", STM))
    words = [
        "call A 5.2 0.2 bye 0.5",
        "call A 0.8 0.6 hello",  # starts early, but its midpoint is inside
        "call A 3.2 0.2 ignored",
        "call A 4.2 0.2 between",
        "call A 7.0 0.2 after 1.0",
        "nowhere A 0 1 lost",
    ]
    source = read_source(write(tmp_path / "h.ctm", words), segments=segments)
    assert source.table["id"].to_pylist() == segments.table["id"].to_pylist()[:3]
    assert source.text("text").to_pylist() == ["hello", "between bye after", None]
    assert source.numbers("confidence").to_pylist() == [None, 0.75, None]
    for expected in ("Gave 2 words outside", "1 word in time marked", "1 word of recordings", "'other'"):
        assert any(expected in note for note in source.notes)


@pytest.mark.parametrize("line", ["r19 1 1.2 0.2 play", "19-5-1 1 0.2 0.2 play"])
def test_a_ctm_for_a_kaldi_folder_may_name_recordings_or_utterances(tmp_path, line):
    segments = read_source(layouts.kaldi(tmp_path)[1])
    source = read_source(write(tmp_path / "h.ctm", [line]), segments=segments)
    assert {row["id"]: row["text"] for row in source.table.to_pylist()}["19-5-1"] == "play"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("r.trn", ["fine (u1)", "no id"]),
        ("r.stm", ["a A s 0 1 fine", "a A s"]),
        ("r.stm", ["a A s 0 1 fine", "a A 1 2 no speaker"]),
        ("h.ctm", ["a A 0 1 fine", "a A soon 1 word"]),
    ],
)
def test_a_bad_line_is_named(tmp_path, name, lines):
    with pytest.raises(InputError, match=f"{name}, line 2"):
        read_source(write(tmp_path / name, lines))

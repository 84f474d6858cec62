"""The report's file: where it may go, what it holds, and what it must not."""

import base64
import io
import re

import jiwer
import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import report_studies as studies
from factories import classified
from misheard.cli.commands.report import report
from misheard.queries.marts import Marts
from misheard.report import limits, write_report
from misheard.report.privacy.scrubber import Scrubber
from misheard.report.sections.audio_clips import add_clips
from misheard.report.sections.word_diffs import word_diff
from misheard_ingest.errors import InputError
from report_studies import data_in


@pytest.fixture(scope="module")
def marts(shared_db):
    with Marts(studies.recognised_db(shared_db)) as opened:
        yield opened


@pytest.fixture(scope="module")
def full(marts, tmp_path_factory):
    out = tmp_path_factory.mktemp("report") / "full.html"
    return out, write_report(marts, out)


def examples_in(data):
    findings = [finding for view in data["views"].values() for finding in view["findings"]]
    return [example for finding in findings for example in finding.get("examples", [])]


def test_the_sentence_counts_what_is_in_the_file(full):
    out, contents = full
    data = data_in(out)
    n = len({example["utterance_id"] for example in examples_in(data)})
    assert data["clips"] and str(contents) == (
        f"The report holds {len(data['clips'])} audio clips, {n} transcripts, {n} utterance ids and "
        "speaker names; --no-utterances leaves them out."
    )


def test_each_clip_is_its_own_segment_and_absent_audio_is_passed_over(full):
    data = data_in(full[0])
    numbered = {int(re.search(r"take(\d+)", row["utterance_id"])[1]): row for row in examples_in(data)}
    assert {number % 2 == 0 for number in numbered} == {True, False}
    for number, example in numbered.items():
        assert (example["clip"] is None) == (number % 2 == 0)
        if example["clip"] is not None:
            samples, rate = soundfile.read(
                io.BytesIO(base64.b64decode(data["clips"][example["clip"]]["mp3"]))
            )
            assert len(samples) / rate < 0.5
            assert np.abs(np.fft.rfft(samples, rate)).argmax() == pytest.approx(
                studies.pitch_of(number), abs=2
            )


def test_audio_is_bounded(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.random.default_rng(0).uniform(-0.5, 0.5, 8000 * 60), 8000)
    (tmp_path / "broken.wav").write_text("not audio")
    places = [("broken.wav", None), ("long.wav", None), ("long.wav", 58.0), ("long.wav", 1.0)]
    shown = [
        ({}, {"audio_path": str(tmp_path / name), "audio_start": at, "audio_end": None})
        for name, at in places
    ]
    clips = add_clips(shown, 150_000)
    assert [example["clip"] for example, _ in shown] == [None, 0, 1, None]
    assert [clip["is_cut"] for clip in clips] == [True, False]
    assert soundfile.info(io.BytesIO(base64.b64decode(clips[0]["mp3"]))).duration == pytest.approx(
        20, abs=0.2
    )


def test_no_local_path_is_in_the_file(full, marts):
    text = full[0].read_text(encoding="utf-8")
    assert "source=…/calls" in text and "source=…/studio" in text and "…/clips/take" in text
    assert "Private" not in text and str(marts.db.parent) not in text


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("Read /home/jo/data/a.csv, not (~/jo/b.csv).", "Read …/a.csv, not (…/b.csv)."),
        ("/Users/Jo Smith/a.wav", "…/a.wav"),
        ("\\\\server\\share\\a.wav", "…/a.wav"),
        ("file:///home/jo/a.wav", "…/a.wav"),
        ("/a/ and/or 1/2/3 </b> wavs/x/a.wav", "/a/ and/or 1/2/3 </b> wavs/x/a.wav"),
    ],
)
def test_only_absolute_paths_are_shortened(marts, text, scrubbed):
    assert Scrubber(marts, None)({"a": [text, 1]}) == {"a": [scrubbed, 1]}


def test_the_flag_leaves_out_everything_of_single_utterances_and_people(full, marts, tmp_path):
    out = tmp_path / "plain.html"
    done = CliRunner().invoke(report, ["--db", str(marts.db), "--out", str(out), "--no-utterances"])
    assert "holds no audio, transcripts, utterance ids or speaker names" in done.output
    with_them, without = full[0].read_text(encoding="utf-8"), out.read_text(encoding="utf-8")
    for secret in ("zebra", "okapi", "/take", "Quill", "Nick", '"mp3"'):
        assert secret in with_them and secret not in without
    assert data_in(out)["views"]["0/0/"]["findings"][0]["speakers"]["rows"][0]["label"] == "Speaker 1"


def test_a_findings_speakers_and_utterances_agree_with_the_studys_file(full, marts):
    table = pd.read_csv(marts.db.with_name("recognised") / "Jo Private" / "utterances.csv")
    table["errors"] = [
        jiwer.wer(said, heard) * 6 for said, heard in zip(table.reference, table.old, strict=True)
    ]
    group = table[table[studies.ACCENT] == studies.WEAK]
    finding = data_in(full[0])["views"]["0/0/"]["findings"][0]
    assert finding["label"] == f"{studies.ACCENT}={studies.WEAK}"
    by_speaker = group.groupby("speaker").errors.mean() / 6
    assert finding["speakers"]["n_worse"] == (by_speaker > table.errors.mean() / 6).sum()
    shown = {row["label"]: row["after"] for row in finding["speakers"]["rows"]}
    assert len(shown) == 8 and shown == pytest.approx(by_speaker[list(shown)].to_dict())
    worst = group[group.reference == finding["examples"][0]["reference"]]
    assert worst.errors.item() == group.errors.max()


def test_a_pairs_examples_are_utterances_that_changed(small_db, tmp_path):
    with Marts(small_db) as small:
        write_report(small, tmp_path / "a.html")
    table, views = classified().set_index("id"), data_in(tmp_path / "a.html")["views"]
    for key, scores in (("0/1/0", ["wrong", "right"]), ("0/0/1", ["right", "wrong"])):
        examples = views[key]["findings"][0]["examples"]
        assert len(examples) == 4
        for example in examples:
            assert [output["score"] for output in example["outputs"]] == scores
            assert table.loc[example["utterance_id"], ["old", "new"]].tolist() == [0, 1]


@given(st.text("CSDI", min_size=1, max_size=200))
def test_a_diff_keeps_both_texts_or_their_worst_passage(letters):
    said = [f"c{n}" if letter == "C" else f"r{n}" for n, letter in enumerate(letters) if letter != "I"]
    heard = [f"c{n}" if letter == "C" else f"h{n}" for n, letter in enumerate(letters) if letter != "D"]
    texts = {"normalized_reference": " ".join(said), "normalized_hypothesis": " ".join(heard)}
    runs = word_diff({"alignment": letters, **texts})
    steps = sorted({int(word[1:]) for run in runs for word in " ".join(run).split() if word != "…"})
    length = min(len(letters), limits.WORDS_PER_UTTERANCE)
    assert steps == list(range(steps[0], steps[0] + length))
    assert letters.count("C", steps[0], steps[0] + length) == min(
        letters.count("C", start, start + length) for start in range(len(letters) - length + 1)
    )
    for side, words in ((1, said), (2, heard)):
        shown = " ".join(f"{run[0]} {run[side]}" for run in runs).replace("…", "").split()
        assert shown == [word for word in words if int(word[1:]) in steps]


def test_chosen_models_alone_have_views(marts, tmp_path):
    write_report(marts, tmp_path / "a.html", models=[studies.NEW], with_utterances=False)
    data = data_in(tmp_path / "a.html")
    assert data["models"] == [studies.NEW] and list(data["views"]) == ["0/0/", "1/0/"]
    with pytest.raises(InputError, match="has no model 'newer'"):
        write_report(marts, tmp_path / "a.html", models=["newer"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("link.html", "was left as it is"),
        ("notes.html", "was left as it is"),
        ("folder.html", "is a folder"),
        ("report.csv", "ends in .html"),
        ("absent/report.html", "There is no folder"),
        ("x" * 300 + ".html", "cannot be written"),
    ],
)
def test_a_bad_place_is_refused_and_nothing_changes(marts, tmp_path, name, message):
    (tmp_path / "link.html").symlink_to(marts.db)
    (tmp_path / "notes.html").write_text("<!doctype html>my notes")
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(InputError, match=message):
        write_report(marts, tmp_path / name)
    assert (
        len(list(tmp_path.iterdir())) == 3
        and (tmp_path / "notes.html").read_text() == "<!doctype html>my notes"
    )


def test_a_report_replaces_the_last_one_whole_or_not_at_all(small_db, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    out = tmp_path / "report.html"
    with Marts(small_db) as small:
        write_report(small, out, models=["new"])
        out.chmod(0o600)
        earlier = out.read_bytes()
        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
            patch.setattr("pathlib.Path.replace", fail)
            write_report(small, out)
        assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == earlier
        write_report(small, out)
        first = out.read_bytes()
        write_report(small, out)
    assert b"old is worse for" in first and out.read_bytes() == first and out.stat().st_mode & 0o777 == 0o600


def test_a_report_that_was_edited_is_kept(full, marts, tmp_path):
    edited = full[0].read_bytes().replace(b"<main>", b"<main><p>Read this first.</p>")
    (tmp_path / "a.html").write_bytes(edited)
    with pytest.raises(InputError, match="was changed since"):
        write_report(marts, tmp_path / "a.html")
    assert (tmp_path / "a.html").read_bytes() == edited

"""The traps of each layout. `test_init` takes each from its files to a WER."""

import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import layouts
from layouts import write
from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source
from raw_studies import refusal


def role(source, name):
    return source.column(source.roles[name]).to_pylist()


def audio_paths(source):
    return source.audio(source.roles["audio"])["path"].to_pylist()


def test_nemo_segments_are_keyed_on_path_and_offset_and_paths_start_at_the_manifest(tmp_path):
    (manifest,) = layouts.nemo(tmp_path)
    assert "audio" not in read_source(manifest).roles
    (tmp_path / "19.wav").touch()
    source = read_source(manifest, wanted=["gender"])
    assert role(source, "id") == ["19.wav", "19.wav@1", "26.wav", "26.wav@1"]
    assert (role(source, "start"), role(source, "end")) == ([0, 1, 0, 1], [0.9, 1.9, 0.9, 1.9])
    assert audio_paths(source)[0] == str(tmp_path / "19.wav")


def test_leaderboard_chunks_are_joined_and_their_reference_counted_once(tmp_path):
    chunks = [("p", 1, "c d"), ("q", 0, "e"), ("p", 0, "a b")]
    records = (
        {"audio_filepath": f"sample_{row}", "duration": 2, "text": f"all of {parent}", "pred_text": said}
        | {"parent_id": parent, "chunk_index": index}
        for row, (parent, index, said) in enumerate(chunks)
    )
    source = read_source(write(tmp_path / "results.jsonl", records))
    assert role(source, "id") == ["p", "q"]
    assert role(source, "reference") == ["all of p", "all of q"]
    assert role(source, "hypothesis") == ["a b c d", "e"]
    assert role(source, "duration") == [4, 2]
    assert source.notes == ("Joined 3 chunks into 2 recordings.",)


def test_a_kaldi_command_is_never_run_and_paths_start_at_the_recipe(tmp_path):
    _, folder = layouts.kaldi(tmp_path)
    write(folder / "wav.scp", ["r19 wav/19.wav", f"r26 touch {tmp_path}/ran |"])
    write(folder / "utt2lang", ["19-5-0 en"])
    write(tmp_path / "wav/19.wav", [])
    source = read_source(folder)
    assert audio_paths(source) == [str(tmp_path / "wav/19.wav")] * 2 + [None] * 2
    assert not (tmp_path / "ran").exists()
    assert "1 recording as a command" in source.notes[0]
    assert source.text("gender").to_pylist() == ["f", "f", "m", "m"]
    assert source.text("lang").to_pylist() == ["en", None, None, None]


def test_a_kaldi_key_that_occurs_twice_is_refused(tmp_path):
    _, folder = layouts.kaldi(tmp_path)
    write(folder / "spk2gender", ["19 f", "19 m"])
    with pytest.raises(InputError, match="spk2gender, line 2: the id '19'"):
        read_source(folder)


@pytest.mark.parametrize(
    ("name", "gap"), [("text", " "), ("hyp.txt", " "), ("hyp.tsv", "\t"), ("base.hyp", "\t")]
)
def test_lines_of_an_id_and_words_need_no_header(tmp_path, name, gap):
    source = read_source(write(tmp_path / name, [f"u1{gap}yes, text, please", "u2", f"u3{gap}null"]))
    assert source.text(source.roles["hypothesis"]).to_pylist() == ["yes, text, please", None, "null"]


def test_lines_captured_from_a_terminal_keep_their_ids(tmp_path):
    source = read_source(write(tmp_path / "hyp.txt", ["\x1b[32mu1 go on\x1b[0m", "u2 stop"]))
    assert (role(source, "id"), role(source, "hypothesis")) == (["u1", "u2"], ["go on", "stop"])


def test_an_empty_librispeech_chapter_is_not_dropped(tmp_path):
    folder, _ = layouts.librispeech(tmp_path)
    write(folder / "19/5/19-5.trans.txt", [])
    with pytest.raises(InputError, match=r"19-5\.trans\.txt is empty"):
        read_source(folder)


def test_an_untranscribed_lhotse_supervision_is_not_scored_as_silence(tmp_path):
    spoken = {"recording_id": "r", "channel": 0, "start": 0, "duration": 1, "custom": {"hyp": "go"}}
    write(tmp_path / "supervisions.jsonl", [spoken | {"id": "a", "text": ""}, spoken | {"id": "b"}])
    study = "utterances: {path: supervisions.jsonl}\nmodels: {asr: {hypothesis: hyp}}"
    assert "has no 'text' for 'b'." in refusal(tmp_path, study, {})


def test_common_voice_clips_are_under_clips(tmp_path):
    folder, _ = layouts.common_voice(tmp_path)
    clip = write(folder / "clips/19-5-0.mp3", [])
    assert audio_paths(read_source(folder))[0] == str(clip)


def test_librispeech_audio_lies_beside_its_transcripts(tmp_path):
    folder, _ = layouts.librispeech(tmp_path)
    clip = write(folder / "19/5/19-5-0.flac", [])
    source = read_source(folder.parent)
    assert audio_paths(source)[0] == str(clip)
    assert source.text("gender").to_pylist() == ["F", "F", "M", "M"]


def test_fluent_speech_commands_brings_its_demographics(tmp_path):
    rows = [
        ",path,speakerId,transcription,action,object,location",
        "0,wavs/a.wav,s1,Louder,increase,volume,none",
    ]
    write(tmp_path / "data/test_data.csv", rows)
    write(tmp_path / "data/speaker_demographics.csv", ["speakerId,Self-reported fluency level ", "s1,native"])
    clip = write(tmp_path / "wavs/a.wav", [])
    source = read_source(tmp_path)
    assert source.text("location").to_pylist() == ["none"]
    assert source.text("Self-reported fluency level ").to_pylist() == ["native"]
    assert audio_paths(source) == [str(clip)]


def test_parquet_holds_its_audio_and_class_labels_get_their_names(tmp_path):
    features = {"intent": {"names": ["stop", "go"], "_type": "ClassLabel"}}
    table = pa.table(
        {"audio": [{"bytes": b"RIFF", "path": None}] * 2, "intent": [1, -1]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pq.write_table(table, tmp_path / "t.parquet")
    source = read_source(tmp_path / "t.parquet", wanted=["intent"])
    assert source.text("intent").to_pylist() == ["go", None]
    assert role(source, "id") == [0, 1]
    assert source.audio(source.roles["audio"]).to_pylist()[0] == {"path": None, "data": b"RIFF"}


def test_an_audio_folder_with_splits(tmp_path):
    for split in ("test", "train"):
        write(tmp_path / split / "metadata.jsonl", [{"file_name": "0.wav", "text": split}])
        write(tmp_path / split / "0.wav", [])
    source = read_source(tmp_path)
    assert role(source, "id") == ["test/0.wav", "train/0.wav"]
    assert source.text("split").to_pylist() == ["test", "train"]
    assert audio_paths(source) == [str(tmp_path / "test/0.wav"), str(tmp_path / "train/0.wav")]


def test_lhotse_times_become_the_recordings_and_a_straddling_supervision_is_kept_once(tmp_path):
    clip = write(tmp_path / "r.wav", [])
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0], "source": str(clip)}]}
    spoken = {"id": "s1", "recording_id": "r", "duration": 4, "text": "hi", "custom": {"accent": "us"}}
    cuts = [
        {"id": "c0", "start": 0, "recording": recording, "supervisions": [spoken | {"start": 8}]},
        {"id": "c1", "start": 10, "recording": recording, "supervisions": [spoken | {"start": -2}]},
        {"id": "c2", "start": 20, "supervisions": [{"id": "s2", "start": -1, "duration": 2}]},
        {"id": "c3", "start": 30, "recording": recording, "supervisions": []},
    ]
    source = read_source(write(tmp_path / "cuts.jsonl.gz", cuts))
    assert (role(source, "start"), role(source, "end")) == ([8, 19], [12, 21])
    assert audio_paths(source) == [str(clip), None]
    assert source.text("accent").to_pylist() == ["us", None]
    assert sum(note.endswith(": 1.") for note in source.notes) == 3


def test_a_whisper_folder_prefers_json_and_counts_other_files(tmp_path):
    write(tmp_path / "a.1.json", [{"text": " Hello.", "language": "en"}])
    write(tmp_path / "a.1.txt", ["ignored"])
    write(tmp_path / "b.json", [{"segments": [{"text": " one"}, {"text": " two"}]}])
    write(tmp_path / "config.json", [{"beam_size": 5}])
    for path in (tmp_path, tmp_path / "*.json"):
        source = read_source(path)
        assert dict(zip(role(source, "id"), role(source, "hypothesis"), strict=True)) == {
            "a.1": "Hello.",
            "b": "one two",
        }
        assert "config.json" in source.notes[0]


def test_half_a_character_in_whispers_json_is_replaced(tmp_path):
    write(tmp_path / "a.json", [{"text": "go \ud800"}])
    assert role(read_source(tmp_path), "hypothesis") == ["go ?"]


def test_a_whisper_folder_may_mirror_the_audios_folders(tmp_path):
    for name in ("s1/a.txt", "s1/a.srt", "s1/a.wav", "s1/b.wav", "s2/a.txt"):
        write(tmp_path / name, ["hello"])
    assert role(read_source(tmp_path), "id") == ["s1/a", "s2/a"]


@pytest.mark.parametrize("names", [[], ["a.csv"], ["a.csv", "notes.txt"], ["a.py", "b.py", "docs/notes.txt"]])
def test_a_folder_in_no_known_layout_is_refused(tmp_path, names):
    for name in names:
        write(tmp_path / name, ["some words"])
    with pytest.raises(InputError, match=r"is a folder in no known layout .* Name a file in it"):
        read_source(tmp_path)


def test_a_study_that_names_a_large_tree_is_refused_without_walking_it(tmp_path, monkeypatch):
    for number in range(4000):
        (tmp_path / "home" / "/".join(f"{number:04}")).mkdir(parents=True)
    (tmp_path / "home/0/loop").symlink_to(tmp_path / "home")
    listed, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.add(folder) or scandir(folder))
    message = refusal(tmp_path, "utterances: {path: home}\nmodels: {asr: {}}", {})
    assert message.startswith("home is a folder in no known layout")
    assert 10 < len(listed) < 400

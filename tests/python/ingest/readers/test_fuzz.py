"""Damaged and arbitrary input gives a result or an InputError, never a crash.

Damage can turn a path into any other, so each test runs in `folder` and refuses a path that would leave it.

For a longer search with a fresh seed: FUZZ_EXAMPLES=5000 pytest tests/python/ingest/readers/test_fuzz.py
"""

import io
import json
import os
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import test_timed
import xlsxwriter
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import signals
from misheard_ingest.audio import features
from misheard_ingest.audio.clips import AudioError, Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.errors import InputError
from misheard_ingest.init import propose, study_text
from misheard_ingest.readers import read_source
from misheard_ingest.readers.source import Source
from misheard_ingest.study.loading import load_study
from raw_studies import Raw, saved

LONGER = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(max_examples=LONGER or 30, derandomize=not LONGER, suppress_health_check=list(HealthCheck))

PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t ,;|\"'\\{}[]()<>/@:#&*!-.0\0\x1a\xff"),
    *map(str.encode, ["\ufeff", "\u2028", "\x85", "\xa0", "é", "٣", "\r\n", '""', ";;", "\\ud800", "\n\n"]),
    *b"null NaN inf 1e999 -1 id text true 0x1F 1,234 99999999999999999999999 {} []".split(),
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 9999), st.sampled_from([0, 0, 1, 2, 5, 30, 9999]), st.sampled_from([b"", *PIECES])
    ),
    min_size=1,
    max_size=4,
)
VALUES = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2**70, 1.5, 1e308, float("nan"), "", "a", "1", "\ud800", "2020-01-01"]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "text", "bytes", "path", "", "a.b", "\ud800"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)
SWAPS = st.lists(st.tuples(st.integers(0, 9999), VALUES), min_size=1, max_size=3)


def edited(content, edits):
    """Each edit cuts some bytes at a place and puts others there."""
    data = content if isinstance(content, bytes) else content.encode()
    for place, cut, piece in edits:
        place %= len(data) + 1
        data = data[:place] + piece + data[place + cut :]
    return data


def swapped(document, swaps):
    """A copy of a JSON document in which some values, at any depth, are replaced."""

    def slots(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from slots(node[key])

    document = json.loads(json.dumps(document))
    for place, value in swaps:
        places = list(slots(document))
        node, key = places[place % len(places)]
        node[key] = json.loads(json.dumps(value))
    return document


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(rows):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(records, description):
    table = pa.Table.from_pylist(records, metadata={"huggingface": description})
    pq.write_table(table, file := io.BytesIO(), compression="none")
    return file.getvalue()


CSV = (
    'id,speaker,age,text,hyp\na1,s1,20,"go on, then",go on\nb2,s1,1.5,stop it now,\nc3,s2,,play a song,play\n'
)
STM = ';; LABEL "f" "F" ""\nr A s1 0 1.5 <o,f> go { on / @ }\nr A s2 2 3 <o,m> (uh) stop\n'
CTM = ";; words\nr A 0.1 0.2 go 0.9\nr A 2.1 0.2 stop 0.5\n"
NEMO = [
    {"audio_filepath": "a.wav", "offset": n, "duration": 1.5, "text": "go on", "pred_text": "go", "age": n}
    for n in range(3)
]
CHUNKS = [record | {"parent_id": "p", "chunk_index": n, "time": 0.1} for n, record in enumerate(NEMO)]
CUTS = [
    {
        "id": f"c{n}",
        "start": 1,
        "type": "MonoCut",
        "supervisions": [
            {"id": f"{n}", "recording_id": "r", "start": 0, "duration": 1, "channel": 0, "text": "go on"}
            | {"speaker": "s", "custom": {"hyp": "go"}}
        ],
        "recording": {"sources": [{"type": "file", "channels": [0], "source": "a.wav"}], "transforms": []},
    }
    for n in range(2)
]
LABELS = [{"id": n, "label": "on", "prediction": ["on", "off"], "meta": {"age": n}} for n in range(3)]
FEATURES = {"info": {"features": {"age": {"_type": "ClassLabel", "names": ["young", "old"]}}}}
KALDI = {
    "set/text": "a1 go on\nb2 stop\n",
    "set/segments": "a1 r 0 1.5\nb2 r 2 -1\n",
    "set/wav.scp": "r a.wav\n",
    "set/utt2spk": "a1 s1\nb2 s2\n",
    "set/spk2gender": "s1 f\ns2 m\n",
    "set/reco2file_and_channel": "r r A\n",
    "sys.ctm": CTM,
}
FILES = {
    "csv": {"t.csv": CSV},
    "tsv": {"t.tsv": 'id\ttext\thyp\na1\t"go on\tgo\nb2\tstop "it"\tstop\n'},
    "no suffix": {"ref": "a1 go on\nb2 stop it\n", "hyp": "id;hyp\na1;go\nb2;stop\n"},
    "json lines": {"t.json": lines(NEMO)},
    "json array": {"t.json": json.dumps(NEMO, indent=1)},
    "kaldi": KALDI,
    "stm and ctm": {"ref.stm": STM, "sys.ctm": CTM},
    "trn": {"ref.trn": "go { on / in } (s-1)\n(uh) stop (s-2)\n", "hyp.trn": "go (s-1)\n(s-2)\n"},
    "librispeech": {
        "set/1/2/1-2.trans.txt": "1-2-0 GO ON\n1-2-1 STOP\n",
        "set/SPEAKERS.TXT": "; ID\n1 | F | test | 8 | A\n",
        "out/1-2-0.json": '{"text": "go", "language": "en"}',
        "out/1-2-1.json": '{"segments": [{"text": "stop"}]}',
    },
    "timed": {
        "ref.csv": "id,text\na,go on\nb,stop it\nc,play a song\n",
        "out/a.vtt": "WEBVTT\n\nc1\n00:01.000 --> 00:02.000\n<v s>go on\n",
        "out/b.srt": "1\n00:00:01,000 --> 00:00:02,000\nstop it\n",
        "out/c.nlp": "token|speaker|ts|endTs|tags\nplay|1|0|1|['0:X']\n",
    },
    "workbook": {"t.xlsx": workbook([["id", "text", "hyp"], [1, "go on", "go"]])},
    "parquet": {"t.parquet": parquet(NEMO, json.dumps(FEATURES))},
}
STUDY = """\
utterances: {path: t.csv, id: id, speaker: speaker, reference: text, duration: age}
metadata: [{path: t.csv, id: id}]
models:
  a: &first {hypothesis: hyp}
  b: {<<: *first, path: "t.csv"}
metrics: [wer, {mean: age, higher_is_better: false}]
attributes: [age, speaking_rate]
bins: {age: [1, 2], speaking_rate: 2}
min_support: 0.5
max_length: 2
"""


class OutsideError(InputError):
    pass


def check_inside(folder, paths):
    """Judged by their text alone, so that the check itself follows nothing."""
    for path in paths:
        text = str(path).removeprefix(f"{folder}{os.sep}").replace("\\", "/")
        if text.startswith("/") or text[1:2] == ":" or ".." in text:
            raise OutsideError(path)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Readers look for audio in the current folder, and up to two folders above a file."""
    folder = tmp_path / "recipe" / "data"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    absolute = Source._absolute

    def confined(source, paths):
        """Every audio path in a file passes through here before it is used."""
        check_inside(folder, paths.drop_null().to_pylist())
        return absolute(source, paths)

    monkeypatch.setattr(Source, "_absolute", confined)
    return folder


def ingest_inside(folder, study):
    parts = (study.utterances, *study.metadata, *study.models.values())
    check_inside(folder, [part.path for part in parts if part.path])
    if any(model.hub for model in study.models.values()):
        raise OutsideError("a model to download")
    return Raw(study)


def use(folder, files):
    """Read every cell of the files, then take them through `init` to the raw tables."""
    study = saved(folder, "", files)
    paths = sorted({folder / name.partition("/")[0] for name in files})
    for path in paths:
        with suppress(InputError):
            source = read_source(path, wanted=["id", "text", "hyp", "age", "meta.age"])
            source.place(source.table.num_rows - 1)
            for column in source.table.column_names:
                for read in (source.categories, source.numbers, source.flags, source.is_absent, source.audio):
                    with suppress(InputError):
                        read(column)
    with suppress(InputError):
        proposal = propose(paths)
        study.write_text(study_text(proposal, folder), encoding="utf-8")
        return ingest_inside(folder, load_study(study)) if proposal.models else None


@pytest.mark.parametrize("way", ["{above}/", "../", "sub/../../", "..\\"])
def test_a_path_that_leaves_the_folder_is_not_followed(folder, way):
    way = way.format(above=folder.parent)
    with pytest.raises(OutsideError):
        read_source(saved(folder, "", KALDI | {"set/wav.scp": f"r {way}a.wav\n"}).with_name("set"))
    with pytest.raises(OutsideError):
        ingest_inside(folder, load_study(saved(folder, STUDY.replace("t.csv", way, 1), {"t.csv": CSV})))


@pytest.mark.parametrize("kind", FILES)
def test_the_undamaged_files_make_a_study(folder, kind):
    assert use(folder, FILES[kind]).word_errors


@pytest.mark.parametrize("kind", FILES)
@fuzz
@given(which=st.integers(0, 99), edits=EDITS)
def test_damaged_files(folder, kind, which, edits):
    name = list(FILES[kind])[which % len(FILES[kind])]
    use(folder, FILES[kind] | {name: edited(FILES[kind][name], edits)})


@pytest.mark.parametrize("records", [NEMO, CHUNKS, CUTS, LABELS], ids=["nemo", "chunks", "lhotse", "labels"])
@fuzz
@given(swaps=SWAPS, write=st.sampled_from([lines, json.dumps]))
@example(swaps=[(2, {"\ud800": 1})], write=json.dumps)
@example(swaps=[(6, ["a list as an id"])], write=lines)
def test_json_values_of_any_type(folder, records, swaps, write):
    use(folder, {"cuts.json": write(swapped(records, swaps))})


@pytest.mark.parametrize("name", [name for name in test_timed.FILES if name.endswith(".json")])
@fuzz
@given(swaps=SWAPS)
def test_a_recognisers_json_with_values_of_any_type(folder, name, swaps):
    saved(folder, "", {"a.json": json.dumps(swapped(test_timed.FILES[name][0], swaps))})
    with suppress(InputError):
        read_source(folder / "a.json")


@fuzz
@given(swaps=SWAPS)
@example(swaps=[(1, -1)])
@example(swaps=[(4, -1)])
@example(swaps=[(5, [])])
def test_a_parquet_description_of_any_shape(folder, swaps):
    use(folder, {"t.parquet": parquet(NEMO, json.dumps(swapped(FEATURES, swaps)))})


@settings(fuzz, max_examples=5 * fuzz.max_examples)
@given(edits=EDITS)
def test_a_damaged_study_file(folder, edits):
    with suppress(InputError):
        ingest_inside(folder, load_study(saved(folder, edited(STUDY, edits), {"t.csv": CSV})))


WORDS = st.lists(
    st.sampled_from(["a", "NA", "null", '"', ";;", "(b)", "é", "1,5", "#", "{", "|"]), max_size=4
)
WRITERS = {
    "t.jsonl": lambda rows: lines({"id": id, "text": text} for id, text in rows),
    "t.json": lambda rows: json.dumps(dict(rows)),
    "text": lambda rows: "".join(f"{id} {text}\r\n" for id, text in rows),
    "t.trn": lambda rows: "".join(f"x {text} ({id})\n" for id, text in rows),
    "t.stm": lambda rows: "".join(f"{id} A s 0 1 <o> {text}\n" for id, text in rows),
}


@pytest.mark.parametrize("name", WRITERS)
@fuzz
@given(texts=st.lists(WORDS.map(" ".join), min_size=1, max_size=4))
def test_what_was_written_is_read_back(folder, name, texts):
    saved(folder, "", {name: WRITERS[name]([(f"u{row}", text) for row, text in enumerate(texts)])})
    found = read_source(folder / name).text("text").fill_null("").to_pylist()
    assert [text.removeprefix("x").strip() for text in found] == texts


SOUND = signals.tone(1) + signals.noise(1)
AUDIO = {
    kind: signals.encoded(SOUND, format=kind.partition(" ")[0], subtype=kind.partition(" ")[2] or None)
    for kind in ("WAV", "WAV FLOAT", "FLAC", "MP3", "OGG OPUS", "NIST")
}


@pytest.mark.parametrize("kind", AUDIO)
@fuzz
@given(edits=EDITS, in_header=st.booleans(), start=st.sampled_from([None, 0.5]))
def test_damaged_audio_gives_finite_figures_or_a_reason(kind, edits, in_header, start):
    data = edited(AUDIO[kind], [(place % 64 if in_header else place, *rest) for place, *rest in edits])
    [parts] = features.compute_batch([(Clip(data=data, start=start), list(features.PART_VERSIONS))])
    for part in parts.values():
        figures = (np.frombuffer(v, "<f2") if isinstance(v, bytes) else v or 0 for v in part.values())
        assert "error" in part or all(np.isfinite(each).all() for each in figures)


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "MP3", "NIST"])
@fuzz
@given(kept=st.floats(0, 0.9))
def test_audio_cut_anywhere_is_never_taken_for_a_shorter_clip(kind, kept):
    with pytest.raises(AudioError):
        load(Clip(data=AUDIO[kind][: int(kept * len(AUDIO[kind]))]))

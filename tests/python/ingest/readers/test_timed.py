"""Timed formats: each gives the same words, times and speakers, and works as a model's output."""

import json
import random

import pysubs2
import pytest
from praatio import textgrid

from layouts import write
from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source
from misheard_ingest.readers.timed.tables import pieces_of

WORDS = [("Good", 0.0, 0.5, 1), ("day.", 0.5, 1.0, 1), ("Thanks", 61.5, 62.0, 2)]


def clock(seconds, mark):
    return f"00:{seconds // 60:02.0f}:{seconds % 60:06.3f}".replace(".", mark)


def aws():
    items = [
        {"type": "pronunciation", "start_time": str(a), "end_time": str(b)}
        | {"alternatives": [{"content": word.rstrip("."), "confidence": "0.9"}]}
        for word, a, b, _ in WORDS
    ]
    items.insert(2, {"type": "punctuation", "alternatives": [{"content": "."}]})
    turns = [{"speaker_label": str(who), "items": [{"start_time": str(a)}]} for _, a, _, who in WORDS]
    return [{"results": {"transcripts": [], "items": items, "speaker_labels": {"segments": turns}}}]


def google_1():
    words = [{"word": word, "startTime": f"{a}s", "endTime": f"{b}s"} for word, a, b, _ in WORDS]
    tagged = [word | {"speakerTag": row[3]} for word, row in zip(words, WORDS, strict=True)]
    best = [{"transcript": "Good day.", "words": words[:2]}, {"transcript": " Thanks", "words": words[2:]}]
    return [
        {"done": True, "response": {"results": [{"alternatives": [b]} for b in (*best, {"words": tagged})]}}
    ]


def google_2():
    best = [
        {
            "transcript": word,
            "words": [
                {"word": word, "end_offset": f"{b}s", "speaker_label": str(who)}
                | ({"start_offset": f"{a}s"} if a else {})
            ],
        }
        for word, a, b, who in WORDS
    ]
    return [{"results": [{"alternatives": [each]} for each in best] + [{"result_end_offset": "70s"}]}]


def each(record):
    return [record(*word) for word in WORDS]


def lines(template, *header):
    return [*header, *(template.format(*word) for word in WORDS)]


FILES = {
    "aws.json": aws(),
    "google 1.json": google_1(),
    "google 2.json": google_2(),
    "azure batch.json": [
        {
            "recognizedPhrases": each(
                lambda w, a, b, s: {
                    "offset": "PT0S",
                    "offsetInTicks": a * 1e7,
                    "durationInTicks": (b - a) * 1e7,
                    "speaker": s,
                    "nBest": [{"lexical": "x", "display": w}],
                }
            )[::-1]
        }
    ],
    "azure fast.json": [
        {
            "combinedPhrases": [],
            "phrases": each(
                lambda w, a, b, s: {
                    "offsetMilliseconds": a * 1e3,
                    "durationMilliseconds": 500,
                    "speaker": s,
                    "text": w,
                }
            ),
        }
    ],
    "deepgram.json": [
        {
            "results": {
                "channels": [
                    {
                        "alternatives": [
                            {
                                "words": each(
                                    lambda w, a, b, s: {
                                        "word": "x",
                                        "punctuated_word": w,
                                        "start": a,
                                        "end": b,
                                        "speaker": s,
                                    }
                                )
                            }
                        ]
                    }
                ]
            }
        }
    ],
    "assembly.json": [
        {
            "id": "x",
            "status": "completed",
            "words": each(lambda w, a, b, s: {"text": w, "start": a * 1e3, "end": b * 1e3, "speaker": s}),
        }
    ],
    "whisperx.json": [
        {
            "segments": [
                {
                    "text": "Good day. Thanks",
                    "words": each(lambda w, a, b, s: {"word": w, "start": a, "end": b, "speaker": s}),
                }
            ]
        }
    ],
    "faster.json": [
        each(lambda w, a, b, s: {"id": 7, "seek": 0, "text": f" {w}", "start": a, "end": b, "speaker": s})
    ],
    "faster.jsonl": each(lambda w, a, b, s: {"text": w, "start": a, "end": b, "speaker": s}),
    "a.tsv": [
        "start\tend\tspeaker\ttext",
        *each(lambda w, a, b, s: f"{a * 1e3:.0f}\t{b * 1e3:.0f}\t{s}\t{w}"),
    ],
    "a.nlp": lines("{0}|{3}|{1}|{2}||LC|[]", "token|speaker|ts|endTs|punctuation|case|tags"),
    "a.vtt.gz": [
        "WEBVTT",
        "",
        *each(
            lambda w, a, b, s: (
                f"NOTE not\nspeech\n\ncue-{s}\n{clock(a, '.')} --> {clock(b, '.')} line:0\n"
                f"<v {s}><i>{w}</i></v>\n"
            )
        ),
    ],
}


def rows(pieces):
    return [(row["text"], row["start"], row["end"], int(row["speaker"])) for row in pieces.table.to_pylist()]


@pytest.fixture
def clips(tmp_path):
    return read_source(write(tmp_path / "ref.csv", ["id,text", "one,good day", "two,thanks"]))


@pytest.mark.parametrize("name", FILES)
def test_files_folders_and_patterns_of_each_format(tmp_path, clips, name):
    ending = name.partition(".")[2]
    for clip in ("one", "two"):
        write(tmp_path / f"out/{clip}.{ending}", FILES[name])
    for path, ids in {"out": ["one", "two"], "out/*": ["one", "two"], f"out/two.{ending}": ["two"]}.items():
        source = read_source(tmp_path / path, segments=clips)
        assert source.text(source.roles["id"]).to_pylist() == ids
        assert source.text(source.roles["hypothesis"]).to_pylist() == ["Good day. Thanks"] * len(ids)
        assert rows(pieces_of(source)) == WORDS * len(ids)
        assert pieces_of(source).text("recording").to_pylist() == [id for id in ids for _ in WORDS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", lines("one;{1};{2};{0};{3}", "File;Beg;End;Word;Speaker")),
        (
            "t.json",
            [
                each(
                    lambda w, a, b, s: {
                        "session_id": "one",
                        "words": w,
                        "start_time": clock(a, "."),
                        "end_time": b,
                        "speaker": s,
                    }
                )[::-1]
            ],
        ),
    ],
)
def test_a_table_of_timed_words_is_joined_only_as_a_models_output(tmp_path, clips, name, content):
    path = write(tmp_path / name, content)
    assert (
        len(read_source(path).table)
        == len(read_source(path, wanted=["row_number"], segments=clips).table)
        == 3
    )
    output = read_source(path, wanted=["id"], segments=clips)
    assert [output.text(output.roles[role])[0].as_py() for role in ("id", "hypothesis")] == [
        "one",
        "Good day. Thanks",
    ]
    assert rows(pieces_of(output)) == rows(pieces_of(read_source(path))) == WORDS


def test_untimed_words_stay_in_place_and_columns_can_be_named(tmp_path):
    table = ["call,at,said", "a,5,c", "b,,x", "a,1,a", "a,,b", "b,2,y"]
    pieces = pieces_of(
        read_source(write(tmp_path / "t.csv", table)), recording="call", text="said", start="at"
    )
    assert "".join(pieces.text("text").to_pylist()) == "abcxy"
    assert pieces.place(0).endswith("line 4")


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_what_a_subtitle_library_wrote_is_read_back(tmp_path, format):
    choose, cues = random.Random(0), pysubs2.SSAFile()
    for n in range(60):
        text = r"\N".join(choose.choices(["42", "so it goes", "é, à", "7 up"], k=choose.randint(1, 2)))
        cues.append(pysubs2.SSAEvent(start=n * 70_001, end=n * 70_001 + 900, text=text))
    cues.save(str(tmp_path / f"a.{format}"))
    assert read_source(tmp_path / f"a.{format}").pieces.table.to_pylist() == [
        {
            "recording": "a",
            "text": cue.plaintext.replace("\n", " "),
            "start": cue.start / 1000,
            "end": cue.end / 1000,
        }
        for cue in cues
    ]


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["[SPEAKER_00]: fish &amp; <unk>", "{\\an8}chips"], "fish & <unk> chips"),
        (["Ana Li: go", "Bo: on", "Ana Li: now"], "go on now"),
        (["Listen: go", "on"], "Listen: go on"),
        (
            [" \ngo<00:00:01.100><c> on</c><00:00:01.200><c> up</c>", "go on up\n ", "go on up\nnow"],
            "go on up now",
        ),
        ([" ger", "anium", " pot"], "geranium pot"),
        ([], None),
    ],
)
def test_only_a_cues_speech_is_kept(tmp_path, cues, text):
    path = write(tmp_path / "a.vtt", ["WEBVTT\n", *(f"00:01.000 --> 00:02.000\n{cue}\n" for cue in cues)])
    assert read_source(path).text("text").to_pylist() == [text]


@pytest.mark.parametrize("names", [("1", "2", "notes"), ("1 - words", "2 - words", "1 - phones")])
@pytest.mark.parametrize(("form", "encoding"), [("long_textgrid", "utf-16"), ("short_textgrid", "utf-8")])
def test_a_textgrids_speakers_are_merged_in_time(tmp_path, names, form, encoding):
    grid, path = textgrid.Textgrid(), tmp_path / "a.TextGrid"
    for who in (2, 1, 3):
        entries = [(a, b, word) for word, a, b, own in WORDS if own == who] or [(0, 1, "g")]
        grid.addTier(textgrid.IntervalTier(names[who - 1], entries, 0, 70))
    grid.save(str(path), form, includeBlankSpaces=True)
    path.write_text(path.read_text(), encoding=encoding)
    assert rows(read_source(path).pieces) == WORDS


def test_rev_entities_get_their_classes_and_a_percent_sign_stays(tmp_path):
    header = "token|speaker|ts|endTs|punctuation|case|tags|wer_tags"
    path = write(
        tmp_path / "nlp/a.nlp", [header, "up|0||||LC|[]|[]", "5|0|||%.|CA|['1:CARDINAL']|['1', '2']"]
    )
    assert "Found no" in read_source(path).notes[0]
    write(
        tmp_path / "wer_tags/a.wer_tag.json",
        [{"1": {"entity_type": "CARDINAL"}, "2": {"entity_type": "PERCENT"}}],
    )
    source = read_source(path)
    assert source.text("text").to_pylist() == ["up 5%."]
    assert source.pieces.column("entities").to_pylist() == [[], ["CARDINAL", "PERCENT"]]


def test_whisper_cpps_tokens_make_whole_words_and_characters(tmp_path):
    tokens = [b"", b" caf", b"\xc3", b"\xa9", b",", b" isn", b"'t it"]
    segments = b",".join(b'{"text": "%s", "tokens": [{"text": "\xe4"}]}' % token for token in tokens)
    (tmp_path / "a.wav.json").write_bytes(b'{"transcription": [%s]}' % segments)
    assert read_source(tmp_path).text("text").to_pylist() == ["café, isn't it"]
    cut = b'{"text": "caf\xc3", "tokens": [{"text": "[_BEG_]"}, {"text": "caf\xc3\xa9"}]}'
    (tmp_path / "a.wav.json").write_bytes(b'{"transcription": [%s]}' % cut)
    assert read_source(tmp_path).text("text").to_pylist() == ["café"]


def test_timestamped_lines_are_one_clips_transcript(tmp_path):
    for clip in "ab":
        write(tmp_path / f"{clip}.txt", [f"[00:0{n}.000 --> 00:09.000] go" for n in range(3)])
    assert read_source(tmp_path).text("id").to_pylist() == ["a", "b"]


def test_silence_is_an_empty_transcript_but_a_failed_job_is_none(tmp_path):
    documents = {
        "a": {"totalBilledTime": "1s"},
        "b": {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 0, "Duration": 0},
        "c": {"RecognitionStatus": "Success", "DisplayText": "Go.", "Offset": 0, "Duration": 10},
        "d": {"id": "x", "status": "error", "audio_url": "x", "text": None},
    }
    for clip, document in documents.items():
        write(tmp_path / f"{clip}.json", [document])
    source = read_source(tmp_path)
    assert source.table["text"].to_pylist() == ["", "", "Go."]
    assert "'d.json'" in source.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", ["1", "00:00:01,000 -> 00:00:02,000", "go"], "line 2: a cue's times"),
        ("a.srt", ["just words"], "holds no subtitles"),
        ("a.nlp", ["token|ts", "go|1", "on"], "line 3: a line must have"),
        ("a.TextGrid", ["just words"], "not a whole TextGrid"),
        ("a.json", [json.dumps(aws()[0]).replace("content", "other")], "as its recogniser writes it"),
    ],
)
def test_a_broken_transcript_is_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_source(write(tmp_path / name, content))


def test_earnings_calls_and_poetry_readings(real_data):
    calls = read_source(real_data / "earnings21/transcripts/nlp_references")
    files = list((real_data / "earnings21/transcripts/nlp_references").iterdir())
    assert len(calls.pieces.table) == sum(len(file.read_text().splitlines()) - 1 for file in files)
    assert ["PERSON"] in calls.pieces.column("entities").to_pylist()
    output = read_source(real_data / "pennsound/aws.tsv.gz", segments=calls)
    assert (len(calls.table), len(output.table)) == (11, 25)


def test_a_folder_may_mix_formats_and_each_recording_is_read_once(tmp_path):
    for name in ("a.srt", "a.vtt", "b.srt", "c.vtt"):
        write(tmp_path / name, ["00:00:01.000 --> 00:00:02.000", name])
    assert read_source(tmp_path).text("text").to_pylist() == ["a.vtt", "b.srt", "c.vtt"]
    with pytest.raises(InputError, match="are one recording's"):
        read_source(tmp_path / "*")


def test_a_repeated_row_is_not_joined_as_a_second_segment(tmp_path, clips):
    path = write(tmp_path / "t.csv", ["file,start,text", "one,0,go", "one,0,go", "two,0,stop"])
    assert len(read_source(path, segments=clips).table) == 3


def test_a_ctm_keeps_its_words(tmp_path):
    pieces = read_source(write(tmp_path / "h.ctm", ["r A 2 0.5 late", "r B 1 0.25 early"])).pieces
    assert [(row["text"], row["end"], row["channel"]) for row in pieces.table.to_pylist()] == [
        ("early", 1.25, 1),
        ("late", 2.5, 0),
    ]

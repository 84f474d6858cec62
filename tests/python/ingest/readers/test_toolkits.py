"""What toolkits and corpora really write: channels, commands, bare lines and renamed columns."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from layouts import write
from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source
from misheard_ingest.readers.commands import audio_of


def role(source, name):
    return source.column(source.roles[name]).to_pylist()


def heard(source):
    return dict(zip(role(source, "id"), role(source, "hypothesis"), strict=True))


@pytest.mark.parametrize(
    ("command", "audio"),
    [
        ("/kaldi/tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 a.sph |", ("a.sph", 1)),
        ("sph2pipe -f wav -p -c 1 a.sph | sox -t wav - -r 16000 -t wav - |", ("a.sph", 0)),
        ("sox 'my call.wav' -t wav -r 16k -b 16 - remix 2 |", ("my call.wav", 1)),
        ("sox -c 1 a.wav -t wavpcm -e signed-integer - rate -v 8000 |", ("a.wav", None)),
        ("sox a.wav -t wav - remix 1,2 |", ("a.wav", None)),
        ("flac -c -d -s a.flac |", ("a.flac", None)),
        ("ffmpeg -i a.mp3 -f wav -ar 16000 -ab 16 -ac 1 - |", ("a.mp3", None)),
        ("ffmpeg -v 8 -i a.m4a -map_channel 0.0.1 -f wav pipe:1 |", ("a.m4a", 1)),
        ('ffmpeg -i a.wav -af "pan=mono|c0=FL" -f wav - 2>/dev/null |', ("a.wav", 0)),
        ("sox a.wav -t wav - speed 0.9 |", (None, None)),
        ("sox -m a.wav b.wav -t wav - |", (None, None)),
        ("ffmpeg -ss 3 -i a.wav -f wav - |", (None, None)),
        ("sph2pipe -t 1:2 a.sph |", (None, None)),
        ("cat a.wav | wav-reverberate --snr=5 - - |", (None, None)),
        ("cat $(ls) |", (None, None)),
    ],
)
def test_a_command_is_read_for_its_file_and_channel(command, audio):
    assert audio_of(command) == audio


SIDES = {"segments": ["x call-A 0 2", "y call-B 0 2"]}
COMMANDS = {"wav.scp": [f"call-{side} sph2pipe -c {n} call.sph |" for side, n in ("A1", "B2")]}
NAMED = {"reco2file_and_channel": ["call-A call A", "call-B call B"]}


@pytest.mark.parametrize(
    ("files", "channels", "names"),
    [
        ({"segments": ["x call 0 2 0", "y call 0 2 1"]}, [0, 1], ["call A", "call B"]),
        ({"segments": ["x call 0 2 0", "y call 0 2 1"]}, [0, 1], ["call 0", "call 1"]),
        (SIDES | COMMANDS, [0, 1], ["call 1", "call 2"]),
        (SIDES | COMMANDS | NAMED, [0, 1], ["call-A 1", "call-B 1"]),
        (SIDES | NAMED | {"wav.scp": ["call-A c.wav", "call-B c.wav"]}, [0, 1], ["call A", "call B"]),
        (SIDES | NAMED | {"wav.scp": ["call-A a.wav", "call-B b.wav"]}, None, ["call A", "call B"]),
        ({"wav.scp": [f"{id} sox c.wav - remix {n} |" for id, n in ("x1", "y2")]}, [0, 1], ["c A", "c B"]),
    ],
)
def test_each_side_of_a_kaldi_call_has_its_own_channel_and_words(tmp_path, files, channels, names):
    for name, lines in (files | {"text": ["x hello", "y yes"]}).items():
        write(tmp_path / "data" / name, lines)
    source = read_source(tmp_path / "data")
    assert (role(source, "channel") if "channel" in source.roles else None) == channels
    ctm = write(tmp_path / "h.ctm", [f"{names[0]} 0.5 0.2 hello", f"{names[1]} 0.4 0.2 yes"])
    output = read_source(ctm, segments=source)
    assert (heard(output), output.notes) == ({"x": "hello", "y": "yes"}, ())


def test_a_lhotse_channel_is_its_place_in_its_own_file(tmp_path):
    files = [([0], "close.wav"), ([1, 2], "far.wav")]
    sources = [{"type": "file", "channels": held, "source": name} for held, name in files]
    write(tmp_path / "recordings.jsonl", [{"id": "r", "sources": sources}])
    spoken = {"recording_id": "r", "start": 0, "duration": 2, "text": "hi", "language": "de"}
    sides = {"a": 0, "c": 2, "both": [1, 2]}
    path = write(
        tmp_path / "supervisions.jsonl", (spoken | {"id": k, "channel": v} for k, v in sides.items())
    )
    source = read_source(path)
    assert role(source, "channel") == [None, 1, None]
    assert (role(source, "recording"), role(source, "language")) == (["r"] * 3, ["de"] * 3)
    output = read_source(write(tmp_path / "h.ctm", ["r C 0 1 far", "r A 0 1 close"]), segments=source)
    assert heard(output) == {"a": "close", "c": "far", "both": ""}


def test_an_stm_gives_channels_only_where_a_recording_has_sides(tmp_path):
    source = read_source(write(tmp_path / "r.stm", ["call A s 0 1 a", "call B t 0 1 b", "talk 1 u 0 1 c"]))
    assert role(source, "channel") == [0, 1, None]


@pytest.mark.parametrize("mark", ["IGNORETIMESEGMENTINSCORING", "ignore_time_segment_in_scoring"])
def test_time_not_scored_is_left_out_in_any_layout(tmp_path, mark):
    write(tmp_path / "data/text", ["u1 good", f"u2 {mark}"])
    write(tmp_path / "data/segments", ["u1 f 0 2", "u2 f 2 4"])
    ctm = write(tmp_path / "h.ctm", ["f A 1 0.2 good", "f A 3 0.2 advert"])
    for path in (tmp_path / "data", write(tmp_path / "r.stm", ["f A s 0 2 good", f"f A s 2 4 {mark}"])):
        source = read_source(path)
        assert role(source, "reference") == role(read_source(ctm, segments=source), "hypothesis") == ["good"]


def test_a_ctms_alternatives_become_markup(tmp_path):
    words = [
        "0 1 we",
        "* * <ALT_BEGIN>",
        "1 1 can",
        "2 1 not",
        "* * <ALT>",
        "1 2 can't",
        "* * <ALT>",
        "* * @",
    ]
    lines = [f"u1 A {word}" for word in (*words, "* * <ALT_END>", "3 1 go")]
    source = read_source(write(tmp_path / "h.ctm", lines))
    assert role(source, "hypothesis") == ["we { can not / can't / @ } go"]
    assert source.has_alternatives
    with pytest.raises(InputError, match=r"line 8: .* do not pair up"):
        read_source(write(tmp_path / "h.ctm", lines[:8]))


@pytest.mark.parametrize(
    ("lines", "ids"),
    [
        (["u1 4 7 2 9", "u2 1 1 5 3"], ["u1", "u2"]),
        (["1 4 7 2", "2 1 1 5"], ["1", "2"]),
        (["a how so", "b fine"], ["a", "b"]),
        (["uttB go (laughs)", "uttA stop (laughs)"], ["uttB", "uttA"]),
        (["4 7 2 9", "1 1 5 3", "8 0 6 2"], [1, 2, 3]),
        (["shut the gate", "", "who is there"], [1, 2, 3]),
        (["Well, shut it.", "No, thank you."], [1, 2]),
        (["turn it on", "2nd floor please", "turn it off"], [1, 2, 3]),
        (["stop", "go"], [1, 2]),
    ],
)
def test_a_lines_first_word_is_an_id_only_where_it_is_not_speech(tmp_path, lines, ids):
    source = read_source(write(tmp_path / "hyp.txt", lines))
    assert role(source, "id") == ids
    if ids[0] == 1:
        assert role(source, "hypothesis") == [line or None for line in lines]


def test_bare_lines_are_matched_by_order_only_where_that_is_safe(tmp_path):
    references = read_source(write(tmp_path / "ref.txt", ["ten green bottles", "one more", ""]))
    output = read_source(write(tmp_path / "hyp.txt", ["10 green bottles", "", ""]), segments=references)
    assert heard(output) == {1: "10 green bottles", 2: None}
    with pytest.raises(InputError, match="1 line without ids, for the 2 utterances"):
        read_source(write(tmp_path / "hyp.txt", ["one more"]), segments=references)
    keyed = read_source(write(tmp_path / "hyp.txt", ["u1 ten", "u2 one"]), segments=references)
    assert role(keyed, "id") == ["u1", "u2"]
    table = read_source(write(tmp_path / "t.csv", ["id,text", "tom,go", "ann,stop"]))
    assert (
        heard(read_source(write(tmp_path / "hyp.txt", ["tom go", "ann no"]), segments=table))["ann"] == "no"
    )
    with pytest.raises(InputError, match="give both `id: row_number`"):
        read_source(write(tmp_path / "hyp.txt", ["go on", "stop it"]), segments=table)


def test_espnets_and_icefalls_output_matches_the_data_folder(tmp_path):
    write(tmp_path / "data/text", ["7-1 it's on", "7-2 off"])
    write(tmp_path / "data/utt2spk", ["7-1 s-7", "7-2 s-7"])
    write(tmp_path / "decode/text", ["7-1 it's on", "7-2"])
    write(tmp_path / "hyp.trn", ["it's on\t(s-7-7-1)", "\t(s-7-7-2)"])
    said = {"7-1-0": ["it's", "on"], "7-2-1": []}
    write(tmp_path / "recogs.txt", (f"{id}:\t{key}={said[id]}" for id in said for key in ("ref", "hyp")))
    utterances = read_source(tmp_path / "data")
    for name in ("decode", "hyp.trn", "recogs.txt"):
        assert heard(read_source(tmp_path / name, segments=utterances)) == {"7-1": "it's on", "7-2": ""}
    with pytest.raises(InputError, match="line 2: expected `ID: hyp="):
        read_source(write(tmp_path / "recogs.txt", ["a:\tref=['x']", "a:\thyp=['x"]))


def test_speechbrain_counts_samples_at_each_rows_own_rate(tmp_path):
    rows = ["a,1.5,$root/a.wav,8000,20000,s,go", "b,1.0,b.wav,44100,88200,s,on", "c,2,c.wav,0,0,s,up"]
    write(tmp_path / "a.wav", [])
    path = write(tmp_path / "t.csv", ["ID,duration,wav,start,stop,spk_id,wrd", *rows])
    source = read_source(path, wanted=["id"])
    assert (role(source, "start"), role(source, "end")) == ([1, 1, 0], [2.5, 2, None])
    assert (role(source, "audio")[0], role(source, "reference")) == ("a.wav", ["go", "on", "up"])


def test_speechbrains_report(tmp_path):
    legend = ["%WER 50.00 [ 1 / 2, 0 ins, 1 del, 0 sub ]", "====", "ALIGNMENTS", "", "Format:"]
    entry = ["====", "u1, %WER 50.00 [ 1 / 2, 0 ins, 1 del, 0 sub ]", "GO ;  ON", "=  ;   D", "GO ; <eps>"]
    source = read_source(write(tmp_path / "wer.txt", [*legend, "<utterance-id>, WER DETAILS", *entry]))
    assert source.table.to_pylist() == [{"id": "u1", "ref": "GO ON", "hyp": "GO"}]


def test_fleurs_clips_go_by_their_file_names(tmp_path):
    write(
        tmp_path / "tsv/test.tsv",
        (f'9\t{n}.wav\t"Go," I said.\tgo i said\tg o |\t8000\tMALE' for n in (1, 2)),
    )
    write(tmp_path / "tsv/audio/test/1.wav", [])
    row = {"id": 9, "num_samples": 8000, "transcription": "go i said", "raw_transcription": "Go"}
    rows = [row | {"audio": {"bytes": b"RIFF", "path": f"test/{n}.wav"}} for n in (1, 2)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "t.parquet")
    for name in ("tsv", "t.parquet"):
        source = read_source(tmp_path / name, wanted=["id"])
        assert (role(source, "id"), role(source, "prompt")) == (["1.wav", "2.wav"], ["9", "9"])
        assert (role(source, "reference")[0], role(source, "duration")[0]) == ("go i said", 0.5)
        assert "audio" in source.roles


@pytest.mark.parametrize("column", ["accent", "accents"])
def test_releases_of_common_voice_agree(tmp_path, column):
    start = "client_id\tpath\tsentence\tgender\t"
    write(tmp_path / "v6.tsv", [f"{start}accent", "c\ta.mp3\tgo\tmale\tus"])
    write(tmp_path / "v17.tsv", [f"{start}accents", "d\tb.mp3\tgo\tmale_masculine\tUnited States English"])
    source = read_source(tmp_path / "v*.tsv", wanted=[column, "gender"])
    assert source.text("gender").to_pylist() == ["male"] * 2
    assert source.text(column).to_pylist() == ["United States English"] * 2


def test_common_voices_spontaneous_speech(tmp_path):
    rows = ["client_id\taudio_id\taudio_file\tprompt\ttranscription", "c\t1\ta.mp3\tWhy?\tbecause"]
    write(tmp_path / "ss-corpus-en.tsv", rows)
    clip = write(tmp_path / "audios/a.mp3", [])
    source = read_source(tmp_path)
    assert role(source, "reference") == ["because"]
    assert source.audio(source.roles["audio"])["path"].to_pylist() == [str(clip)]

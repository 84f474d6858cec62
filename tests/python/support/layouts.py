"""One small test set and one model's transcripts, written out in each layout."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq

# id, speaker, gender, reference, hypothesis
ROWS = [
    ("19-5-0", "19", "f", "turn the lights on", "turn the light on"),
    ("19-5-1", "19", "f", "play some music", ""),
    ("26-7-0", "26", "m", "open the kitchen door", "open the kitchen door"),
    ("26-7-1", "26", "m", "bring me my shoes", "bring me my shoes please"),
]
ERRORS, WORDS = 5, 15


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def kaldi_hypotheses(root):
    return write(root / "exp/tdnn/hyp.txt", (f"{id} {said}" for id, *_, said in ROWS))


def whisper_folder(root, suffix):
    for id, *_, said in ROWS:
        write(
            root / f"whisper/{id}{suffix}",
            [said if suffix == ".txt" else {"text": f" {said}", "segments": []}],
        )
    return root / "whisper"


def kaldi(root):
    folder = root / "data/test"
    write(folder / "text", (f"{id} {text}" for id, _, _, text, _ in ROWS))
    write(folder / "utt2spk", (f"{id} {speaker}" for id, speaker, *_ in ROWS))
    write(folder / "spk2gender", ["19 f", "26 m"])
    write(folder / "segments", (f"{id} r{speaker} {id[-1]} {id[-1]}.9" for id, speaker, *_ in ROWS))
    return [kaldi_hypotheses(root), folder]


def librispeech(root):
    for speaker, chapter in (("19", "5"), ("26", "7")):
        lines = (f"{id} {text.upper()}" for id, own, _, text, _ in ROWS if own == speaker)
        write(root / f"LibriSpeech/test-clean/{speaker}/{chapter}/{speaker}-{chapter}.trans.txt", lines)
    speakers = [
        "; ID |SEX| SUBSET |MINUTES| NAME",
        "19 | F | test-clean | 8.0 | A",
        "26 | M | test-clean | 8.1 | |B|C",
    ]
    write(root / "LibriSpeech/SPEAKERS.TXT", speakers)
    return [root / "LibriSpeech/test-clean", whisper_folder(root, ".json")]


def common_voice(root):
    header = "client_id\tpath\tsentence\tgender"
    rows = [f'{speaker}\t{id}.mp3\t"{text}\t{gender}' for id, speaker, gender, text, _ in ROWS]
    write(root / "en/test.tsv", [header, *rows])
    write(root / "en/train.tsv", [header, "9\tx.mp3\tsomething else\tf"])
    return [root / "en", whisper_folder(root, ".txt")]


def nemo(root):
    records = (
        {"audio_filepath": f"{speaker}.wav", "offset": int(id[-1]), "duration": 0.9, "text": text}
        | {"pred_text": said, "speaker": int(speaker), "gender": gender}
        for id, speaker, gender, text, said in ROWS
    )
    return [write(root / "conformer.json", records)]


def trn(root):
    hypotheses = write(root / "hyp.trn", (f"{said} ({id})" for id, *_, said in ROWS))
    references = write(root / "ref.trn", (f"{text} ({id})" for id, _, _, text, _ in ROWS))
    return [hypotheses, references, write(root / "people.csv", ["speaker,gender", "19,f", "26,m"])]


def stm(root):
    labels = [';; CATEGORY "1" "gender" ""', ';; LABEL "f" "Female" ""', ';; LABEL "m" "Male" ""']
    segments = (
        f"r{who} A {who} {id[-1]} {id[-1]}.9 <o,{gender}> {text}" for id, who, gender, text, _ in ROWS
    )
    words = (
        f"r{speaker} 1 {id[-1]}.{position} 0.1 {word}"
        for id, speaker, *_, said in ROWS
        for position, word in enumerate(said.split())
    )
    return [write(root / "sys.ctm", words), write(root / "eval.stm", [*labels, *segments])]


def lhotse(root):
    cuts = (
        {"id": f"cut-{id}", "start": 2, "duration": 1, "type": "MonoCut"}
        | {
            "supervisions": [
                {"id": id, "start": 0, "duration": 1, "text": text, "speaker": who, "gender": gender}
            ]
        }
        for id, who, gender, text, _ in ROWS
    )
    return [write(root / "cuts_test.jsonl.gz", cuts), kaldi_hypotheses(root)]


def audiofolder(root):
    rows = (f"{id}.wav,{text},{speaker},{gender}" for id, speaker, gender, text, _ in ROWS)
    write(root / "set/metadata.csv", ["file_name,transcription,speaker_id,gender", *rows])
    return [root / "set", whisper_folder(root, ".json")]


def hub_parquet(root):
    features = {"gender": {"names": ["f", "m"], "_type": "ClassLabel"}}
    (root / "set/data").mkdir(parents=True)
    for shard, rows in enumerate((ROWS[:2], ROWS[2:])):
        records = [
            {
                "audio": {"bytes": None, "path": f"{id}.wav"},
                "text": text,
                "speaker_id": int(who),
                "gender": shard,
            }
            for id, who, _, text, _ in rows
        ]
        table = pa.Table.from_pylist(
            records, metadata={"huggingface": json.dumps({"info": {"features": features}})}
        )
        pq.write_table(table, root / f"set/data/test-0000{shard}-of-00002.parquet")
    return [root / "set", kaldi_hypotheses(root)]


LAYOUTS = [kaldi, librispeech, common_voice, nemo, trn, stm, lhotse, audiofolder, hub_parquet]

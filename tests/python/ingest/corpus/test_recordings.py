"""Whole recordings: one alignment each, shared out to the reference's turns."""

import random
from itertools import groupby

import jiwer
import pytest
from meeteval.wer import cp_word_error_rate

from raw_studies import as_csv, ingested, refusal

STUDY = """
utterances: {path: turns.csv, recording: call, speaker: who, reference: text}
models: {m: {path: out.csv, recording: call, hypothesis: text}}
"""
TIMED = STUDY.replace("reference: text", "reference: text, start: start, end: end")
IN_ORDER = "from raw.utterances join raw.transcripts using (utterance_index) order by utterance_index"
ERRORS = "substitutions + deletions + insertions"
VOCABULARY = "red green blue cold warm river stone cloud".split()  # noqa: SIM905


def call(turns, *heard, header=("who", "text"), heard_header=("text",)):
    heard = [(each,) if isinstance(each, str) else each for each in heard]
    return {
        "turns.csv": as_csv(
            ("id", "call", *header), *((f"t{n}", "c", *turn) for n, turn in enumerate(turns))
        ),
        "out.csv": as_csv(("call", *heard_header), *(("c", *each) for each in heard)),
    }


def per_turn(raw):
    return raw.rows(f"select hypothesis, {ERRORS} {IN_ORDER}")


def attribute(raw, name):
    [number] = raw.column(f"select attribute_id from raw.attributes where attribute = '{name}'")
    return raw.column(f"select attribute_{number} from raw.utterance_attributes order by utterance_index")


def generated_calls(seed, n_calls=40):
    """Turns, and a poor system's words with speakers that it often mistakes."""
    chance, turns, words = random.Random(seed), [], []
    for name in map("c{}".format, range(n_calls)):
        words.append((name, "x", "red"))
        for _ in range(chance.randint(1, 8)):
            who, said = chance.choice("ABC"), chance.choices(VOCABULARY, k=chance.choice([1, 1, 2, 5, 12]))
            turns.append((f"t{len(turns)}", name, who, " ".join(said)))
            label = who if chance.random() < 0.7 else chance.choice("ABCDE")
            for word in said:
                heard = (
                    [word] if chance.random() < 0.6 else chance.choices(VOCABULARY, k=chance.randint(0, 2))
                )
                words += [(name, label, each) for each in heard]
    files = {
        "turns.csv": as_csv(("id", "call", "who", "text"), *turns),
        "out.csv": as_csv(("call", "speaker", "text"), *words),
    }
    return turns, words, files


@pytest.mark.parametrize("seed", range(3))
def test_the_turns_errors_add_up_to_jiwers_for_the_recording(tmp_path, seed):
    turns, words, files = generated_calls(seed)
    raw = ingested(tmp_path, STUDY + "normalizer: none", files)
    rows = raw.rows(f"select recording, reference, hypothesis, normalized_hypothesis, {ERRORS} {IN_ORDER}")
    for name, own in groupby(rows, lambda row: row[0]):
        _, said, heard, normalized, errors = zip(*own, strict=True)
        whole = " ".join(word for recording, _, word in words if recording == name)
        counts = jiwer.process_words(" ".join(said), whole)
        assert sum(errors) == counts.substitutions + counts.deletions + counts.insertions
        assert " ".join(filter(None, heard)) == whole
        assert heard == normalized
        alone = map(jiwer.process_words, said, heard, strict=True)
        assert list(errors) == [each.substitutions + each.deletions + each.insertions for each in alone]
    assert len(rows) == len(turns)


@pytest.mark.parametrize("seed", range(3))
def test_cpwer_is_meetevals(tmp_path, seed):
    turns, words, files = generated_calls(seed)
    raw = ingested(tmp_path, STUDY + "normalizer: none\nmetrics: [cpwer]", files)

    def by_speaker(rows, name):
        own = [row[-2:] for row in rows if row[-3] == name]
        return {who: " ".join(text for each, text in own if each == who) for who, _ in own}

    for name, *terms in raw.rows(
        "select recording, sum(measurement), sum(weight) from raw.measurements natural join raw.utterances "
        "group by all"
    ):
        sides = by_speaker(turns, name), by_speaker(words, name)
        expected = cp_word_error_rate(*sides, reference_sort=False, hypothesis_sort=False)
        assert terms == [expected.errors, expected.length]


def test_cpwer_needs_a_model_that_names_speakers(tmp_path):
    message = refusal(tmp_path, STUDY + "metrics: cpwer", call([("A", "hello there")], "hello there"))
    assert "the model 'm' needs `recording` and `speaker`" in message


def test_each_turn_keeps_the_words_as_the_model_wrote_them(tmp_path):
    turns = [("A", "it costs twenty five dollars"), ("B", "$300? I'm not sure"), ("A", "um okay")]
    raw = ingested(tmp_path, STUDY, call(turns, "It costs $25. Three hundred dollars? I am not sure. OK."))
    assert per_turn(raw) == [("It costs $25.", 0), ("Three hundred dollars? I am not sure.", 0), ("OK.", 0)]


def test_a_script_without_spaces_is_cut_between_characters(tmp_path):
    raw = ingested(tmp_path, STUDY, call([("A", "你好吗"), ("B", "我很好")], "你好吗？我很号"))
    assert per_turn(raw) == [("你好吗？", 0), ("我很号", 1)]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("call the office. Well, thanks a lot", [("call the office.", 0), ("Well, thanks a lot", 1)]),
        ("call the office now. Thanks a lot", [("call the office now.", 1), ("Thanks a lot", 0)]),
        ("call the tanks a lot", [("call the", 1), ("tanks a lot", 1)]),
        ("call the offices a lot", [("call the offices", 1), ("a lot", 1)]),
    ],
)
def test_an_error_at_an_edge_goes_to_the_likelier_turn(tmp_path, heard, expected):
    turns = [("A", "call the office"), ("B", "thanks a lot")]
    assert per_turn(ingested(tmp_path, STUDY, call(turns, heard))) == expected


def timed(turns, words):
    return call(turns, *words, header=("who", "start", "end", "text"), heard_header=("start", "text"))


def test_times_place_an_inserted_word_but_never_punish_a_right_one(tmp_path):
    turns = [("B", 10, 12, "cold river"), ("A", 0, 2, "warm stone")]
    words = [(1, "warm"), (9, "stone"), (9.5, "red"), (30, "cold"), (31, "river")]
    raw = ingested(tmp_path, TIMED, timed(turns, words))
    assert per_turn(raw) == [("red cold river", 1), ("warm stone", 0)]


@pytest.mark.parametrize("heard", ["we shall meet right at the bridge", "we shall meet at the bridge right"])
def test_a_word_said_across_another_speaker_is_right_in_either_order(tmp_path, heard):
    turns = [("A", 0, 6, "we shall meet at the bridge"), ("B", 2.5, 3, "right"), ("B", 7, 8, "good")]
    raw = ingested(tmp_path, TIMED, timed(turns, enumerate(f"{heard} good".split())))
    assert per_turn(raw) == [("we shall meet at the bridge", 0), ("right", 0), ("good", 0)]
    assert attribute(raw, "overlapped") == ["yes", "yes", "no"]
    assert attribute(raw, "speaker_change") == ["no", "yes", "no"]
    assert attribute(raw, "position_in_recording") == sorted(attribute(raw, "position_in_recording"))


def test_words_become_turns_that_go_on_through_an_interruption(tmp_path):
    words = [
        (0, 1, "A", "we"),
        (1, 2, "A", "meet"),
        (1.5, 2, "B", "yes"),
        (2, 3, "A", "there"),
        (4, 5, "B", "good"),
    ]
    files = {
        "turns.csv": as_csv(("call", "start", "end", "who", "text"), *(("c", *word) for word in words)),
        "out.csv": "call,text\nc,we meet yes there good\n",
    }
    rows = ingested(tmp_path, TIMED, files).rows(
        f"select utterance_id, speaker, reference, audio_end, {ERRORS} {IN_ORDER}"
    )
    assert rows == [
        ("c#1", "c/A", "we meet there", 3, 0),
        ("c#2", "c/B", "yes", 2, 0),
        ("c#3", "c/B", "good", 5, 0),
    ]


def test_what_was_heard_in_an_untranscribed_turn_is_left_out_with_it(tmp_path):
    turns = [("A", "call the office"), ("B", ""), ("A", "thanks a lot")]
    files = call(turns, "call the office which one is that thanks a lot")
    raw = ingested(tmp_path, STUDY + "blank_references: untranscribed", files)
    assert per_turn(raw) == [("call the office", 0), ("thanks a lot", 0)]


def test_a_turns_alternatives_still_count(tmp_path):
    files = {
        "ref.stm": "c 1 ann 0 2 the { big / large } dog\nc 1 bob 2 4 (well) it barks\n",
        "out.csv": "call,text\nc,the large dog it barks\n",
    }
    raw = ingested(tmp_path, "utterances: {path: ref.stm}\n" + STUDY.splitlines()[2], files)
    assert per_turn(raw) == [("the large dog", 0), ("it barks", 0)]


def test_words_in_time_that_is_not_scored_are_no_errors(tmp_path):
    files = {
        "ref.stm": "c 1 ann 0 2 the dog\nc 1 x 2 4 IGNORE_TIME_SEGMENT_IN_SCORING\nc 1 bob 4 6 barks\n",
        "out.ctm": "c 1 0 1 the\nc 1 1 1 dog\nc 1 2.5 1 music\nc 1 9 1 barks\n",
    }
    raw = ingested(
        tmp_path, "utterances: {path: ref.stm}\nmodels: {m: {path: out.ctm, recording: id}}", files
    )
    assert per_turn(raw) == [("the dog", 0), ("barks", 0)]


def two_calls(first, second):
    turns = [
        (f"{name}{who}", name, who, "red stone")
        for name, each in (("c", first), ("d", second))
        for who in each
    ]
    return {
        "turns.csv": as_csv(("id", "call", "who", "text"), *turns),
        "out.csv": "call,text\nc,red\nd,red\n",
    }


@pytest.mark.parametrize(
    ("first", "second", "n_speakers"),
    [
        (["0", "1"], ["0", "1"], 4),
        (["Speaker 1", "Speaker 2"], ["Speaker 1", "Speaker 3"], 4),
        (["agent", "customer"], ["agent", "customer"], 4),
        (["Ann Lee", "caller"], ["Ann Lee", "caller"], 3),
        (["spk_17", "spk_40"], ["spk_17", "spk_8"], 3),
        (["MEE068", "FEE005"], ["MEE068", "FEE005"], 2),
    ],
)
def test_a_label_holds_within_its_recording_and_a_name_across_them(tmp_path, first, second, n_speakers):
    raw = ingested(tmp_path, STUDY, two_calls(first, second))
    assert raw.column("select count(distinct speaker) from raw.utterances") == [n_speakers]


def test_metadata_joins_by_recording_and_by_a_recordings_speaker(tmp_path):
    files = two_calls("AB", "AB") | {
        "calls.csv": "file,line\nd.wav,mobile\nc.wav,fixed\n",
        "people.csv": "call,label,role\nc,A,agent\nc,B,client\nd,A,client\nd,B,agent\n",
    }
    metadata = (
        "metadata: [{path: calls.csv, recording: file}, {path: people.csv, recording: call, speaker: label}]"
    )
    raw = ingested(tmp_path, STUDY + metadata, files)
    assert attribute(raw, "line") == ["fixed", "fixed", "mobile", "mobile"]
    assert attribute(raw, "role") == ["agent", "client", "client", "agent"]


def test_a_recording_without_output_is_missing_output(tmp_path):
    files = two_calls("AB", "AB") | {"out.csv": "call,text\nc,red stone red stone\n"}
    assert "no prediction for 2 utterances of 4: 'dA', 'dB'" in refusal(tmp_path, STUDY, files)
    assert ingested(tmp_path, STUDY + "missing_predictions: drop", files).word_errors == {"m": (0, 4)}
    assert ingested(tmp_path, STUDY + "missing_predictions: wrong", files).word_errors == {"m": (4, 8)}


def test_recordings_that_do_not_match_are_refused(tmp_path):
    files = two_calls("A", "A") | {"out.csv": "call,text\nx,red\n"}
    assert "have no recording in common" in refusal(tmp_path, STUDY, files)


@pytest.mark.parametrize("is_in_turns", [True, False])
@pytest.mark.parametrize(
    ("lost", "note"),
    [
        (
            range(300, 400),
            "stops early in 1 recording, counted as deletions: 'c' (the last 100 of 400 words)",
        ),
        (
            range(100, 180),
            "skips a long stretch in 1 recording, counted as deletions: 'c' (80 words from word 101)",
        ),
        (range(0, 400, 2), None),
    ],
)
def test_an_output_that_stops_or_skips_is_named(tmp_path, is_in_turns, lost, note):
    words = [f"w{number}" for number in range(400)]
    turns = [("AB"[at // 10 % 2], " ".join(words[at : at + 10])) for at in range(0, 400, 10)]
    files = call(turns, " ".join(word for at, word in enumerate(words) if at not in lost))
    study = STUDY
    if not is_in_turns:
        study = STUDY.replace("recording: call, speaker: who, ", "").replace("recording:", "id:")
        files["turns.csv"] = f"id,text\nc,{' '.join(words)}\n"
    notes = ingested(tmp_path, study + "normalizer: none", files).notes
    assert note in notes if note else "deletions" not in notes


def test_one_reference_a_recording_meets_a_models_segments(tmp_path):
    files = {
        "ref.csv": "id,text\nc,call the office now\nd,thanks\n",
        "out.csv": "call,at,said\nd,0,thanks\nc,5,office\nc,1,call the\n",
    }
    models = "models: {m: {path: out.csv, recording: call, start: at, hypothesis: said}}"
    raw = ingested(tmp_path, "utterances: {path: ref.csv, reference: text}\n" + models, files)
    assert per_turn(raw) == [("call the office", 1), ("thanks", 0)]


def test_an_ldc_transcripts_marks_are_no_words_but_its_best_guess_is(tmp_path):
    turns = [("A", "((through the)) (({NSV})) door (())"), ("B", "and= and {cough} out")]
    raw = ingested(tmp_path, STUDY + "language: en", call(turns, "through the door and and out"))
    assert raw.word_errors == {"m": (0, 6)}

"""Cohorts of generated voices, whose true groups are known."""

import json
import random
from collections import Counter

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, lfilter, sosfilt

import tiny_models
from misheard_ingest.audio import features
from misheard_ingest.cohorts import grouping
from misheard_ingest.cohorts.describing import descriptions, told_apart
from raw_studies import as_csv, command, ingested, refusal, run, saved
from signals import RATE

N_SPEAKERS, N_CLIPS = 40, 160
VOWELS = [(700, 1200), (300, 2200), (450, 900), (500, 1700)]


def is_child(number):
    return number % N_SPEAKERS < 12


def is_noisy(number):
    return number // N_SPEAKERS == 0


def is_telephone(number):
    return number // N_SPEAKERS == 1


def utterance(number):
    """Three vowels. A child has a higher pitch and a shorter vocal tract."""
    person, chance = np.random.default_rng(number % N_SPEAKERS), np.random.default_rng(1000 + number)
    pitch, scale = (person.uniform(270, 310), 1.35) if is_child(number) else (person.uniform(105, 135), 1)
    parts = [np.zeros(RATE // 8)]
    for vowel in chance.choice(VOWELS, 3):
        phase = np.cumsum(np.linspace(1.05, 0.95, chance.integers(RATE // 8, RATE // 3)) * pitch / RATE)
        sound = source = np.diff(np.floor(phase), prepend=0)
        for formant in vowel * scale:
            sound = lfilter([1], [1, -1.94 * np.cos(2 * np.pi * formant / RATE), 0.9409], sound)
        parts.append(0.05 * (sound - sound.mean()) / sound.std() + 0.1 * source)
    samples = np.concatenate([*parts, parts[0]])
    samples += chance.normal(0, 0.01 if is_noisy(number) else 0.0003, len(samples))
    return sosfilt(butter(12, 3400, fs=RATE, output="sos"), samples) if is_telephone(number) else samples


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder, chance, rows = tmp_path_factory.mktemp("voices"), random.Random(0), []
    for number in range(N_CLIPS):
        soundfile.write(path := folder / f"{number}.wav", utterance(number), RATE)
        is_right = chance.random() < (0.3 if is_child(number) else 0.95)
        rows.append([number, f"s{number % N_SPEAKERS}", path, int(is_right)])
    return rows


def study(rows, settings="attributes: [conditions, voice]", *, speakers=True):
    header = ["id", "speaker", "audio", "ok"]
    table = [row if speakers else [row[0], *row[2:]] for row in (header, *rows)]
    text = "utterances: {path: t.csv, audio: audio}\nmodels: {m: {correct: ok}}\n"
    return text + settings, {"t.csv": as_csv(*table)}


def cohorts(folder, rows, *settings, **options):
    """By clip number, its conditions and its voice."""
    raw = ingested(folder, *study(rows, *settings, **options))
    columns = "select utterance_id::int, (attribute_1, attribute_2)"
    return dict(raw.rows(f"{columns} from raw.utterances natural join raw.utterance_attributes"))


@pytest.mark.parametrize("speakers", [True, False])
def test_children_noise_and_telephones_are_found_and_described(tmp_path, rows, speakers):
    found = cohorts(tmp_path, rows, speakers=speakers)
    for place, word, is_member in [
        (1, "high-pitched", is_child),
        (0, "noisy", is_noisy),
        (0, "narrowband", is_telephone),
    ]:
        named, true = {n for n in found if word in found[n][place]}, set(filter(is_member, found))
        assert len(named & true) >= 0.9 * len(named | true), (word, Counter(found.values()))
    if speakers:
        assert len({(number % N_SPEAKERS, voice) for number, (_, voice) in found.items()}) == N_SPEAKERS


def test_neither_row_order_nor_errors_matter_and_nothing_is_decoded_twice(tmp_path, rows, monkeypatch):
    monkeypatch.setattr(grouping, "_MOST_FITTED", 100)
    first = cohorts(tmp_path, rows)
    monkeypatch.setattr(features, "load", None)
    assert cohorts(tmp_path, [[*row[:3], 1] for row in random.Random(1).sample(rows, len(rows))]) == first


def test_a_clip_without_sound_is_in_no_cohort(tmp_path, rows):
    soundfile.write(tmp_path / "zeros.wav", np.zeros(RATE), RATE)
    soundfile.write(tmp_path / "click.wav", np.ones(9) / 2, RATE)
    bad = [[900 + n, "s0", name, 1] for n, name in enumerate(["zeros.wav", "click.wav", "absent.wav"])]
    assert cohorts(tmp_path, rows + bad) == cohorts(tmp_path, rows) | {row[0]: (None, None) for row in bad}
    assert set(cohorts(tmp_path, bad).values()) == {(None, None)}
    assert set(cohorts(tmp_path, rows[:1]).values()) == {("other", "other")}


def test_a_voice_model_changes_only_the_voices(tmp_path, rows):
    tiny_models.whisper(tmp_path / "whisper", encoder_layers=1)
    plain = cohorts(tmp_path, rows, speakers=False)
    found = cohorts(tmp_path, rows, "attributes: [conditions, voice]\nvoice_model: whisper", speakers=False)
    assert found != plain
    assert all(found[number][0] == plain[number][0] for number in found)
    assert all(is_child(number) for number, (_, voice) in found.items() if "high-pitched" in voice)


def test_what_cohorts_lack_is_named(tmp_path, rows):
    tiny_models.ctc(tmp_path / "ctc")
    assert "no Whisper model" in refusal(tmp_path, *study(rows[:2], "attributes: voice\nvoice_model: ctc"))
    silent = "utterances: {path: t.csv}\nmodels: {m: {correct: ok}}\nattributes: voice"
    assert "'voice' needs utterances.audio" in refusal(tmp_path, silent, {"t.csv": "id,ok\na,1\n"})


def test_a_word_needs_a_difference_that_is_both_clear_and_audible():
    members, spread = np.repeat([0, 1, 2], [30, 20, 10]), np.tile([-1.0, 1], 30)
    measures = {"median_pitch_hz": 120 + spread + 100 * (members == 2), "snr_db": 30.0 + members}
    names = descriptions(members, measures)
    assert told_apart(names, members) == {0: "other 1", 1: "other 2", 2: "high-pitched"}


def test_a_bare_study_finds_the_children_and_explain_names_clips_of_them(tmp_path, rows):
    db = run(saved(tmp_path, *study(rows, "")))
    [found] = json.loads(command("explain", "--db", db, "--json").output)
    assert found["clips"]
    assert all(is_child(int(clip["utterance_id"])) for clip in found["clips"])
    said = command("explain", found["subgroup"]["subgroup"], "--db", db).output
    assert "high-pitched" in said
    assert "is a cohort of like voices" in said
    assert "Hear " in said

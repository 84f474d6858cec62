"""Attributes read from the references, and when a study gets them unasked."""

import random
from itertools import pairwise

import duckdb
import pyarrow as pa
import pytest
import wordfreq

from misheard_ingest.content import flags
from misheard_ingest.content.flags import content_flags
from misheard_ingest.content.rarity import rarity
from raw_studies import as_csv, ingested, refusal, run, saved


def found_in(texts, **options):
    columns = content_flags(pa.chunked_array([texts], pa.string()), **options)
    return [{name for name in columns if columns[name][row].as_py() == "yes"} for row in range(len(texts))]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "John's friend didn't see the one I like.", ""),
        ("en", "", ""),
        ("en", None, ""),
        ("en", "[00:01:02] Speaker 1: hello <unk> (laughs)", ""),
        ("en", "I like it. It is good", ""),
        ("en", "the area is π times that", ""),
        ("en", "take esomeprazole daily", "rare_words"),
        ("en", "TWENTY-FIVE PEOPLE", "numbers"),
        ("en", "five five zero", "numbers"),
        ("en", "a cut of 5 mm", "numbers"),
        ("en", "Ummmm, maybe", "fillers"),
        ("en", "well %HESITATION maybe", "fillers"),
        ("en", "the, uh, the door", "fillers repetitions"),
        ("en", "I I went", "repetitions"),
        ("en", "it was it was late", "repetitions"),
        ("en", "we wen- left", "repetitions"),
        ("de", "er kommt um die Ecke", ""),
        ("German", "ähm, einundzwanzig Äpfel", "fillers numbers"),
        ("fr", "l'homme a vingt-deux ans", "numbers"),
        ("tr", "IŞIK İstanbul'da çok güzel", ""),
        ("sr", "добар дан", ""),
        ("ru", "э-э, открой Google", "fillers mixed_script"),
        ("ar", "ذَهَبَ الوَلَدُ إلى المدرسة", ""),
        ("hi", "मेरे पास पाँच किताबें हैं", "numbers"),
        ("zh", "谢谢你的帮助，我们明天见", ""),
        ("zh", "嗯我有三个苹果", "fillers numbers"),
        ("zh", "我用iPhone打电话", "mixed_script"),
        ("zh", "那个那个我不知道", "repetitions"),
        ("zh", "他服用了对乙酰氨基酚", "rare_words"),
        ("ja", "今日はコーヒーを飲みます", ""),
        ("ko", "오늘 학교에 갔습니다", ""),
        ("sw", "nina vitabu kumi", "numbers"),
    ],
)
def test_what_a_reference_holds(language, text, expected):
    assert found_in([text], language=language) == [set(expected.split())]


@pytest.mark.parametrize("language", ["en", "de", "ru"])
def test_rare_words_agree_with_wordfreqs_own_look_up(language):
    words = [word for word in wordfreq.top_n_list(language, 120_000)[::200] if word.isalpha()]
    zipfs = {word: wordfreq.zipf_frequency(word, language) for word in words}
    clear = {word: zipf < 3 for word, zipf in zipfs.items() if abs(zipf - 3) > 0.02}
    assert {word: rarity(language)(word) for word in clear} == clear
    assert 0.1 < sum(clear.values()) / len(clear) < 0.9


def test_repetitions_match_brute_force_and_never_cross_rows(monkeypatch):
    monkeypatch.setattr(flags, "_ROWS_AT_ONCE", 64)
    chance = random.Random(0)
    rows = [chance.choices(["red", "green", "blue", "pink"], k=chance.randint(0, 6)) for _ in range(500)]
    expected = [
        any(a == b for a, b in pairwise(row))
        or any(row[n : n + 2] == row[n + 2 : n + 4] for n in range(len(row) - 3))
        for row in rows
    ]
    assert ["repetitions" in each for each in found_in(list(map(" ".join, rows)), language="en")] == expected


def test_each_row_is_read_in_its_own_language():
    texts = ["I think that um we should go", "wir treffen uns um die Ecke und gehen dann nach Hause"]
    assert found_in(texts) == [{"fillers"}, set()]
    assert found_in(texts, languages=pa.chunked_array([["en-GB", None]]), language="de") == [
        {"fillers"},
        set(),
    ]


def test_no_word_is_called_rare_or_common_in_a_language_without_a_list():
    columns = content_flags(pa.chunked_array([["habari", "hello"]]), pa.chunked_array([["sw", "en"]]))
    assert columns["rare_words"].to_pylist() == [None, "no"]


TEXTS = ["um call me later", "we need twelve chairs", "open the door", "play some music"] * 25


def study(folder, settings="", hypothesis="um twelve", texts=TEXTS, **columns):
    columns = {"id": range(len(texts)), "text": texts, "heard": [hypothesis] * len(texts)} | columns
    head = "utterances: {path: t.csv, reference: text}\nmodels: {m: {hypothesis: heard}}\n"
    return ingested(folder, head + settings, {"t.csv": as_csv(columns, *zip(*columns.values(), strict=True))})


def origins(raw):
    return dict(raw.rows("select attribute, origin from raw.attributes"))


def test_a_bare_study_gets_those_that_vary_and_says_so(tmp_path):
    raw = study(tmp_path)
    assert list(origins(raw)) == ["fillers", "n_words", "numbers"]
    assert raw.column("select attribute_3 from raw.utterance_attributes") == ["no", "yes", "no", "no"] * 25
    assert "added from the references: numbers, fillers" in raw.notes
    assert "rare_words" not in raw.notes


def test_they_do_not_depend_on_the_hypotheses(tmp_path):
    first, second = (study(tmp_path, hypothesis=heard) for heard in ("open the door", "uh uh 12 дверь"))
    assert first.rows("from raw.utterance_attributes") == second.rows("from raw.utterance_attributes")


def test_a_silent_clip_does_not_cost_the_study_its_attributes(tmp_path):
    assert list(origins(study(tmp_path, texts=[*TEXTS, ""]))) == ["fillers", "n_words", "numbers"]


@pytest.mark.parametrize("listed", [[], ["n_words"], ["mixed_script", "numbers"]])
def test_a_list_is_never_added_to(tmp_path, listed):
    raw = study(tmp_path, f"attributes: {listed}")
    assert list(origins(raw)) == listed
    assert "added" not in raw.notes


@pytest.mark.parametrize(("n_columns", "is_added"), [(3, True), (4, False)])
def test_few_columns_are_three_or_fewer(tmp_path, n_columns, is_added):
    names = ["accent", "gender", "device", "region"][:n_columns]
    columns = {name: random.Random(name).choices(["north", "south"], k=len(TEXTS)) for name in names}
    assert ("numbers" in origins(study(tmp_path, **columns))) == is_added


def test_the_users_column_wins(tmp_path):
    assert origins(study(tmp_path, numbers=["odd", "even"] * 50))["numbers"] == "given"


def test_they_can_be_watched_searched_or_not(tmp_path):
    assert origins(study(tmp_path, "attributes: []\nwatch: numbers=yes")) == {"numbers": "watched"}
    found = origins(study(tmp_path, "watch: [numbers=yes, repetitions=no]"))
    assert (found["numbers"], found["repetitions"]) == ("derived", "watched")


def test_they_need_references(tmp_path):
    settings = "utterances: {path: t.csv}\nmodels: {m: {correct: ok}}\nattributes: [fillers]"
    assert "'fillers' needs a reference" in refusal(tmp_path, settings, {"t.csv": "id,ok\na,1\n"})


def test_easy_numbers_do_not_make_their_absence_a_finding(tmp_path):
    chance, rows = random.Random(0), []
    for row in range(400):
        words = chance.sample(["red", "green", "blue", "pink", "door", "wall", "roof", "road", "tree"], 5)
        kind = ["twelve", "um", "then", "now"][row % 4]
        is_right = chance.random() < {"twelve": 1, "um": 0.1}.get(kind, 0.5)
        rows.append([row, " ".join([kind, *words]), int(is_right)])
    settings = "utterances: {path: t.csv, reference: text}\nmodels: {m: {correct: ok}}"
    db = run(saved(tmp_path, settings, {"t.csv": as_csv(["id", "text", "ok"], *rows)}))
    with duckdb.connect(db, read_only=True) as marts:
        [(listed,)] = marts.sql("select list(subgroup) from findings").fetchall()
        tested = "select is_significant from coverage where attribute = 'numbers' and divergence < 0"
        assert marts.sql(tested).fetchall() == [(True,)]
    assert "fillers=yes" in listed
    assert not any("=no" in label for label in listed)

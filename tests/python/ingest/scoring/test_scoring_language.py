import pyarrow as pa
import pytest

from benchmarks.scoring import artie, speech
from misheard_ingest.errors import InputError
from misheard_ingest.scoring import choose_normalizer, score
from misheard_ingest.scoring.languages.codes import language_code
from misheard_ingest.workers import Workers

ENGLISH = {
    "prose": ["The café opens at nine.", "I don't think she has been there."],
    "commands": ["Lights on", "Volume up", "Bring socks", "Increase the heat in the washroom"],
    "keywords": ["yes", "no", "stop", "go", "left"],
    "digits": ["1 2 3", "40 7"],
    "number": ["fifty"],
    "letters": ["R U B O U T", "A B C"],
    "clinical": [
        "Patient denies dyspnea, orthopnea or syncope.",
        "Continue metformin twice daily with meals.",
    ],
    "symbols": ["The area is π times the radius squared."],
    "nothing": [None, ""],
}
OTHER = {
    "french": ["On a vu le chat sur la table.", "Il est dans son lit."],
    "german": ["Was will der Mann also in Berlin?", "Die Kinder sind um acht da."],
    "spanish": ["No me ha dicho nada.", "Son las once."],
    "portuguese": ["Um homem come as frutas do mercado."],
    "italian": ["Come stai? Ho fame."],
    "dutch": ["Het is een mooie dag in het park.", "We hebben water nodig, want het was warm."],
    "danish": ["Jeg har to børn og en hund."],
    "polish": ["To jest mój dom."],
    "indonesian": ["Saya suka makan nasi goreng."],
    "swahili": ["Habari za asubuhi rafiki yangu."],
    "vietnamese": ["Tôi có thể giúp gì cho bạn?"],
    "german commands": ["Licht an", "Musik aus"],
    "hindi": ["मैं ठीक हूँ"],
    "thai": ["สวัสดีครับ"],
    "chinese": ["今天天气很好"],
    "russian": ["Привет, мой друг"],
}
MIXED = {
    "code-switched": ["please play the song by 周杰伦 for me"],
    "multilingual": ["I think that they have gone."] * 4 + ["Nous avons mangé dans la cuisine."],
}


def choose(texts, setting=None):
    return choose_normalizer(pa.chunked_array([texts], pa.string()), setting)


@pytest.mark.parametrize("kind", ENGLISH)
def test_english_text_gets_english(kind):
    assert choose(ENGLISH[kind]) == "english"


@pytest.mark.parametrize("kind", OTHER)
def test_other_text_gets_basic(kind):
    assert choose(OTHER[kind]) == "basic"


def test_every_part_of_the_real_data_is_english(real_data):
    for references, _ in (artie(real_data), speech(real_data)):
        for start in range(0, len(references) - 100, 100):
            assert choose(references[start : start + 100]) == "english", start


@pytest.mark.parametrize("kind", MIXED)
def test_a_set_with_some_english_gets_english(kind):
    assert choose(MIXED[kind]) == "english"


def test_a_setting_is_kept():
    assert choose(OTHER["french"], "english") == "english"
    assert choose(OTHER["hindi"], "none") == "none"
    assert choose(ENGLISH["prose"], "basic") == "basic"


ROWS = [
    ("en", "we met fifty of them at the café", "We met 50 of them at the cafe.", 0),
    ("de", "das ist wirklich schön", "das ist wirklich schon", 1),
    ("de", "wir haben zwanzig Minuten", "wir haben 20 Minuten", 0),
    ("fr", "elle a trente ans", "elle a 30 ans", 0),
    ("zh", "他们有三个问题", "他們有3個問題", 0),
    ("ru", "она ещё не пришла", "она еще не пришла", 0),
]


@pytest.mark.parametrize("is_stated", [True, False])
@pytest.mark.parametrize("n_english", [1, 50])
def test_each_utterance_gets_the_rules_of_its_own_language(is_stated, n_english):
    *columns, errors = zip(*(ROWS[:1] * n_english + ROWS[1:]), strict=True)
    languages, references, hypotheses = (pa.chunked_array([column]) for column in columns)
    normalizer = choose_normalizer(references, None)
    scores = score(
        references, [hypotheses], normalizer, Workers(), languages=languages if is_stated else None
    )
    assert tuple(len(each.replace("C", "")) for each in scores.models[0]["alignment"].to_pylist()) == errors
    assert any("judged from the references" in note for note in scores.notes) != is_stated


@pytest.mark.parametrize(
    ("code", "forms"),
    [
        ("de", ["de", "DE", "de-DE", "de_at", "German", "Deutsch", "deu", "ger"]),
        ("en", ["en_us", "English", "eng", "US English", "English (India)"]),
        ("zh", ["cmn_hans_cn", "zh-TW", "Chinese", "Mandarin", "zho"]),
        ("fa", ["fas", "Persian", "Farsi", "pes"]),
        ("he", ["iw", "heb"]),
        ("pt", ["Brazilian Portuguese", "português"]),
        (None, [None, "", "unknown", "und", "n/a", "7"]),
    ],
)
def test_a_language_as_people_write_it(code, forms):
    assert [language_code(form) for form in forms] == [code] * len(forms)


def test_a_language_that_is_none_is_refused():
    with pytest.raises(InputError, match="`language: Germn` names no language"):
        choose_normalizer(pa.chunked_array([["ja"]]), None, "Germn")

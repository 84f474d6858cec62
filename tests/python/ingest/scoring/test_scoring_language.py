import pyarrow as pa
import pytest

from benchmarks.scoring import artie, speech
from misheard_ingest.errors import InputError
from misheard_ingest.scoring import choose_normalizer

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


def test_a_large_set_is_judged_by_all_of_it():
    assert choose(["turn the lights off"] * 20_000 + OTHER["hindi"] * 2_000) == "basic"


def test_a_stray_row_does_not_change_the_language():
    texts = ["turn the lights off"] * 200 + OTHER["hindi"]
    assert choose(texts) == choose(texts, "english") == "english"


@pytest.mark.parametrize("kind", ["hindi", "thai", "chinese", "russian"])
def test_english_is_refused_on_another_script(kind):
    with pytest.raises(InputError, match=r"`normalizer: english`.*`normalizer: basic`"):
        choose(OTHER[kind], "english")


def test_a_setting_is_kept():
    assert choose(OTHER["french"], "english") == "english"
    assert choose(OTHER["hindi"], "none") == "none"
    assert choose(ENGLISH["prose"], "basic") == "basic"

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.errors import InputError
from misheard_ingest.scoring import NORMALIZERS, normalize


@pytest.mark.parametrize("name", ["english", "whisper", "basic"])
@pytest.mark.parametrize("filling", ["(", "[", "<<", ".,", " ", "\t", "\u0301\u0316"])
def test_text_that_tempts_a_pattern_into_quadratic_time(name, filling):
    assert normalize("go " + filling * 100_000 + " home", name) == "go home"


def test_a_loop_of_fillers():
    assert normalize("go " + "um " * 100_000 + "home", "english") == "go home"


def test_scoring_loads_no_network_client():
    code = (
        "import sys; from misheard_ingest.scoring import normalize; normalize('colour', 'english');"
        "print({'requests', 'urllib.request', 'http.client', 'httpx', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("नमस्ते, दुनिया। मैं ठीक हूँ!", "नमस्ते दुनिया मैं ठीक हूं"),
        ("தமிழ் மொழி.", "தமிழ் மொழி"),
        ("L’été, c'est « déjà » fini…", "l'été c'est déjà fini"),
        ("de\u0301ja\u0300", "déjà"),
        ("Die Stra\u00adße kostet 3,50 €.", "die strasse kostet 3 € 50"),
        ("İstanbul", "istanbul"),
        ("ΟΔΟΣ, Привет!", "οδος привет"),
        ("می\u200cخواهم؟", "میخواهم"),
        ("col·legi צה״ל", "col·legi צהל"),
        ("안녕하세요, 세계!", "안녕하세요 세계"),
        ("ja [Lärm] <unk> (lacht) 'gut' ❤️", "ja gut"),
        ("我用ｉＰｈｏｎｅ 15。", "我 用 iphone 15"),
        ("ｺｰﾋｰが好き", "コ ー ヒ ー が 好 き"),
        ("น้ำดี", "น้ำ ดี"),
        ("ສະບາຍດີ", "ສ ະ ບ າ ຍ ດີ"),
    ],
)
def test_basic(text, expected):
    assert normalize(text, "basic") == expected


@given(st.text(), st.sampled_from(NORMALIZERS))
def test_tokens_are_joined_by_single_spaces(text, name):
    result = normalize(text, name)
    assert result == " ".join(result.split())


def test_none_changes_only_spacing():
    assert normalize("  Hello,\tWorld! [x] ", "none") == "Hello, World! [x]"


def test_an_unknown_normalizer_is_refused():
    with pytest.raises(InputError, match="Did you mean 'english'"):
        normalize("a", "englsh")

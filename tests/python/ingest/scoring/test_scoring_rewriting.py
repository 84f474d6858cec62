"""What must hold of every hypothesis that is rewritten towards its reference."""

import random
import re

import pyarrow as pa
import pytest
from rapidfuzz.distance import Levenshtein
from unicode_rbnf import FormatPurpose, RbnfEngine

from benchmarks.scoring import speech
from misheard_ingest.scoring import alignment_over, normalize, score
from misheard_ingest.scoring.words import word_list
from misheard_ingest.workers import Workers

PIECES = word_list("""
    one two five twenty hundred thousand million point oh o double first second nineties thirds a and half
    dollars cents percent to may no minus um mm er 0 1 5 12 100 007 1984 3.5 .5 1,000 21st 90s 7:00 7:45 1/2
    1/0 3/4/2021 2021-00-04 1.2.3 5k $ £ % - + ° # ' it's its don t s b c bc health care healthcare kg per usd
    ( ) [ ] : 三 é m² ^ 5-10 6'2 / stage iv XX °C 万 々 &amp; Ann: ≥
""")


def scored(references, *hypotheses, normalizer="english", **settings):
    columns = [pa.chunked_array([texts], pa.string()) for texts in (references, *hypotheses)]
    scores = score(columns[0], columns[1:], normalizer, Workers(), **settings)
    return scores.references.to_pylist(), *(table.to_pylist() for table in scores.models)


def errors(row):
    return len(row["alignment"].replace("C", ""))


@pytest.mark.parametrize(
    "language", word_list("en de fr es pt it nl pl tr ru el ar fa he hi th vi zh ja ko sw")
)
def test_counts_agree_with_the_stored_texts_on_random_input(language):
    chance = random.Random(0)

    def text():
        return "".join(chance.choice(PIECES) + chance.choice(" " * 5 + "\0").strip("\0") for _ in range(7))

    references, hypotheses = ([text() for _ in range(1_500 if language == "en" else 150)] for _ in range(2))
    rows = zip(hypotheses, *scored(references, hypotheses, references, language=language), strict=True)
    for hypothesis, reference, row, itself in rows:
        said, heard = reference["normalized_reference"].split(" "), row["normalized_hypothesis"].split(" ")
        said, heard = list(filter(None, said)), list(filter(None, heard))
        own = normalize(hypothesis, "english", language).split()
        assert (row["scored_reference"], row["reference_words"]) == (None, len(said))
        assert row["hypothesis_words"] == len(heard)
        assert errors(row) == Levenshtein.distance(said, heard) <= Levenshtein.distance(said, own)
        assert errors(itself) == 0
        over_own = alignment_over(own, row["normalized_hypothesis"], row["alignment"])
        assert len(over_own.replace("D", "")) == len(own)


def test_an_alignment_over_the_own_words_of_a_hypothesis():
    assert alignment_over(["dial", "6274", "ice", "cream"], "dial 6 2 7 4 icecream", "CCCSCCD") == "CSCCD"


@pytest.mark.parametrize("purpose", [FormatPurpose.CARDINAL, FormatPurpose.YEAR, FormatPurpose.ORDINAL])
def test_english_numbers_as_cldr_spells_them(purpose):
    chance, engine = random.Random(0), RbnfEngine.for_language("en")
    numbers = [chance.randrange(1, 10 ** chance.randint(1, 11)) for _ in range(300)]
    if purpose == FormatPurpose.YEAR:
        numbers = list(range(1890, 2040))
    words = [engine.format_number(number, purpose).text for number in numbers]

    def written(number):
        ending = {"first": "st", "secon": "nd", "third": "rd"}.get(
            engine.format_number(number, purpose).text.replace("-", " ").split()[-1][:5], "th"
        )
        return f"{number}{ending if purpose == FormatPurpose.ORDINAL else ''}"

    _, right, wrong = scored(words, list(map(written, numbers)), [written(n + 1) for n in numbers])
    assert [text for text, row in zip(words, right, strict=True) if errors(row)] == []
    assert all(map(errors, wrong))


def test_numbers_can_be_compared_in_every_language_that_has_rules():
    numbers = "0 1 21 007 1984 -3 2,5 3. 1000001 999999999999999 5% 5 € 5 km"
    for language in RbnfEngine.get_supported_languages():
        _, [row] = scored([numbers], ["x"], language=language)
        assert errors(row) == row["reference_words"] > 12


def test_real_digit_clips_that_whisper_got_right_have_no_error(real_data):
    names = dict(enumerate(["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"]))
    references, models = speech(real_data)
    pairs = [
        (said, heard)
        for said, heard in zip(references, models["whisper-tiny"], strict=True)
        if not re.search(r"[a-zA-Z]|\d\.\d", heard)
        and said.split() == [names[int(digit)] for digit in heard if digit.isdigit()]
    ]
    _, rows = scored(*map(list, zip(*pairs, strict=True)))
    assert len(pairs) > 30
    assert [pair for pair, row in zip(pairs, rows, strict=True) if errors(row)] == []


def test_a_long_recording_is_rewritten_throughout():
    said = "the health care plan costs twelve dollars so call four one five nine at ten a m today "
    heard = "The healthcare plan cost $12, so call 4159 at 10:00 AM today. "
    _, [row] = scored([said * 1_000], [heard * 1_000])
    assert (errors(row), row["reference_words"]) == (1_000, 17_000)


@pytest.mark.parametrize(
    "loop", ["1 ", "one ", "1-", "1", "oh ", "$", "5-", "1.", "5 per ", "b ", "it's ", "Ann: "]
)
def test_a_model_that_loops_on_numbers_or_letters(loop):
    _, [row] = scored(["call one one two b b c"], [loop * 20_000])
    assert errors(row) > 0


@pytest.mark.parametrize("normalizer", ["english", "whisper", "basic", "none"])
def test_replace_applies_to_whole_words_of_both_texts(normalizer):
    replace = {"pt": "patient", "pt info": "chart", "patient": "person", "C#": "csharp", "like": ""}
    references, rows = scored(
        ["PT kept pt  info", "csharp"], ["pt like kept chart", "c#"], normalizer=normalizer, replace=replace
    )
    assert [row["normalized_reference"] for row in references] == ["patient kept chart", "csharp"]
    assert list(map(errors, rows)) == [0, 0]

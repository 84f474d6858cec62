"""English words that are written in more than one way."""

import functools
import re

from misheard_ingest.scoring.text.english.written_numbers import ordinal
from misheard_ingest.scoring.words import ROMAN, Word, also, word_set, word_table

FILLERS = word_set("ah ahh eh ehm er erm hm hmm hmmm mhm mhmm mm mmhmm mmm uh uhh uhm um umm ummm")

_REWRITTEN = word_table("""
    won't will not, can't can not, cannot can not, shan't shall not, ain't aint, y'all you all,
    gonna going to, wanna want to, gotta got to, kinda kind of, sorta sort of, dunno do not know,
    lemme let me, gimme give me, outta out of, i'ma i am going to, imma i am going to, woulda would have,
    coulda could have, shoulda should have, ma'am madam, alright all right, mr mister, mrs missus, jr junior,
    etc et cetera, etcetera et cetera, vs versus, judgement judgment, judgements judgments, doughnut donut,
    doughnuts donuts, whisky whiskey, adviser advisor, advisers advisors, til till
""")
# An abbreviation stays as it is written, since it may be a word too: "sat", "rev", "miss".
_ABBREVIATIONS = word_table("""
    dr doctor drive, st saint street, prof professor, capt captain, gov governor, gen general, sen senator,
    rep representative, pres president, rev reverend, hon honorable, asst assistant, assoc associate,
    lt lieutenant, col colonel, sgt sergeant, sr senior sister, esq esquire, ms miss miz, mt mount,
    ave avenue, rd road, blvd boulevard, ln lane, hwy highway, apt apartment, dept department,
    ft fort feet foot, inc incorporated, corp corporation, ltd limited, approx approximately, vol volume,
    ext extension, jan january, feb february, apr april, aug august, sep september, sept september,
    oct october, nov november, dec december, tue tuesday, tues tuesday, thu thursday, thurs thursday,
    fri friday, sq square, cuz because, coz because
""")
_CLIPPED = word_table("""
    'cause because cause, 'em them em, 'n' and n, e.g eg forexample, i.e ie thatis
""")
# The letter that American spelling drops, or the s that it writes as z.
_BRITISH = re.compile(
    r"(?<=\w{4}i)s(?=(?:e[dsr]?|ers|ing|ations?)$)|a(?=emi[ac])|(?<=h)a(?=em)|(?<=p)a(?=ed)|(?<=[^i]n)a(?=e[sc])"
    r"|^o(?=e[ds])|(?<=rrh|.pn)o(?=e)|(?<=^[fc])o(?=e[tl])|^a(?=etio)"
)
# Only after these are I, V, X, IV, VI and XI numbers: "stage IV", but "IV fluids".
NUMBERED = word_set("""
    type stage grade class phase chapter part act war title factor henry george edward charles elizabeth paul
""")
# Read so only after a number. Each has a plural in -s too.
UNITS = word_table("""
    kg kilogram kilo, g gram grand, mg milligram, mcg microgram, μg microgram, lb pound, lbs pound, oz ounce,
    km kilometer, m meter minute, cm centimeter, mm millimeter, mi mile, ft feet foot, yd yard, l liter,
    ml milliliter, mls milliliter, dl deciliter, h hour, hr hour, hrs hour, min minute, mins minute,
    sec second, secs second, ms millisecond, yr year, yrs year, mph milesperhour milesanhour,
    kph kilometersperhour, kmh kilometersperhour kilometersanhour, kb kilobyte, mb megabyte, gb gigabyte gig,
    tb terabyte, hz hertz, khz kilohertz, mhz megahertz, ghz gigahertz, w watt, kw kilowatt, kwh kilowatthour,
    v volt, db decibel, bpm beatsperminute, mmhg millimetersofmercury, mmol millimole, meq milliequivalent,
    tsp teaspoon, tbsp tablespoon, p pence, x times by, usd dollar usdollar, eur euro, gbp pound,
    in inch inches, c celsius centigrade, f fahrenheit, iu unit internationalunit
""")
SIGNS = word_table("""
    % percent, & and, @ at, + plus, = equals equal, ° degrees degree, × times by, ÷ ÷ dividedby,
    ± ± plusorminus, § section, $ dollars dollar, € euros euro, £ pounds pound, ¢ cents cent, ¥ yen yuan,
    ₹ rupees rupee, ₦ naira, < < lessthan, > > greaterthan morethan, ≤ ≤ lessthanorequalto,
    ≥ ≥ greaterthanorequalto, ≠ ≠ notequalto, √ √ squarerootof thesquarerootof, ‰ ‰ permille
""")

_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would", "'s": "is"}
_OTHER_MEANINGS = {"'s": ("has",), "'d": ("had",)}
_NEVER_OWNERS = word_set("it he she that there here what who where how when why")
_NEGATED = word_set(
    "do does did is are was were has have had could would should must need might ca wo sha ai"
)
# Left out where that leaves a word that sounds different: were, well, ill, id, hell, shell, wed, shed.
_WITHOUT_APOSTROPHE = {
    word.replace("'", ""): word
    for word in (
        *(f"{verb}n't" for verb in _NEGATED),
        *(f"{word}'s" for word in _NEVER_OWNERS - {"it"}),
        *word_set("""
            i'm i've you're you've you'll you'd we've they're they've they'll they'd he'd it'll that'll
            who've would've could've should've y'all ma'am
        """),
    )
}
_NEED_APOSTROPHE = word_set("it's let's we're we'll i'll he'll she'll")
NUMERALS = {
    numeral: Word.of(numeral, (numeral, ordinal(value), f"the{ordinal(value)}"), str(value))
    for numeral, value in ROMAN.items()
}
_OTHER_READINGS = {
    **dict.fromkeys(("okay", "ok"), also("okay", "ok")),
    **{word: also(word, *readings) for word, readings in _ABBREVIATIONS.items()},
    **{text: word for text, word in NUMERALS.items() if text not in word_set("i v x iv vi xi")},
}


def is_contraction(word: str, ending: str) -> bool:
    """Whether these are a contraction whose apostrophe became a space, as in "don t"."""
    whole = f"{word}'{ending}"
    return whole == _WITHOUT_APOSTROPHE.get(word + ending) or whole in _NEED_APOSTROPHE


def words_of(word: str) -> list[str]:
    """The words that a lower-case word stands for, in American spelling."""
    word = _WITHOUT_APOSTROPHE.get(word, word)
    if word == "let's":
        return [also("let"), also("us", "s")]
    if word in _REWRITTEN:
        return _REWRITTEN[word]
    if word in _OTHER_READINGS:
        return [_OTHER_READINGS[word]]
    if "'" in word:
        return _contraction(word)
    if american := _american_spellings().get(word):
        return [also(american, word)]
    # By pattern, which may be mistaken, so the word stays as it is.
    if ("is" in word or "ae" in word or "oe" in word) and _BRITISH.search(word):
        return [also(word, _BRITISH.sub(lambda found: "z" * (found[0] == "s"), word))]
    return [word]


def power(text: str) -> Word:
    """`^2`, or `m^2` with its unit."""
    unit, exponent = text.split("^")
    after, before = {"2": ("squared", "square"), "3": ("cubed", "cubic")}.get(exponent, ("", ""))
    if not unit:
        joints = ("tothe", "tothepowerof")
        return also(text, after, *(joint + exponent.replace("-", "minus") for joint in joints))
    names = [unit, *(name + plural for name in UNITS[unit] for plural in ("", "s"))]
    return also(text, unit + exponent, *(form for name in names for form in (before + name, name + after)))


def clipped(chunk: str) -> Word | None:
    """A word that only its apostrophe or its points mark as short for another."""
    if chunk in _CLIPPED:
        return also(*_CLIPPED[chunk])
    if chunk.endswith(("in'", "s'")) and chunk[:-1].isalpha() and chunk[:-1] not in _american_spellings():
        return also(chunk[:-1], chunk[:-1] + ("s" if chunk[-2] == "s" else "g"))
    return None


def _contraction(word: str) -> list[str]:
    ending = next((ending for ending in _ENDINGS if word.endswith(ending)), None)
    if word.endswith("'cause"):  # Whisper leaves out the space before it
        return [*words_of(word.removesuffix("'cause").replace("'", "")), also("because", "cause")]
    if ending is None or ending == word or word.count("'") > 3:
        return [word.replace("'", "")]
    stem, meaning = word.removesuffix(ending), _ENDINGS[ending]
    others: tuple[str, ...] = _OTHER_MEANINGS.get(ending, ())
    if ending == "'s" and stem not in _NEVER_OWNERS:
        stem = _american_spellings().get(stem, stem.replace("'", ""))
        return [Word.of(f"{stem}'s", (f"{stem}s", f"{stem} is", f"{stem} has"))]
    if word in ("where'd", "what'd", "how'd", "why'd", "when'd", "who'd"):
        others = (*others, "did")
    if word == "it's":
        return [also("it"), also("is", "has", "s")]
    return [*words_of(stem), also(meaning, *others) if others else meaning]


@functools.cache
def _american_spellings() -> dict[str, str]:
    from whisper_normalizer.english import EnglishSpellingNormalizer

    listed = EnglishSpellingNormalizer().mapping
    mended = {
        "archaeology": "archeology",
        "flyer": "flier",
        "pummelled": "pummeled",
        "pummelling": "pummeling",
        "snowploughs": "snowplows",
    }
    return {british: american for british, american in listed.items() if british not in FILLERS} | mended

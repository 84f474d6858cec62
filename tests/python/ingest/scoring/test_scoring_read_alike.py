"""Pairs that would be read aloud alike (=) score no error, and others (≠) score one, either way round."""

import re

import pyarrow as pa
import pytest

from misheard_ingest.scoring import choose_normalizer, score
from misheard_ingest.workers import Workers

PAIRS = {
    "en": """
    my code is seven seven two nine = My code is 7729.
    my code is seven seven two nine = My code is 7-7-2-9.
    seventy seven twenty nine = 7729
    double seven two nine = 7729
    oh seven seven double oh nine triple two = 07700 9222
    one eight hundred five five five oh one nine nine = 1-800-555-0199
    four one five five five five zero one two three = (415) 555-0123
    plus four four two zero = +44 20
    room one oh one = Room 101
    room one o one = room one oh one
    flight b a two four nine = Flight BA249
    a hundred and five = 105
    one hundred five = one hundred and five
    twelve hundred people = 1,200 people
    two million three hundred thousand and six = 2,300,006
    two point three million = 2.3 million
    two and a half million = 2,500,000
    two thousand three thousand = 2000, 3000
    between one hundred and two hundred = between 100 and 200
    no one came = No one came.
    someone came = some one came
    one of them = 1 of them
    twenty three ≠ two three
    fifteen ≠ one five
    fifteen ≠ 1 5
    thirteen ≠ 30
    zero four ≠ 4
    007 ≠ 7
    1.5 ≠ 15
    four ≠ for
    four ≠ fourth
    three point one four = 3.14
    point five = 0.5
    zero point five = .5
    nought point oh five = 0.05
    three point one four ≠ 3.41
    version two point one point three = version 2.1.3
    minus five degrees = -5°
    negative five = −5
    -5 ≠ 5
    twenty degrees celsius = 20°C
    20°C ≠ 20°F
    five to ten days = 5-10 days
    ten to fifteen percent = 10-15%
    covid nineteen = COVID-19
    twelve per cent = 12%
    12% ≠ 12
    12% ≠ $12
    three quarters = 3/4
    one and a half = 1 1/2
    one and a half = 1½
    two and a half hours = 2.5 hours
    two thirds = 2/3
    twenty four seven = 24/7
    one twenty over eighty = 120/80
    the twenty first time = the 21st time
    the hundredth time = the 100th time
    first = 1st
    the 21st time ≠ 21st time
    the fourth of july = 4th July
    ten thousand = 10 000
    four k = 4K
    fifty dollars = USD 50
    five hundred rupees = Rs. 500
    two to one = 2:1
    x < 5 ≠ x > 5
    jo dot lee at example dot org = jo.lee@example.org
    for example = e.g.
    i b m's = IBM's
    going to get them = goin' to get 'em
    ischaemic oedema needs catheterisation = ischemic edema needs catheterization
    S1: hello S2: hi = hello hi
    0:00 hello 0:05 there = hello there
    0.0s - 2.5s: hello = hello
    a twenty second delay = a 20-second delay
    wait a second = Wait a second!
    in nineteen eighty four = in 1984
    in nineteen oh five = in 1905
    two thousand and nine = 2009
    twenty twenty one = 2021
    the nineteen nineties = the 1990s
    the eighties = the '80s
    1984 ≠ 1948
    june the third = June 3
    the third of june = 3 June
    the third of june = the 3rd of June
    january fifth twenty twenty = Jan. 5, 2020
    march fourth twenty twenty one = 3/4/2021
    march fourth twenty twenty one = 2021-03-04
    june third ≠ July 3
    at seven o'clock = at 7:00
    at seven oh five p m = at 7:05 p.m.
    at seven pm = at 7PM
    half past seven = 7:30
    a quarter to eight = 7:45
    7.30 = 7:30
    7 am ≠ 7 pm
    7:15 ≠ 7:50
    forty dollars = $40
    forty dollars = $40.00
    a dollar = $1
    one euro = €1
    a forty dollar fine = a $40 fine
    four dollars and five cents = $4.05
    four dollars fifty = $4.50
    four ninety nine = $4.99
    ninety cents = $0.90
    three pounds fifty = £3.50
    two point five billion dollars = $2.5 billion
    five million dollars = $5M
    fifty thousand = 50k
    five to ten dollars = $5-10
    $40 ≠ €40
    $40 ≠ 40
    $4.99 ≠ £4.99
    $4.99 ≠ 499
    $4.99 ≠ 4.99
    five kilograms = 5 kg
    five millimetres = 5mm
    ten pounds = 10 lbs
    sixty miles per hour = 60 mph
    five milligrams per kilogram = 5 mg/kg
    5 mg ≠ 5 kg
    5 mm ≠ 5
    5 mg ≠ 5 mcg
    number five = No. 5
    number five = #5
    henry the eighth = Henry VIII
    world war two = World War II
    r and d = R&D
    a t and t = AT&T
    c plus plus = C++
    C++ ≠ C
    jo at example dot com = jo@example.com
    the f b i = the F.B.I.
    the f b i = the FBI
    an m p three = an MP3
    h two o = H2O
    two p h ds = two PhDs
    a double l = A-L-L
    the f b i ≠ the FBA
    it's late = it is late
    it's been late = it has been late
    it's late = its late
    it is late ≠ it has late
    it is late ≠ its late
    she'd left = she had left
    she'd leave = she would leave
    I can't = i cannot
    I can't = i cant
    I can't ≠ I can
    I won't = I will not
    I won't ≠ I want
    they're here = theyre here
    let's go = lets go
    i do n't think it 's so = I don't think it's so
    i don t know = I don't know
    Ann's here = Ann is here
    Ann's book = anns book
    the dogs' bowls = the dogs bowls
    the dogs bark ≠ the dog is bark
    Ann's book ≠ Ann book
    we'll see ≠ well see
    he'll go ≠ hell go
    I'll go ≠ ill go
    she'd go ≠ shed go
    I'd go ≠ id go
    they're here ≠ their here
    'cause I can = because I can
    I'm gonna go = I am going to go
    the colour of my neighbour's tyres = the color of my neighbor's tires
    colourblind = colour blind
    alright = all right
    O.K. = okay
    naïve café = naive cafe
    Dr. Lee of Elm St. = doctor lee of elm street
    St. Paul = saint paul
    Mr. Lee ≠ Mrs. Lee
    doctor lee ≠ drive lee
    health care = healthcare
    never the less = nevertheless
    a well-known x-ray = a well known xray
    every one can log in = everyone can login
    now here ≠ nowhere
    the rapist ≠ therapist
    so me ≠ some
    an ice cake ≠ a nice cake
    we re ≠ were
    um so er yes = so yes
    go to the ER ≠ go to the
    uh-huh ≠ uh-uh
    my aunt (who lives abroad) called = my aunt, who lives abroad, called
    my aunt (who lives abroad) called ≠ my aunt called
    the drug (aspirin) works = the drug aspirin works
    so [noise] we <unk> left (door slams) {cough} *sighs* = so we left
    (upbeat music) hello = hello
    it was ((very)) good = it was very good
    <|0.00|> hello<|1.20|> %HESITATION there !SIL = hello there
    1\\n00:00:01,000 --> 00:00:02,500\\nHello\\n\\n2\\n00:00:03,000 --> 00:00:04,000\\nthere = hello there
    WEBVTT\\n\\n00:01.000 --> 00:02.000\\n<v Ann>Hello = hello
    [0.00s -> 2.50s] Hello (00:03) there = hello there
    00:00:05 Hello\\n00:00:09 there = hello there
    [SPEAKER_00]: Hello. SPEAKER_01: Hi. = hello hi
    Speaker 1 (00:05): Hello. Speaker B: Hi. = hello hi
    Agent: Hello. Customer: Hi. = hello hi
    Ann: Hello\\nBob Lee: Hi = hello hi
    [00:01] Ann: Hello. [00:02] Bob: Hi. [00:03] Ann: Bye. = hello hi bye
    Warning: wet floor = warning wet floor
    Diagnosis: flu. Plan: rest. = diagnosis flu plan rest
    the speaker two rows back = the speaker 2 rows back
    10:30 is fine = ten thirty is fine
    take 1-2 tablets ≠ take 12 tablets
    100-200 ≠ 100200
    555-0123 = 5550123
    1/2 ≠ one two
    half a million = 500,000
    half a million ≠ five hundred thousand
    July 4th ≠ the fourth of July
    the nineteen hundreds = the 1900s
    ten square metres = 10 m²
    ten squared = 10²
    10² ≠ 102
    10 m² ≠ 10 m³
    x ≤ 5 ≠ x ≥ 5
    ₽5 ≠ ₱5
    six foot two = 6'2"
    thirty seven celsius = 37 C
    five dollars an hour = $5/hour
    twenty breaths per minute = 20 breaths/min
    stage four = stage IV
    type one diabetes = type I diabetes
    IV fluids ≠ four fluids
    john the twenty third = John XXIII
    a part ≠ apart
    a symptomatic patient ≠ asymptomatic patient
    a while = awhile
    a-typical = atypical
    the UM campus ≠ the campus
    seen in ER today ≠ seen in today
    seen in ER today = seen in e r today
    SO UM YES <laugh> = so yes
    mm-hmm ≠ mm-mm
    read (the music) now ≠ read now
    fish &amp; chips isn&#39;t it = fish and chips isn't it
    JOHN: Hello = hello
    DR. OKAFOR: Hello = hello
    PLAN: rest ≠ rest
    >> Ngozi: Hello = hello
    [00:00:03] Ngozi: Hello = hello
    Ngozi Eze (00:03):\\nHello = hello
    Ngozi Eze  0:03\\nHello\\n\\nLi Wei  12:09\\nHi = hello hi
    **Ngozi:** Hello\\n**Wei:** Hi = hello hi
    Q: why A: because = why because
    Doctor: hello Patient: hi = hello hi
    00:01.000 --> 00:02.000 align:start\\nHello = hello
    0:00:01.000,0:00:02.000\\nHello = hello
    """,
    "de": """
    einundzwanzig Tage = 21 Tage
    hundert Euro = 100 €
    fünf Prozent = 5%
    zwei Komma fünf Kilometer = 2,5 km
    im Jahr neunzehnhundertachtzig = im Jahr 1980
    am dritten Mai = am 3. Mai
    eins zwei drei vier = 1234
    null acht neun = 089
    zum Beispiel äh heute = z. B. heute
    1.250,50 = 1250,50
    MASSNAHME = Maßnahme
    Haus Tür = Haustür
    er ging (lacht) heim = er ging heim
    drei Euro fünfzig = 3,50 €
    zehn Uhr dreißig = 10:30 Uhr
    Müller = Mueller
    fünf bis zehn = 5-10
    zweieinhalb = 2,5
    zehn Quadratmeter = 10 m²
    minus fünf Grad = -5 °C
    acht Uhr dreißig = 8.30 Uhr
    5-10 ≠ 510
    1/2 ≠ 12
    x < 5 ≠ x > 5
    2,5 ≠ 25
    2,400 ≠ 2400
    ein Hund ≠ eine Hund
    zahlen ≠ zählen
    """,
    "fr": """
    quatre-vingt-dix-sept ans = 97 ans
    septante ans = 70 ans
    le premier mai = le 1er mai
    dix pour cent = 10 %
    cinq dollars = 5 $
    il fait moins trois = il fait -3
    dix heures trente = 10h30
    Monsieur Roy = M. Roy
    un œuf d’ ici = un oeuf d'ici
    dix-neuvième siècle = XIXe siècle
    mille neuf cent quatre-vingt = 1980
    il a ≠ il à
    """,
    "es": "veintiún años = 21 años\ndos mil trescientos = 2.300\nel año ≠ el ano\ncinco euros = €5",
    "pt": "dezesseis dias = 16 dias\ndezasseis dias = 16 dias",
    "it": "ventitré anni = 23 anni\nè in città = e' in citta'\ne ≠ è\ndieci e trenta = 10:30",
    "vi": "hòa bình = hoà bình\nmột ngàn = 1000\nmá ≠ ma",
    "nl": "eenentwintig dagen = 21 dagen",
    "tr": "IŞIK İYİ = ışık iyi\nyüzde on = %10\nAnkara'da = ankarada\nsır ≠ sir",
    "ru": "ёлка = елка\nза́мок = замок\nдве тысячи рублей = 2000 рублей\nпять процентов = 5%\nмой ≠ мои",
    "el": "ΚΑΛΟΣ ΚΑΙΡΟΣ = καλός καιρός\nπότε ≠ ποτέ",
    "ar": "كَتَبَ أحمد = كتب احمد\nجـــميل = جميل\nثلاثة كتب = ٣ كتب\nكتب ≠ كتاب",
    "fa": "می‌روم = می روم\nعلي = علی\nسه کتاب = ۳ کتاب",
    "he": 'בֹּקֶר טוֹב = בקר טוב\nצה"ל = צה״ל',
    "hi": "ज़रूर = जरूर\nहाँ = हां\nहिन्दी = हिंदी\nपच्चीस लोग = २५ लोग\nकिताब ≠ कताब",
    "zh": """
    這個問題 = 这个问题
    二零二四年 = 2024年
    两个人 = 2个人
    三点五 = 3.5
    三万人 = 3万人
    零下五度 = -5度
    百分之二点五 = 2.5％
    他（我的老师）来了 = 他，我的老师，来了
    三分之一 = 1/3
    十点三十分 = 10:30
    1.5万 = 15000
    嗯我知道 = 我知道
    三分之一 ≠ 3/1
    30% ≠ 30
    十四 ≠ 40
    """,
    "ja": """
    千五百円 = 1,500円
    ｺｰﾋｰ = コーヒー
    りんご = リンゴ
    十パーセント = 10%
    はい（笑） = はい
    えーと人々 = 人人
    かき ≠ かぎ
    """,
    "ko": "아버지가 방에 = 아버지가방에\n세 명 = 3명\n이십일 층 = 21층\n사과 ≠ 사자",
}


def pairs():
    for language, lines in PAIRS.items():
        for line in lines.strip().split("\n"):
            one, sign, other = re.split(" ([=≠]) ", line.strip().replace("\\n", "\n"))
            yield pytest.param(language, one, other, sign == "=", id=f"{language}: {line.strip()}")


def scored(references, hypotheses, language):
    references, hypotheses = pa.chunked_array([references]), pa.chunked_array([hypotheses])
    normalizer = choose_normalizer(references, None, language)
    return score(references, [hypotheses], normalizer, Workers(), language=language).models[0].to_pylist()


@pytest.mark.parametrize(("language", "one", "other", "is_same"), list(pairs()))
def test_a_pair(language, one, other, is_same):
    for row in scored([one, other], [other, one], language):
        assert (set(row["alignment"]) == {"C"}) == is_same, (row["normalized_hypothesis"], row["alignment"])


@pytest.mark.parametrize(
    ("language", "reference", "hypothesis", "alignment"),
    [
        ("en", "six two nine four", "6274", "CCSC"),
        ("en", "six two nine four", "624", "CCDC"),
        ("en", "six two nine four", "6.294", "CICCC"),
        ("en", "dial 6294 now", "dial six two seven four now", "CSC"),
        ("en", "1234 and five six seven eight", "one two three four and 5678", "CCCCCC"),
        ("en", "the ice cream melted", "a icecream melts", "SCCS"),
        ("en", "seen in ER today", "SEEN IN ER TODAY", "CCCC"),
        ("en", "so um yes", "So UM, yes.", "CC"),
        ("de", "eins zwei drei " * 30, "1 2 3 " * 30, "C" * 90),
        ("de", "sechs zwei neun vier", "6274", "CCSC"),
    ],
)
def test_only_what_was_misheard_counts(language, reference, hypothesis, alignment):
    assert scored([reference], [hypothesis], language)[0]["alignment"] == alignment

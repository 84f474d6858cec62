"""Errors on tagged entities, numbers and listed terms."""

import json

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.scoring.alignment import align
from misheard_ingest.scoring.tagged_words import errors_on
from raw_studies import as_csv, command, ingested, refusal

STUDY = "utterances: {path: test.csv, reference: text, entities: tags}\nmodels: {new: {hypothesis: hyp}}\n"


def files(reference, hypothesis, tags=(), terms=""):
    rows = ("id", "text", "hyp", "tags"), ("a", reference, hypothesis, json.dumps(tags))
    return {"test.csv": as_csv(*rows), "terms.txt": terms}


def counts(raw):
    [row] = raw.rows("select measurement, weight from raw.measurements")
    return row


def spans(marked):
    """The text without its bars, and the span between each two."""
    parts = marked.split("|")
    ends = [len("".join(parts[: at + 1])) for at in range(len(parts) - 1)]
    return "".join(parts), [
        {"class": "X", "start": a, "end": b} for a, b in zip(ends[::2], ends[1::2], strict=True)
    ]


@pytest.mark.parametrize("by_text", [False, True])
@pytest.mark.parametrize(
    ("marked", "hypothesis", "expected"),
    [
        ("Thanks, |Anne Ward|.", "thank you and ward", (1, 2)),
        ("Um, [cough] I'm |Anne| from sales", "i am anne from sails", (0, 1)),  # words go, and one splits
        (
            "It was twenty five dollars, |Bo|, not ten",
            "it was $25 bow not 11",
            (1, 1),
        ),  # words merge before it
        ("We made |twenty five| more", "we made 26 more", (1, 1)),  # and in it
        ("Ask |Mary-Jo Li| about it", "ask mary joe lee about it", (2, 3)),
        ("That is |Smith|'s view", "that is myths view", (1, 1)),
        ("Ask |Anne Ward| about it", "ask anne the ward about it", (1, 2)),  # an insertion inside counts
        ("Ask |Anne| |Ward| about it", "well ask anne and ward about it", (0, 2)),  # one between does not
        ("Ask |Anne Ward| about it", "", (2, 2)),
        ("我叫|王明|很高兴", "我叫王名很高", (1, 2)),
    ],
)
def test_tags_survive_normalising(tmp_path, marked, hypothesis, expected, by_text):
    reference, tags = spans(marked)
    if by_text:
        tags = [{"type": "X", "text": reference[tag["start"] : tag["end"]].upper()} for tag in tags]
    study = STUDY + "metrics: [{entity_wer: x}]"
    assert counts(ingested(tmp_path, study, files(reference, hypothesis, tags))) == expected


def test_a_tag_whose_words_are_absent_is_reported(tmp_path):
    tags = [{"type": "X", "text": "Anne"}, {"type": "X", "text": "Ann"}]
    raw = ingested(tmp_path, STUDY + "metrics: [{entity_wer: X}]", files("ask Anne", "ask anne", tags))
    assert counts(raw) == (0, 1)
    assert "1 tag not counted, for the words are not in the reference of 'a'" in raw.notes


def test_spans_that_count_words_are_refused(tmp_path):
    tags = [{"class": "X", "start": at, "end": at + 1} for at in range(3)]
    assert "cut a word of the reference" in refusal(tmp_path, STUDY, files("Please ask Anne", "ask", tags))


def test_init_offers_the_wer_on_names(tmp_path, monkeypatch):
    tags = json.dumps([{"type": "CITY", "text": "Rome"}, {"type": "PER", "text": "Anne"}])
    rows = [
        (f"u{n}", f"Anne flew to Rome on day {n}", f"and flew to rome on day {n}", tags) for n in range(9)
    ]
    (tmp_path / "test.csv").write_text(as_csv(("id", "reference", "hypothesis", "entities"), *rows))
    monkeypatch.chdir(tmp_path)
    assert command("init", "test.csv").exit_code == 0
    raw = ingested(tmp_path, (tmp_path / "study.yml").read_text(), {})
    assert raw.column("select metric from raw.metrics") == ["wer", "entity_wer(PER)"]
    assert raw.rows("select sum(measurement), sum(weight) from raw.measurements") == [(9, 9)]


def test_a_release_misses_no_term_in_utterances_that_came_after_it(tmp_path):
    study = """
        utterances: {path: test.csv, reference: text}
        models: {v1: {path: v1.csv, hypothesis: hyp}, v2: {path: v2.csv, hypothesis: hyp}}
        releases: [v1, v2]
        terms: terms.txt
    """
    given = {
        "test.csv": "id,text\na,Acme\nb,Acme\n",
        "v1.csv": "id,hyp\na,acme\n",
        "v2.csv": "id,hyp\na,acme\nb,acne\n",
    }
    raw = ingested(tmp_path, study, given | {"terms.txt": "Acme"})
    assert raw.rows("select model_id, measurement from raw.measurements order by all") == [
        (1, 0),
        (2, 0),
        (2, 1),
    ]
    assert raw.column("select model_id from raw.term_outcomes where kind = 'missed'") == [2]


def test_errors_on_earnings_calls_names_are_near_a_plain_alignments(tmp_path, real_data):
    assert command("init", real_data / "earnings21", "--out", tmp_path / "study.yml").exit_code == 0
    raw = ingested(tmp_path, (tmp_path / "study.yml").read_text(), {})
    rates = raw.rows("""
        select model, 100 * sum(measurement) / sum(weight) from raw.measurements
        natural join raw.metrics natural join raw.models where metric = 'entity_wer(PERSON)' group by 1
    """)
    expected = {"google": 49.9, "amazon": 47.5, "microsoft": 46.3, "speechmatics": 53.4}
    assert dict(rates) == pytest.approx(expected, abs=3)


def test_numbers_need_no_tags(tmp_path):
    texts = (
        "we sold fifteen cars for $3.50 in May",
        "he sold 50 cars for three dollars fifty in June",
    )
    assert counts(ingested(tmp_path, STUDY + "metrics: [{entity_wer: NUMBER}]", files(*texts))) == (1, 2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("metrics: [{entity_wer: PERSONS}]", "no entity is tagged 'PERSONS'. Did you mean 'PERSON'?"),
        ("metrics: [{entity_wer: NUMBER}]", "no normalised reference has such a word"),
        ("metrics: [term_error_rate]", "term_error_rate needs `terms`"),
        ("terms: terms.txt", "terms.txt has no terms"),
        ("terms: test.csv\nmetrics: term_error_rate", "no reference has any of its terms"),
        ("terms: absent.txt", "absent.txt"),
    ],
)
def test_a_metric_with_nothing_to_count_is_refused(tmp_path, settings, message):
    given = files("ask Anne", "ask", [{"type": "PERSON", "text": "Anne"}], "# none yet")
    assert message in refusal(tmp_path, STUDY + settings, given)


words = st.lists(st.sampled_from("abc"), max_size=8)


@given(words.filter(bool), words)
def test_an_entity_that_is_the_whole_reference_has_its_errors_but_those_at_the_ends(said, heard):
    alignment = align(said, heard)
    peer = jiwer.process_words(" ".join(said), " ".join(heard))
    outside = len(alignment) - len(alignment.strip("I"))
    expected = peer.substitutions + peer.deletions + peer.insertions - outside
    assert errors_on([1] * len(said), alignment) == (expected, len(said))


TERMS = "\ufeffGOLDMAN\r\nGoldman Sachs & Co\r\n\r\nAT&T\r\n3M\r\nAcme\r\nACME\r\nUm\r\n"


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        (
            "from Goldman Sachs and Co. today",
            "from goldman sachs & co today",
            [("Goldman Sachs & Co", "right", None)],
        ),
        (
            "from Goldman Sachs & Co",
            "from goldman socks and co",
            [("Goldman Sachs & Co", "missed", "goldman socks and co")],
        ),
        ("at three M and AT&T", "at 3M and AT and T", [("3M", "right", None), ("AT&T", "right", None)]),
        ("it is Acme's turn", "it is acne turn", [("Acme", "missed", "acne")]),
        ("we like Acme now", "we like now", [("Acme", "missed", "")]),
        ("we like Acme now", "we like act me now", [("Acme", "missed", "act me")]),
        ("Acme cures acne", "acme cures acme", [("Acme", "invented", "acne"), ("Acme", "right", None)]),
        ("the Acme", "acme said", [("Acme", "right", None)]),  # two substitutions cost as little
        ("Acme is not acmeist", "acme is not", [("Acme", "right", None)]),
    ],
)
def test_each_mention_of_a_term_is_judged(tmp_path, reference, hypothesis, expected):
    raw = ingested(
        tmp_path, STUDY + "terms: terms.txt\nlanguage: en", files(reference, hypothesis, terms=TERMS)
    )
    assert (
        raw.rows("select term, kind, other_words from raw.term_outcomes where n_mentions order by all")
        == expected
    )
    kinds = [kind for _, kind, _ in expected]
    assert counts(raw) == (kinds.count("missed"), len(kinds) - kinds.count("invented"))
    assert raw.column("select metric from raw.metrics") == ["wer", "term_error_rate"]
    assert "1 term left out, for normalising leaves no word: 'Um'" in raw.notes

"""Findings name the real cause: not a recording, a few sentences or a runaway, and at its own edge."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import Corpus, statistics
from factories import query, write_study
from raw_studies import command

ERRORS = "sentence_error_rate"
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def findings_of(corpus, errors, words=None):
    kind, words = (ERRORS, np.ones(len(corpus))) if words is None else ("wer", words)
    rows = statistics(corpus, [(errors, words)], kind)
    return rows[rows.role == "finding"].sort_values(["is_significant", "potential"], ascending=False)


def items_of(corpus, findings):
    return [dict(corpus.items[item - 1] for item in item_ids) for item_ids in findings.item_ids]


@pytest.fixture(scope="module")
def calls_db(shared_db):
    """Twelve calls of ten speakers. One is ruined, three sentences are hard, and so are the longest clips."""
    random, n = np.random.default_rng(1), 6000
    speaker, sentence = random.integers(120, size=n), random.integers(150, size=n)
    table = pd.DataFrame(
        {
            "id": range(n),
            "speaker": [f"s{number}" for number in speaker],
            "call": [f"call-{number}" for number in speaker // 10],
            "sector": np.where(speaker < 10, "mining", "other"),
            "text": [f"sentence {number}" for number in sentence],
            "topic": np.where(sentence < 9, "drugs", "chat"),
            "gender": np.array(["female", "male"])[speaker % 2],
            "seconds": random.uniform(1, 32, n).round(2),
        }
    )
    chance = np.select([speaker < 10, sentence < 3, table.seconds > 30], [0.6, 0.95, 0.6], 0.05)
    table["old"] = (random.random(n) > chance).astype(int)
    table["new"] = (random.random(n) > np.where(table.gender == "male", 0.15, 0.03)).astype(int)
    table["third"] = (random.random(n) > np.where(table.gender == "male", 0.2, 0.05)).astype(int)
    utterances = {"path": "utterances.csv", "speaker": "speaker", "recording": "call", "reference": "text"}
    models = {name: {"correct": name} for name in ("old", "new", "third")}
    settings = {
        "utterances": utterances,
        "models": models,
        "attributes": ["sector", "topic", "gender", "seconds"],
    }
    return shared_db("calls", lambda folder: write_study(folder, table, **settings)), table


def test_one_recording_and_a_few_repeated_sentences_are_leads_that_name_them(calls_db):
    rows = query(calls_db[0], "from coverage where model = 'old'").set_index("subgroup")
    assert not rows.is_significant[["sector=mining", "topic=drugs"]].any()
    assert rows.reason["sector=mining"] == 'all of it is one recording: "call-0"'
    assert rows.reason["topic=drugs"].startswith("3 sentences make")
    assert all(f'"sentence {number}"' in rows.reason["topic=drugs"] for number in range(3))


def test_a_cliff_is_named_by_its_edge_and_its_label_gives_its_utterances(calls_db):
    db, table = calls_db
    [found] = query(db, "from findings where model = 'old' and is_significant").itertuples()
    assert found.subgroup == "seconds>30"
    inside = table[table.seconds > 30]
    assert found.metric_value == pytest.approx(inside.old.mean())
    assert found.potential == pytest.approx((table.old.mean() - inside.old.mean()) * len(inside) / len(table))
    assert (found.hard_for, found.covers) == ("only this model", "seconds=high")
    for name in (found.subgroup, found.subgroup_id, " Seconds > 30.0"):
        assert set(query(db, "from subgroup_utterances(?)", name).utterance_id) == set(inside.id.astype(str))
    assert "seconds>30" in command("explain", "--model", "old", "--db", db).output


def test_a_weakness_that_other_models_share_says_so(calls_db):
    rows = query(calls_db[0], "from findings where model = 'new' and is_significant")
    assert rows[["subgroup", "hard_for"]].to_numpy().tolist() == [["gender=male", "2 of 3 models"]]


@pytest.mark.parametrize("old", [None, "new"])
def test_any_groups_shapley_values_match_their_definition(calls_db, old):
    db, table = calls_db
    masks = {
        "gender=male": table.gender == "male",
        "seconds<=4.5": table.seconds <= 4.5,
        "topic=drugs": table.topic == "drugs",
    }
    scores = table.old - (table[old] if old else 0)

    def worth(items):
        return scores[np.all([masks[item] for item in items] or [table.id >= 0], axis=0)].mean()

    orders = [(a, b, c) for a in masks for b in masks for c in masks if len({a, b, c}) == 3]
    expected = {
        item: np.mean([worth(o[: o.index(item) + 1]) - worth(o[: o.index(item)]) for o in orders])
        for item in masks
    }
    rows = query(db, "from explain_subgroup('old', ?, old_model := ?)", ", ".join(masks), old)
    assert dict(zip(rows.item, rows.shapley, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("label", ["gender=robot", "gender=male, nonsense", "gender>3", "seconds>soon", None])
def test_a_label_with_an_unknown_part_has_no_utterances(calls_db, label):
    assert query(calls_db[0], "from subgroup_utterances(?)", label).empty


def test_a_runaway_makes_no_finding(random):
    corpus = Corpus.draw(random, 3000, 300)
    words = np.full(3000, 10)
    rare = np.flatnonzero(corpus.values["accent"] == 3)
    errors = random.binomial(words, np.where(corpus.values["accent"] == 3, 0.13, 0.1))
    errors[rare[0]] += 200
    assert not findings_of(corpus, errors, words).is_significant.any()


@pytest.mark.parametrize("seed", range(8))
def test_every_confirmed_row_excludes_zero_and_every_confirmed_item_is_named(seed):
    random = np.random.default_rng(seed)
    corpus = Corpus.draw(random, 3000, 60).with_numbers(random)
    shifts = sum(random.normal(0, 0.4, 5)[column] for column in corpus.values.values())
    wrong = random.random(3000) < 0.15 * np.exp(shifts + corpus.by_speaker(random, 0.3))
    rows = statistics(corpus, [(wrong, np.ones(3000))], ERRORS).query("is_significant")
    assert len(rows) > 2
    assert (rows.ci_low * rows.ci_high > 0).all()
    found = rows[rows.role == "finding"]
    alone = [
        ids
        for ids, edges in zip(found.item_ids, found.edges, strict=True)
        if len(ids) == 1 and not len(edges)
    ]
    named = {item for ids in [*alone, *found.covered_item_ids] for item in ids}
    assert named == set(rows.query("role == 'item' and effect > 0").item_id)


def test_an_audited_group_has_its_own_row_though_its_men_fare_worst(random):
    corpus = Corpus.draw(random, 12_000, 400)
    audited, men = corpus.values["accent"] == 1, corpus.values["gender"] == 1
    found = findings_of(corpus, random.random(12_000) < 0.1 + 0.08 * audited + 0.2 * (audited & men))
    assert {"accent": 1} in items_of(corpus, found[found.is_significant])


def test_a_measurement_does_not_hide_the_group_that_it_goes_with(random):
    corpus = Corpus.draw(random, 8000, 400).with_numbers(random, ("duration",))
    is_short = corpus.values["duration"] == 0
    corpus.values["accent"] = (random.random(8000) < np.where(is_short, 0.6, 0.1)) * 1
    found = findings_of(corpus, random.random(8000) < 0.1 + 0.2 * is_short)
    assert items_of(corpus, found[found.is_significant]) == [{"duration": 0}, {"accent": 1}]


def test_everyone_reading_the_same_two_sentences_does_not_hide_an_accent(random):
    corpus = Corpus.draw(random, 2000, 500)
    corpus.units["prompt"] = np.arange(2000) % 2
    wrong = random.random(2000) < 0.1 + 0.1 * corpus.units["prompt"] + 0.25 * (corpus.values["accent"] == 1)
    assert items_of(corpus, findings_of(corpus, wrong).query("is_significant")) == [{"accent": 1}]


def test_a_weakness_that_is_a_bin_keeps_the_bins_name(random):
    corpus = Corpus.draw(random, 6000, 300).with_numbers(random)
    found = findings_of(corpus, random.random(6000) < 0.1 + 0.2 * (corpus.values["duration"] == 2))
    assert items_of(corpus, found[found.is_significant]) == [{"duration": 2}]


def test_a_steady_slope_is_one_finding(random):
    corpus = Corpus.draw(random, 60_000, None).with_numbers(random)
    found = findings_of(corpus, random.random(60_000) < 0.02 + corpus.numbers["duration"] ** 2 / 3000)
    assert found.is_significant.sum() == 1


def test_a_hundred_rare_accents_give_a_few_leads(random):
    speakers = np.arange(5000) % 500
    corpus = Corpus(speakers, {"accent": speakers // 5})
    rows = statistics(
        corpus, [(random.random(5000) < 0.2 * np.exp(corpus.by_speaker(random, 0.7)), np.ones(5000))], ERRORS
    )
    assert 1 <= len(rows.query("is_lead and effect > 0")) <= 3

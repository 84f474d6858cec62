"""References correct the estimates only where they are a random part."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from factories import write_study
from misheard_ingest.corpus.assembly import read_corpus
from misheard_ingest.corpus.attributes import collect_attributes
from misheard_ingest.corpus.reference_sampling import CHANCE_LIMIT, imbalances, referenced_share
from misheard_ingest.raw.tables import create_estimator_tables
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.loading import load_study
from misheard_ingest.workers import Workers

N = 1000
NUMBERS = np.arange(N)
SHUFFLED = np.random.default_rng(0).permutation(N)
DOUBT = np.random.default_rng(1).random(N)


def judged(folder, is_referenced, **estimator):
    table = pd.DataFrame({"id": [f"u{n}" for n in NUMBERS], "speaker": NUMBERS % 100, "text": "a"})
    table = table.assign(
        reference=table.text.where(is_referenced), site=np.where(NUMBERS % 4, "north", "south")
    )
    utterances = {"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "reference"}
    settings = {"utterances": utterances, "models": {"m": {"hypothesis": "text"}}, "attributes": ["site"]}
    study, notes = load_study(write_study(folder, table, estimator=estimator, **settings)), []
    corpus = read_corpus(study, Cache(folder), Workers())
    with duckdb.connect() as connection:
        create_estimator_tables(connection)
        connection.register("given", table.assign(doubt=DOUBT))
        connection.execute("""
            insert into estimator.estimates by name
            select 'default' as estimator, id as utterance_id, 0.5 as estimated_wer, 1 as expected_words,
                0 as interval_low, doubt as interval_high
            from given
        """)
        attributes = collect_attributes(study, corpus, {}, connection, [])
        return referenced_share(study, corpus, attributes, connection, notes), notes[0]


@pytest.mark.parametrize(
    "is_referenced", [SHUFFLED < 200, NUMBERS % 100 < 20], ids=["utterances", "speakers"]
)
def test_a_random_part_corrects(tmp_path, is_referenced):
    share, note = judged(tmp_path, is_referenced)
    assert share == 0.2 and not note.is_caveat


@pytest.mark.parametrize(
    ("is_referenced", "estimator", "reason"),
    [
        (NUMBERS % 4 == 0, {}, "do not look random, since they cover"),
        (DOUBT > 0.9, {}, "of uncertain_errors=high and 0% of the rest"),
        (SHUFFLED < 29, {"references_are_random": True}, "at least 30"),
        (SHUFFLED < 200, {"references_are_random": False}, "the study says"),
    ],
)
def test_other_references_do_not(tmp_path, is_referenced, estimator, reason):
    share, note = judged(tmp_path, is_referenced, **estimator)
    assert share is None and note.is_caveat and reason in note.note


def test_the_study_may_vouch_for_them(tmp_path):
    assert judged(tmp_path, NUMBERS % 4 == 0, references_are_random=True)[0] == 0.25


@pytest.mark.parametrize("by_speaker", [False, True])
def test_a_random_draws_imbalance_is_in_standard_errors(by_speaker):
    random = np.random.default_rng(0)
    speakers = random.choice(300, 3000, p=random.dirichlet(np.full(300, 3)))
    draws = (random.random(3000)[speakers if by_speaker else slice(None)] < 0.2 for _ in range(300))
    scores = np.array([imbalances(draw, speakers, speakers % 3) for draw in draws])
    assert np.square(scores).mean() == pytest.approx(1, abs=0.2) and scores.max() < CHANCE_LIMIT

"""Each query of docs/queries.md, against pandas and jiwer on the Artie Bias Corpus's own files."""

import re

import jiwer
import pandas as pd
import pytest

from factories import query
from misheard.project import PROJECT
from misheard_ingest.study.loading import load_study
from published_rules import ADDED, published_normalizer

OLD, NEW = "amazon-en-US", "google-en-US"
PAGE = (PROJECT / "docs" / "queries.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
CHECKS = {}


def answers(question):
    return lambda check: CHECKS.setdefault(question, check)


@pytest.fixture(scope="module")
def db(shared_db, real_data):
    study = load_study(real_data / "artie" / "study.yml")
    study = study.model_copy(update={"normalizer": "whisper", "replace": ADDED})
    return shared_db("artie_whisper", lambda folder: study)


@pytest.fixture(scope="module")
def corpus(real_data):
    """By id: the metadata, `said`, `words`, and for two models their texts and errors."""

    def read(name):
        table = pd.read_csv(real_data / "artie" / name, sep="\t", keep_default_na=False)
        return table.set_index(table.path.str.replace(".wav", ".mp3"))

    table, normalize = read("artie-bias-corpus.tsv"), published_normalizer()
    table["said"] = table.sentence.map(normalize)
    table["words"] = table.said.str.split().str.len()
    for name, model in {"old": OLD, "new": NEW}.items():
        table[f"{name}_text"] = read(f"{model}.tsv").prediction.map(normalize)
        edits = map(jiwer.process_words, table.said, table[f"{name}_text"], strict=True)
        table[name] = [each.substitutions + each.deletions + each.insertions for each in edits]
    return table


def wer(rows, model="old"):
    return rows[model].sum() / rows.words.sum()


def group(corpus, label):
    items = dict(item.split("=") for item in label.split(", "))
    return corpus[(corpus[list(items)] == pd.Series(items)).all(axis=1)]


@answers("Which model is best overall?")
def best_model(rows, corpus):
    assert list(rows.model[:3]) == ["amazon-en-GB", OLD, NEW] and len(rows) == 9
    assert list(rows.metric_value[1:3]) == pytest.approx([wer(corpus), wer(corpus, "new")])


@answers("Whom does a model fail?")
def weaknesses(rows, corpus):
    assert rows.subgroup[0] == "accent=indian"
    assert rows.divergence[0] == pytest.approx(wer(group(corpus, "accent=indian")) - wer(corpus))


@answers("What drives each finding?")
def drivers(rows, corpus):
    sums = rows.groupby("subgroup").agg(shapley=("shapley", "sum"), divergence=("divergence", "first"))
    assert len(rows) > len(sums) > 0 and list(sums.shapley) == pytest.approx(list(sums.divergence))


@answers("Which words go wrong in a group?")
def confusions(rows, corpus):
    first = rows[rows.operation != "insertion"].iloc[0]
    times_said = (group(corpus, "accent=indian").said.str.split().explode() == first.reference_word).sum()
    assert len(rows) == 10 and first.rate_in_subgroup == pytest.approx(first.n_in_subgroup / times_said)


@answers("Which utterances should I listen to?")
def worst_utterances(rows, corpus):
    indian = group(corpus, "accent=indian")
    assert list(rows.word_errors) == list(indian.old[rows.utterance_id]) == list(indian.old.nlargest(10))


@answers("How does a model do on a group of my own?")
def own_group(rows, corpus):
    parts = corpus.groupby(corpus.sentence.str.contains("?", regex=False))
    assert list(rows.pooled) == pytest.approx([wer(part) for _, part in parts])


@answers("How does every model do on each accent?")
def accents(rows, corpus):
    expected = {accent: wer(part, "new") for accent, part in corpus.groupby("accent")}
    assert rows.set_index("accent")[NEW].to_dict() == pytest.approx(expected)


@answers("Which weaknesses do the models share?")
def shared_weaknesses(rows, corpus):
    models = rows.set_index("subgroup").models["accent=indian"].split(", ")
    assert OLD in models and "google-en-IN" not in models


@answers("Whom does a switch hurt or help?")
def switch(rows, corpus):
    effects = rows.set_index("subgroup").effect
    assert (effects["accent=england"], effects["accent=indian"]) == ("hurt", "helped")
    england = group(corpus, "accent=england")
    assert rows.gain[0] == pytest.approx(wer(england, "new") - wer(england))


@answers("Which utterances does the new model break?")
def broken(rows, corpus):
    assert sorted(rows.utterance_id) == sorted(corpus.query("old == 0 and new > 0").index) != []


@answers("What stands in the way of a release?")
def obstacles(rows, corpus):
    assert "accent=england" in set(rows.subgroup) and "accent=indian" not in set(rows.subgroup)


@answers("What should we collect next?")
def to_collect(rows, corpus):
    lead = rows.set_index("subgroup").loc["accent=australia"]
    assert lead.n_speakers == group(corpus, "accent=australia").client_id.nunique()
    assert lead.further_speakers > 0


def test_every_query_has_a_check():
    assert list(QUERIES) == list(CHECKS) and PAGE.count("```sql") == len(QUERIES)


@pytest.mark.parametrize("question", QUERIES)
def test_a_query_gives_the_right_answer(question, db, corpus):
    sql = QUERIES[question].replace("'old'", f"'{OLD}'").replace("'new'", f"'{NEW}'")
    CHECKS[question](query(db, sql), corpus)

"""docs/study.md says what the code does."""

import re
from pathlib import Path

import pytest
import yaml

from misheard_ingest.corpus.derived_attributes import DERIVED
from misheard_ingest.study import settings as study
from misheard_ingest.study import sources
from misheard_ingest.study.metrics import KINDS, Metric
from raw_studies import ingested

PAGE = (Path(__file__).parents[4] / "docs/study.md").read_text(encoding="utf-8")
FILES = {
    "test.csv": "id,speaker,text,action,location\na,s1,go on,go,none\nb,s2,stop it now,none,hall\n",
    "speakers.csv": "speaker,accent,age\ns1,us,25\ns2,uk,61\n",
    "old.csv": "id,transcript,action,location,latency\na,go,go,none,1\nb,stop,go,hall,2\n",
    "outputs.csv": "system,id,said\nold,a,go\nold,b,stop\nnew,a,go on\nnew,b,stop it\n",
    "new.csv": "id,transcript\na,go on\nb,stop it\n",
}


def table_under(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return [[cell.strip() for cell in row.split("|")] for row in re.findall(r"^\| (`.*) \|$", section, re.M)]


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Keys", study.Study),
        ("Sources", sources.SourceSection),
        ("Utterances", sources.Utterances),
        ("Metadata", sources.Metadata),
        ("Models", sources.Model),
        ("Estimator", study.Estimator),
    ],
)
def test_every_key_is_listed_with_its_default(heading, section):
    shared = sources.SourceSection.model_fields if sources.SourceSection in section.__mro__[1:] else ()
    assert {key: default for key, default, _ in table_under(heading)} == {
        f"`{key}`": "required" if field.is_required() else f"`{field.default}`" if field.default else ""
        for key, field in section.model_fields.items()
        if key not in shared
    }


def test_every_metric_is_listed_as_it_is_written_with_its_direction():
    rows = table_under("Metrics")
    metrics = [Metric.model_validate(yaml.safe_load(spelling.strip("`"))) for spelling, *_ in rows]
    assert [metric.kind for metric in metrics] == list(KINDS)
    assert [better == "higher" for _, _, better, _ in rows] == [metric.higher_is_better for metric in metrics]


def test_every_derived_attribute_is_listed():
    listed = [name.strip("`") for names, _ in table_under("Attributes") for name in names.split(", ")]
    assert sorted(listed) == sorted([*DERIVED, "predicted_COLUMN"])


def test_the_limits_are_the_codes():
    assert f"up to {study.MAX_MODELS} [models]" in PAGE
    assert f"up to {study.MAX_ATTRIBUTES} [attributes]" in PAGE
    assert f"from 2 to {study.MAX_BINS}" in PAGE


@pytest.mark.parametrize(
    "example", re.findall(r"```yaml\n(.*?)```", PAGE, re.S), ids=["asr", "long", "slots"]
)
def test_the_examples_run(tmp_path, example):
    raw = ingested(tmp_path, example, FILES)
    assert len(raw.rows("from raw.metrics")) == len(yaml.safe_load(example).get("metrics", ["wer"]))
    assert raw.column("select utterance_id from raw.utterances") == ["a", "b"]

"""The study's keys reach the scorer."""

import json

from raw_studies import ingested, refusal

ROWS = [
    {"id": "a", "lang": "de-AT", "ref": ["zwölf", "elf Stück"], "hyp": "11 Stk"},
    {"id": "b", "lang": "English", "ref": ["twelve", "a dozen"], "hyp": "12"},
    {"id": "c", "lang": "", "ref": ["douze"], "hyp": "13"},
]
FILES = {"t.jsonl": "\n".join(map(json.dumps, ROWS))}
STUDY = {
    "utterances": {"path": "t.jsonl", "id": "id", "reference": "ref", "language": "lang"},
    "models": {"m": {"hypothesis": "hyp"}},
    "replace": {"Stk": "Stück"},
}


def test_languages_replacements_and_several_references(tmp_path):
    raw = ingested(tmp_path, json.dumps(STUDY | {"language": "fr"}), FILES)
    assert raw.column("select alignment from raw.transcripts") == ["CC", "C", "S"]


def test_a_misspelt_language_is_refused(tmp_path):
    assert "`language: Frnch` names no language" in refusal(
        tmp_path, json.dumps(STUDY | {"language": "Frnch"}), FILES
    )

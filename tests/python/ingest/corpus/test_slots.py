"""Typed slots: the shapes they come in, and their two F1 scores."""

import json

import jiwer
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.slots import Slot, exact_terms, graded_terms, paired
from raw_studies import as_csv, as_jsonl, command, ingested, refusal

TEXT = "wake me at nine thirty on monday"
STUDY = """
utterances: {{path: {0}, reference: text, entities: slots}}
models: {{new: {{path: new.jsonl, predicted_entities: slots}}}}
"""
PREDICTED = as_jsonl(
    [{"id": "a", "slots": [{"type": "Time", "filler": "Nine  thirty"}]}, {"id": "b", "slots": []}]
)
SHAPES = {
    "fillers": [{"type": "time", "filler": "nine thirty"}, {"type": "day", "filler": "monday"}],
    "values": [{"slot": "time", "value": "nine thirty"}, {"slot": "day", "value": "monday"}],
    "names": [{"name": "time", "value": "nine thirty"}, {"name": "day", "value": "monday"}],
    "snips": [
        {"entity": "datetime", "slotName": "time", "rawValue": "nine thirty", "value": {"hour": 9}},
        {"entity": "datetime", "slotName": "day", "rawValue": "monday", "value": {"day": 1}},
    ],
    "mapping": {"time": "nine thirty", "day": "monday", "place": None},
    "mapping of lists": {"time": ["nine thirty"], "day": ["monday"]},
    "lists of fields": {"type": ["time", "day"], "text": ["nine thirty", "monday"]},
    "pairs": [["time", "nine thirty"], ["day", "monday"]],
    "one key each": [{"time": "nine thirty"}, {"day": "monday"}],
    "spans": [{"label": "time", "start": 11, "end": 22}, {"label": "day", "start": 26, "end": 32}],
    "triples": [[11, 22, "time"], [26, 32, "day"]],
    "tags": ["O", "O", "O", "B-time", "I-time", "O", "B-day"],
    "written tags": "O O O B-time I-time O B-day",
    "marked": "wake me at [time : nine thirty] on [day : monday]",
    "written pairs": "time=nine thirty; day=monday",
}


def values(raw):
    totals = "select metric, sum(measurement) / sum(weight) from raw.measurements natural join raw.metrics"
    return dict(raw.rows(f"{totals} group by 1"))


@pytest.mark.parametrize("form", ["jsonl", "json in csv", "python in csv"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_slots(tmp_path, shape, form):
    cell = SHAPES[shape]
    if form == "jsonl":
        name, content = (
            "test.jsonl",
            as_jsonl([{"id": "a", "text": TEXT, "slots": cell}, {"id": "b", "text": "hi"}]),
        )
    else:
        written = cell if isinstance(cell, str) else json.dumps(cell) if "json" in form else repr(cell)
        name, content = "test.csv", as_csv(("id", "text", "slots"), ("a", TEXT, written), ("b", "hi", ""))
    raw = ingested(tmp_path, STUDY.format(name), {name: content, "new.jsonl": PREDICTED})
    assert values(raw) == pytest.approx({"slot_f1": 2 / 3, "slu_f1": 2 / 3})
    assert set(raw.rows("select true_type, is_correct from raw.slot_pairs")) == {
        ("time", True),
        ("day", False),
    }


def test_a_parquet_map_is_a_mapping(tmp_path):
    slots = pa.array([[("time", "nine thirty"), ("day", "monday")], []], pa.map_(pa.string(), pa.string()))
    table = pa.table({"id": ["a", "b"], "text": [TEXT, "hi"], "slots": slots})
    pyarrow.parquet.write_table(table, tmp_path / "test.parquet")
    raw = ingested(tmp_path, STUDY.format("test.parquet"), {"new.jsonl": PREDICTED})
    assert values(raw)["slot_f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", ["name", "value", "text", "start"])
def test_a_slot_may_be_called_what_a_field_is(tmp_path, name):
    row = {"id": "a", "text": TEXT, "slots": {name: "bob", "type": "taxi", "day": "monday"}}
    raw = ingested(tmp_path, STUDY.format("new.jsonl"), {"new.jsonl": as_jsonl([row])})
    assert set(raw.column("select true_type from raw.slot_pairs")) == {name, "type", "day"}
    assert raw.column("select attribute from raw.attributes") == ["n_words"]


@pytest.mark.parametrize(
    "cell", ['[{"type": "time", "span": [3]}]', '[{"type": "time", ', "O B-time", "nine"]
)
def test_a_cell_in_no_known_shape_is_refused_with_its_place(tmp_path, cell):
    files = {
        "test.csv": as_csv(("id", "text", "slots"), ("b", "hi", ""), ("a", TEXT, cell)),
        "new.jsonl": PREDICTED,
    }
    assert refusal(tmp_path, STUDY.format("test.csv"), files).startswith(
        "test.csv, line 3: column 'slots' holds"
    )


def test_types_named_another_way_are_refused(tmp_path):
    files = {
        "test.csv": as_csv(("id", "text", "slots"), ("a", TEXT, "7=nine"), ("b", "hi", "")),
        "new.jsonl": PREDICTED,
    }
    assert "None is in common" in refusal(tmp_path, STUDY.format("test.csv"), files)


slots = st.lists(
    st.builds(Slot, st.sampled_from("xy"), st.sampled_from(["a", "ab", "a b", "b a c", "c"])), max_size=4
)


@given(slots, slots)
def test_both_scores_follow_their_definitions(true, predicted):
    n_equal = sum(min(true.count(slot), predicted.count(slot)) for slot in set(true))
    assert exact_terms(paired(true, predicted)) == (n_equal, (len(true) + len(predicted)) / 2)

    hits = false_alarms = misses = 0
    for distance in (jiwer.wer, lambda a, b: Levenshtein.distance(a, b) / max(len(a), len(b))):
        left = list(true)
        for slot in predicted:
            if same := [each for each in left if each.type == slot.type]:
                nearest = sorted(same, key=lambda each: distance(each.value, slot.value))[0]
                left.remove(nearest)
                cost = distance(nearest.value, slot.value)
                hits, false_alarms, misses = hits + 1, false_alarms + cost, misses + cost
            else:
                false_alarms += 1
        misses += len(left)
    expected = 2 * hits, 2 * hits + false_alarms + misses
    assert tuple(4 * term for term in graded_terms(true, predicted)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("shape", ["fillers", "mapping", "marked"])
@pytest.mark.parametrize("with_intents", [True, False])
@pytest.mark.parametrize("is_one_file", [True, False])
def test_init_finds_slots(tmp_path, monkeypatch, shape, with_intents, is_one_file):
    truth, outputs = [], []
    for n in range(30):
        intent = {"intent": "abc"[n % 3] + "_query"} if with_intents else {}
        truth.append(
            {"id": f"u{n}", "text": TEXT, "accent": ["us", "uk"][n % 2], "slots": SHAPES[shape]} | intent
        )
        outputs.append(
            {"id": f"u{n}", "pred_slots": {"day": "monday"}} | {f"pred_{k}": v for k, v in intent.items()}
        )
    files = {"test.jsonl": truth, "new.jsonl": outputs}
    if is_one_file:
        files = {"test.jsonl": [a | b for a, b in zip(truth, outputs, strict=True)]}
    monkeypatch.chdir(tmp_path)
    for name, records in files.items():
        (tmp_path / name).write_text(as_jsonl(records))
    assert command("init", *files).exit_code == 0
    raw = ingested(tmp_path, (tmp_path / "study.yml").read_text(), {})
    assert raw.column("select metric from raw.metrics") == ["accuracy"] * with_intents + ["slot_f1", "slu_f1"]
    assert values(raw)["slot_f1"] == pytest.approx(2 / 3)
    assert raw.column("select attribute from raw.attributes") == ["accent", "n_words"]

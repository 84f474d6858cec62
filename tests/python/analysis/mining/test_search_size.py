"""The estimate of a search's size, and the refusal that rests on it."""

import numpy as np
import pytest

import by_definition
from benchmarks import generated
from factories import misheard
from misheard_analysis.mining.search_size import estimated_subgroups


@pytest.mark.parametrize(("support", "max_length"), [(0.001, 9), (0.02, 9), (0.1, 9), (0.001, 2)])
def test_the_estimate_is_near_the_count(support, max_length):
    table = generated.table(300, 9).filter(regex="^a")
    count = len(by_definition.frequent_subgroups(table.to_dict("records"), support, max_length))
    items = np.stack([table[name].cat.codes.astype(int) + 20 * n for n, name in enumerate(table)], axis=1)
    assert estimated_subgroups(items, 300 * support, max_length) == pytest.approx(count, rel=0.2)


def test_a_hopeless_search_is_refused_with_what_to_change(tmp_path):
    study = generated.write_study(tmp_path, generated.table(20_000, 25), 0.0001)
    run = misheard("run", study, "--db", tmp_path / "study.duckdb", timeout=300)
    assert run.returncode == 2
    assert run.stderr.startswith("Error: this study has about") and "Raise min_support" in run.stderr
    assert not (tmp_path / "study.duckdb").exists()

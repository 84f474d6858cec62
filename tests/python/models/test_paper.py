"""The subgroup paper's tables and figures, and DivExplorer's results, on the authors' files."""

import re

import pytest
import yaml
from divexplorer import DivergencePatternProcessor

from benchmarks import divexplorer_job
from factories import items_by_subgroup, query
from misheard.project import PROJECT

PAGE = (PROJECT / "docs" / "paper.md").read_text(encoding="utf-8")
BASE, LARGE, HUBERT = "wav2vec2-base", "wav2vec2-large", "hubert-base"
INCREASE = "action=increase, location=none, n_words=low, trimmed_duration=low"
# Tables 1 to 3: utterances, the three models' accuracy in percent, and t for wav2vec2-large.
TABLES = {
    "ageRange=22-40, gender=male, location=none, speed_rate_word=high, total_silence=high": (
        119, 60.50, 74.79, 89.92, 4.72,
    ),
    "action=increase, gender=male, speed_rate_word=high": (131, 75.57, 74.81, 96.95, 4.94),
    "action=increase, location=none, speed_rate_word_trimmed=low, total_duration=low, trimmed_duration=low": (
        119, 75.63, 98.32, 97.48, 2.98,
    ),
    "action=increase, gender=male, n_words=low, speed_rate_word=high": (122, 75.41, 75.41, 99.18, 4.66),
    "action=activate, gender=male, speed_rate_word=low": (124, 96.77, 75.81, 99.19, 4.62),
    "gender=male, location=none, n_words=low, total_silence=high, trimmed_duration=low": (
        125, 64.00, 76.80, 95.20, 4.44,
    ),
    f"{INCREASE}, gender=female": (123, 68.29, 88.62, 95.12, 1.76),
    f"{INCREASE}, gender=male": (132, 73.48, 81.82, 98.48, 3.50),
    "action=increase, gender=female, n_words=low, speed_rate_word=high": (176, 78.41, 90.91, 97.16, 1.21),
    "action=activate, gender=female, n_words=medium": (209, 96.17, 95.22, 99.52, 1.04),
    "action=activate, gender=male, n_words=medium": (183, 94.54, 78.14, 97.81, 4.98),
}  # fmt: skip
FIGURE_1 = {"female": [6.505, 2.822, 2.232, 2.642, 4.674], "male": [2.233, -2.729, 1.407, 1.308, 4.663]}
FIGURE_2 = {
    "trimmed_duration=low": (0.3892, 0.4590),
    "n_words=low": (0.2285, 0.3018),
    "gender=female": (0.1922, -0.0458),
    "gender=male": (-0.2065, 0.0436),
    "action=activate": (-0.2331, 0.0164),
    "trimmed_duration=medium": (-0.2456, -0.2561),
}


@pytest.fixture(scope="module")
def ids(fsc_db):
    """Of the subgroups, by their sets of `attribute=value`."""
    return {frozenset(map("=".join, items)): name for name, items in items_by_subgroup(fsc_db).items()}


def test_the_overall_figures(fsc_db, ids):
    assert len(ids) == 5967
    accuracy = query(fsc_db, "select model, round(100 * metric_value, 2) from model_performance")
    assert dict(accuracy.values) == {BASE: 91.72, LARGE: 93.17, HUBERT: 98.42, "hubert-large": 98.50}
    shares = query(fsc_db, "from gain_summary where model_from = ?", BASE).set_index("model_to")
    found = [shares.share_better[LARGE], shares.share_worse[LARGE], shares.share_better[HUBERT]]
    assert [round(100 * share, 2) for share in found] == [63.75, 31.89, 97.03]


@pytest.mark.parametrize("subgroup", TABLES)
def test_the_tables(fsc_db, ids, subgroup):
    rows = query(
        fsc_db, "from subgroup_performance where subgroup_id = ?", ids[frozenset(subgroup.split(", "))]
    )
    rows = rows.set_index("model")
    found = [rows.n_utterances[BASE], *(100 * rows.metric_value[[BASE, LARGE, HUBERT]]), rows.t_value[LARGE]]
    assert found == pytest.approx(TABLES[subgroup], abs=0.005)


@pytest.mark.parametrize("gender", FIGURE_1)
def test_figure_1(fsc_db, ids, gender):
    subgroup = ids[frozenset(f"{INCREASE}, gender={gender}".split(", "))]
    chosen = "model_from = ? and model_to = ? and subgroup_id = ?"
    rows = query(fsc_db, f"from gain_shapley where {chosen} order by attribute", BASE, LARGE, subgroup)
    assert list(100 * rows.shapley) == pytest.approx(FIGURE_1[gender], abs=0.0005)


@pytest.mark.parametrize("item", FIGURE_2)
def test_figure_2(fsc_db, item):
    chosen = "model_from = ? and attribute || '=' || attribute_value = ?"
    rows = query(fsc_db, f"from gain_global_shapley where {chosen}", BASE, item).set_index("model_to")
    assert list(100 * rows.shapley[[LARGE, HUBERT]]) == pytest.approx(FIGURE_2[item], abs=0.0001)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_divexplorer_agrees(fsc_db, real_data, ids):
    patterns = divexplorer_job.mine(*divexplorer_job.read(real_data / "fsc" / "study.yml"))
    assert set(patterns.itemset) == set(ids)
    for model, ours in query(fsc_db, "from subgroup_performance").groupby("model"):
        ours = ours.set_index("subgroup_id").loc[patterns.itemset.map(ids)]
        theirs = patterns[["support", model, f"{model}_div", f"{model}_t"]].to_numpy(float)
        assert (
            abs(ours[["support", "metric_value", "divergence", "t_value"]].to_numpy() - theirs).max() < 1e-9
        )

    local, overall = divexplorer_job.shapley_values(patterns, LARGE)
    item = "attribute || '=' || attribute_value"
    ours = query(
        fsc_db, f"select subgroup_id || {item}, shapley from subgroup_shapley where model = ?", LARGE
    )
    theirs = {ids[subgroup] + name: value for subgroup in local for (name,), value in local[subgroup].items()}
    assert dict(ours.values) == pytest.approx(theirs, abs=1e-9)
    ours = query(fsc_db, f"select {item}, shapley from global_shapley where model = ?", LARGE)
    assert dict(ours.values) == pytest.approx({name: value for (name,), value in overall.items()}, abs=1e-9)
    before = DivergencePatternProcessor(patterns, BASE).global_shapley_value()
    chosen = "model_from = ? and model_to = ?"
    ours = query(fsc_db, f"select {item}, shapley from gain_global_shapley where {chosen}", BASE, LARGE)
    assert dict(ours.values) == pytest.approx({min(i): overall[i] - before[i] for i in overall}, abs=1e-9)

    kept = DivergencePatternProcessor(patterns, LARGE).redundancy_pruning(0.01).itemset.map(ids)
    assert set(query(fsc_db, "from pruned_subgroups where model = ?", LARGE).subgroup_id) == set(kept)


def test_the_docs_page_shows_what_its_queries_give(fsc_db):
    examples = re.findall(r"```sql\n(.*?)```\n\n((?:\|[^\n]*\n)+)", PAGE, re.DOTALL)
    assert len(examples) == PAGE.count("```sql") > 0
    for sql, table in examples:
        shown = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
        assert shown == query(fsc_db, sql).astype(str).to_numpy().tolist()


def test_the_docs_page_has_the_papers_study(real_data):
    [text] = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    shown, tested = yaml.safe_load(text), yaml.safe_load((real_data / "fsc" / "study.yml").read_bytes())
    assert sorted(shown.pop("attributes")) == sorted(tested.pop("attributes"))
    tested["models"][BASE] = {"correct": "prediction"}  # its outcomes are in the utterances' file
    assert shown == tested

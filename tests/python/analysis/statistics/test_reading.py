from dbt_common.invocation import reset_invocation_id

from misheard_analysis.statistics import reading


def test_each_dbt_command_reads_the_study_once(monkeypatch):
    monkeypatch.setattr(reading, "_by_invocation", {})
    monkeypatch.setattr(reading, "read_study", lambda **relations: relations)
    reset_invocation_id()
    assert reading.shared_study(scores="old") is reading.shared_study(scores="old")
    reset_invocation_id()
    assert reading.shared_study(scores="new") == {"scores": "new"}

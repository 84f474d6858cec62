"""The commands that build and read a warehouse, as a user sees them."""

import json
import re
import shlex
import sys
from subprocess import PIPE, STDOUT, Popen, check_output

import click
import pytest

import raw_studies
from docs import write_cli
from factories import MISHEARD, built, classified, misheard, query, write_study
from misheard import InputError, Warehouse
from misheard.cli.main import main
from misheard.project import PROJECT

WEAK = "channel=call, noise=noisy"


@pytest.fixture
def ask(small_db):
    def invoke(command, status=0, db=small_db, **options):
        result = raw_studies.command(*shlex.split(command), "--db", db, **options)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in command else result.output

    return invoke


def test_run_prints_the_data_then_the_findings_and_no_dbt_log(tmp_path):
    run = misheard("run", write_study(tmp_path), cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.index("600 rows") < run.stdout.index(WEAK) < run.stdout.index("Wrote misheard.duckdb")
    assert "dbt" not in run.stdout

    again = misheard("run", "study.yml", "--json", "--verbose", cwd=tmp_path)
    assert json.loads(again.stdout)["models"][0]["confirmed"][0]["subgroup"] == WEAK
    assert "int_frequent_itemsets" in again.stderr
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "study.yml",
        "utterances.csv",
        "misheard.duckdb",
    }


def test_ingest_alone_leaves_no_marts_to_misread(tmp_path, ask):
    db = tmp_path / "raw_only.duckdb"
    assert "dbt build" in ask(f"ingest {write_study(tmp_path)}", db=db)
    assert ask("sql 'select count(*) as n from raw.utterances' --json", db=db) == [{"n": 600}]
    assert "has no marts yet" in ask("top", 2, db=db)


def test_top(ask):
    table = classified()
    weak = table[(table.channel == "call") & (table.noise == "noisy")]
    assert re.search(rf"worse +{weak.old.mean():.2%} .* {WEAK}", ask("top --model old"))
    [old, new] = ask("top --json")
    assert old["confirmed"][0]["divergence"] == pytest.approx(weak.old.mean() - table.old.mean())
    assert not new["confirmed"]
    assert len(ask("top --subgroups -n 3 --json")) == 6
    assert "noise=noisy" in ask("top --subgroups")


@pytest.mark.parametrize("subgroup", ["", "noise=noisy channel=call", "'Noise = noisy,channel=call'"])
def test_explain_takes_items_in_any_order(ask, subgroup):
    [explanation] = ask(f"explain {subgroup} --model old --json")
    assert explanation["subgroup"]["subgroup"] == WEAK
    assert sum(item["shapley"] for item in explanation["items"]) == pytest.approx(explanation["total"])


def test_explain_a_gain_starts_from_the_overall_change(ask):
    table = classified()
    overall = 100 * (table.new.mean() - table.old.mean())
    assert re.search(rf"\(the overall change\) +\+{overall:.2f} +better", ask(f"explain '{WEAK}' --from old"))


def test_compare_and_check(ask):
    assert f"helps {WEAK}" in ask("compare old new")
    assert ask("compare new old --json")["hurt"][0]["subgroup"] == WEAK
    failed = ask("check new old --tolerance 0.2", 1).splitlines()[0]
    assert failed.startswith("FAIL") and f"by more than 20 points for {WEAK}" in failed
    assert ask("check old new --tolerance 0", 3).startswith("INCONCLUSIVE")
    assert ask("check old new --tolerance 0.5 --json")["verdict"] == "pass"


def test_a_closed_pipe_leaves_the_verdict_alone(small_db):
    with Popen(
        [MISHEARD, "check", "old", "new", "--tolerance", "0.5", "--db", small_db], stdout=PIPE
    ) as check:
        check.stdout.close()
    assert check.returncode == 0


def test_a_label_of_two_subgroups_is_not_guessed(ask, tmp_path):
    table = classified()
    table["channel"] = table.channel.replace("studio", "call, noise=noisy")
    db = built(tmp_path, table)
    assert "several subgroups" in ask(f"explain '{WEAK}'", 2, db=db)
    assert "several subgroups" in ask(f"sql \"from subgroup_utterances('{WEAK}')\"", 2, db=db)


def test_compare_fits_one_screen(ask, artie_db):
    lines = ask("compare amazon-en-US google-en-US", db=artie_db).splitlines()
    assert len(lines) <= 30
    assert "It hurts accent=england, and helps accent=indian." in lines[0]


def test_compare_asks_for_no_speakers_where_a_group_only_shares_a_sure_overall_gain(ask, artie_db):
    found = ask("compare deepspeech-0-5-1 amazon-en-US --json", db=artie_db)
    assert found["overall"]["ci_high"] < 0
    assert not [row for row in found["leads"] if found["overall"]["gain"] <= row["gain"] < 0]


def test_sql(ask, small_db):
    assert ask("sql - --json", input="select 'nan'::double as x, 1.5 as y") == [{"x": None, "y": 1.5}]
    assert "Only the first 100 rows" in ask("sql 'from utterances'")
    assert len(ask("sql 'from utterances' --json")) == 600
    assert r"[red]\x1b" in ask("sql \"select '[red]' || chr(27)\"")
    assert "read-only" in ask("sql 'drop view findings'", 2)
    assert len(query(small_db, "from findings"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("top --model odl", "'old'"),
        ("top --metric wer", "has no metric 'wer'"),
        ("explain noise=loud", "has no item 'noise=loud'"),
        ("explain noise=noisy noise=quiet", "No utterance is in"),
        ("compare old old", "Name two different ones"),
        ("check old new --tolerance 2", "0.01 is one point"),
        ("sql 'from finding'", "findings"),
        ("tpo", "'top'"),
    ],
)
def test_a_mistake_gets_its_fix(ask, command, message):
    assert message in ask(command, 2)


def test_a_missing_warehouse_is_not_created(ask, tmp_path):
    assert "misheard run STUDY" in ask("top", 2, db=tmp_path / "absent.duckdb")
    assert not list(tmp_path.iterdir())


def test_a_model_without_a_value_is_said_to_have_none(ask, shared_db, tmp_path):
    table = classified().assign(silent="studio", intent=lambda table: table.channel)
    table["guess"] = table.intent.where(table.old == 1, "call")
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", "speaker": "speaker", "label": "intent"},
        "models": {"old": {"predicted_label": "silent"}, "new": {"predicted_label": "guess"}},
        "metrics": [{"precision": "call"}],
    }
    db = shared_db("no_value", lambda folder: write_study(folder, table, **settings))
    table.to_csv(pool := tmp_path / "pool.csv")
    statuses = {
        "explain": 0,
        "explain --model old": 2,
        "explain noise=noisy --model old": 0,
        "explain noise=noisy --from old": 0,
        "explain --from old": 2,
        f"select {pool} --model old --budget 5 --out {tmp_path}/next.csv": 2,
    }
    reason = "old has no precision(call), so its weaknesses are unknown."
    for command, status in statuses.items():
        assert reason in ask(command, status, db), command
    assert "has no" not in ask("explain noise=noisy --model new", db=db)
    assert reason in repr(Warehouse(db).explain("noise=noisy", "old"))
    with pytest.raises(InputError, match=re.escape(reason)):
        Warehouse(db).explain(model="old")


def test_help_loads_no_heavy_library():
    script = (
        "import sys, misheard.cli.main as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = set(check_output([sys.executable, "-c", script], text=True).split())
    assert "misheard.cli.commands.run" in loaded
    assert not loaded & {"dbt", "duckdb", "numpy", "pandas", "pyarrow", "pydantic", "torch"}


def test_a_command_that_trains_ends_without_a_list_of_leaks():
    script = """
import misheard.cli.main as c, torch
c.main.callback()
torch.optim.AdamW([torch.zeros(1, requires_grad=True)])
"""
    assert check_output([sys.executable, "-c", script], text=True, stderr=STDOUT) == ""


def test_the_reference_page_is_up_to_date():
    assert write_cli.PAGE.read_text(encoding="utf-8") == write_cli.page(), "run python docs/write_cli.py"


def test_every_command_has_an_example():
    for context in write_cli.commands():
        assert context.command_path in context.command.help.partition("Example")[2]


def test_every_documented_command_line_parses():
    pages = [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]
    pattern = r"^ *(?:\$ )?misheard ((?!.*\[OPTIONS\])[a-z][^#<|&\n]*)"
    lines = [line for page in pages for line in re.findall(pattern, page.read_text("utf-8"), re.MULTILINE)]
    assert len(lines) > 30
    for line in lines:
        command, words = main, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        command.make_parser(click.Context(command)).parse_args(words)


def test_every_link_in_the_docs_leads_somewhere():
    for page in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_demo_has_findings_and_no_fault_to_report(ask, demo_db):
    assert "timbre=robotic" in ask("top --model whisper", db=demo_db)
    comparison = ask("compare wav2vec2 whisper --json", db=demo_db)
    assert comparison["verdict"].startswith("whisper is better") and "(all)" not in comparison["verdict"]
    assert not [caveat for caveat in comparison["caveats"] if "audio" in caveat]

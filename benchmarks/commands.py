"""Times the commands and API calls that read a warehouse. `report` has a benchmark of its own."""

import shlex
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import misheard, print_row, timed
from benchmarks.warehouses import chosen_warehouses, subjects
from misheard import Warehouse
from misheard.queries.marts import Marts

COMMANDS = [
    "run --help",
    "top",
    "top --subgroups",
    "explain",
    "explain {group} --model {new}",
    "explain {unmined} --model {new}",
    "explain {group} --model {new} --against {other}",
    "explain {group} --model {new} --from {old}",
    "compare {old} {new}",
    "check {old} {new}",
    "check {old} {new} --format markdown",
    "check {old} {new} --format junit",
    "history",
    "sql 'from findings'",
    "select {pool} --model {new} --budget 100 --out {out}/next.csv",
    "export --mart subgroup_performance --out {out}",
    "export --mart subgroup_performance --format csv --out {out}",
    "export --mart subgroup_performance --format xlsx --out {out}",
    "export --out {out}",
    "init {pool} --out {out}/study.yml",
]
CALLS = [
    "warehouse.mart('subgroup_performance', model=new)",
    "warehouse.mart('utterance_scores', utterance_id='77')",
    "warehouse.findings()",
    "warehouse.explain(group, new)",
    "warehouse.compare(old, new)",
    "warehouse.check(old, new)",
    "warehouse.history()",
    "warehouse.charts.speakers(group, new)",
    "repr(warehouse)",
]


def cell(case: str, db: Path, names: dict[str, str]) -> str:
    """Blank where the study has no releases, or no generated table to select from."""
    pool = db.with_suffix("") / "pool.parquet"
    with Marts(db) as marts:
        if ("history" in case and not marts.releases) or ("{pool}" in case and not pool.exists()):
            return ""
    with TemporaryDirectory() as out:
        if case in CALLS:
            seconds = timed(partial(eval, case, {"warehouse": Warehouse(db), **names}))
        else:
            words = [word.format(**names, pool=pool, out=out) for word in shlex.split(case)]
            seconds = timed(partial(misheard, *words, *([] if words[0] == "init" else ["--db", db])))
    return "{:.2f} ({:.2f})".format(*seconds)


def main(warehouses: list[Path]) -> None:
    names = {db: subjects(db) for db in warehouses}
    print_row("seconds (of CPU)", *(db.stem for db in warehouses), is_header=True)
    for case in COMMANDS + CALLS:
        print_row(f"`{case.partition(' --out')[0]}`", *(cell(case, db, names[db]) for db in warehouses))


if __name__ == "__main__":
    with chosen_warehouses(__doc__, "artie", "100k-transcripts", "million") as chosen:
        main(chosen)

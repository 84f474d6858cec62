"""Times a filtered query on every mart and stored macro, and exits with 1 if one is slow."""

import sys
from pathlib import Path

import duckdb

from benchmarks.measuring import print_row, timed
from benchmarks.warehouses import chosen_warehouses, subjects

TARGET_SECONDS = 0.2
SHOWN_SECONDS = 0.05

# A mart is filtered by those of these columns that it has.
SELECTORS = {"model": "new", "model_from": "old", "model_to": "new", "metric": "metric"}
# Then by the first of these, for one query, and by none of them, for a ranking.
KEYS = {
    "subgroup_id": "select max(subgroup_id) from subgroups",
    "utterance_id": "select max(utterance_id) from utterances",
    "speaker": "select max(speaker) from utterances",
    "attribute": "select max(attribute) from items",
}
MEASURES = ("divergence", "gain", "shapley", "metric_value", "wer", "n_utterances")
CALLS = [
    "worst_subgroups({new})",
    "subgroup_conditions({group})",
    "subgroup_utterances({group}) select count(*)",
    "explain_subgroup({new}, {group})",
    "explain_subgroup({new}, {unmined})",
    "subgroup_confusions({new}, {group})",
    "mixed_up_with({new}, {group})",
    "compare_subgroups({new}, {group}, {other})",
    "explain_errors({new}, {group})",
    "explain_errors({new}, old_model := {old})",
    "without_suspects({new}, {group})",
    "release_check({old}, {new})",
]


def queries(connection: duckdb.DuckDBPyConnection, names: dict[str, str]) -> dict[str, str]:
    names = names | {key: connection.sql(query).fetchall()[0][0] for key, query in KEYS.items()}
    literals = {key: "'" + str(name).replace("'", "''") + "'" for key, name in names.items()}
    found = {}
    for mart, columns in connection.sql("""
        select table_name, list(column_name) from duckdb_columns()
        where schema_name = 'main' and not internal group by all order by all
    """).fetchall():
        filters = [f"{column} = {literals[key]}" for column, key in SELECTORS.items() if column in columns]
        key = [f"{column} = {literals[column]}" for column in KEYS if column in columns][:1]
        found[f"{mart}: look-up"] = f"from {mart} where {' and '.join([*filters, *key, 'true'])}"
        if filters and (measure := next((name for name in MEASURES if name in columns), None)):
            found[f"{mart}: top 20"] = (
                f"from {mart} where {' and '.join(filters)} order by {measure} desc limit 20"
            )
    return found | {call: f"from {call.format(**literals)}" for call in CALLS}


def measure(db: Path) -> dict[str, tuple[float, float]]:
    names = subjects(db)
    with duckdb.connect(db, read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        return {
            name: timed(lambda query=query: connection.execute(query).fetchall())  # type: ignore[misc]
            for name, query in queries(connection, names).items()
        }


def main(warehouses: list[Path]) -> None:
    columns = [measure(db) for db in warehouses]
    slowest = {name: max(column[name][0] for column in columns) for name in columns[0]}
    print_row("milliseconds (of CPU)", *(db.stem for db in warehouses), is_header=True)
    shown = [name for name, seconds in slowest.items() if seconds >= SHOWN_SECONDS]
    for name in shown:
        print_row(name, *(f"{1000 * each[name][0]:,.0f} ({1000 * each[name][1]:,.0f})" for each in columns))
    print(f"\nThe other {len(slowest) - len(shown)} took under {SHOWN_SECONDS} s.")
    if missed := sum(seconds >= TARGET_SECONDS for seconds in slowest.values()):
        sys.exit(f"{missed} took over {TARGET_SECONDS} s.")


if __name__ == "__main__":
    with chosen_warehouses(__doc__, "artie", "100k-transcripts") as chosen:
        main(chosen)

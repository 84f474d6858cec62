"""`misheard.Warehouse`: the marts and the answers in them, as DataFrames."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from misheard.api.charts import Charts
from misheard.api.results import Check, Comparison, Explanation, History, Shown
from misheard.export.writing import Format, export_marts
from misheard.queries import answers, causes, explanations, gate, history
from misheard.queries.connection import connect_to_warehouse
from misheard.queries.marts import Marts, Row
from misheard.report import write_report
from misheard.selection import selecting
from misheard.selection import writing as selection_file
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.notes import counted
from misheard_ingest.readers.frames import INDEX

PathLike = str | os.PathLike[str]

_NULLABLE = {"BOOLEAN": "boolean", "INTEGER": "Int32", "BIGINT": "Int64", "DOUBLE": "float64"}


class Warehouse(Shown):
    """The warehouse in the file `path`. It is open only during a call, so each reads the latest build."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser().absolute()
        Marts(self.path).close()

    @property
    def models(self) -> list[str]:
        with Marts(self.path) as marts:
            return marts.models

    @property
    def marts(self) -> list[str]:
        with Marts(self.path) as marts:
            return marts.names()

    @property
    def charts(self) -> Charts:
        return Charts(self)

    def mart(self, name: str, /, **filters: object) -> pd.DataFrame:
        """The rows of the mart `name`.

        Each of `filters` is a column and its value, a list of values, or None for null.
        """
        with Marts(self.path) as marts:
            columns = marts.connection.table(marts.mart(name)).columns
            conditions, values = ["true"], []
            for column, wanted in filters.items():
                if column not in columns:
                    raise InputError(f"{name} has no column {column!r}. {suggest(column, columns)}")
                condition, choices = _filter(marts, column, wanted)
                conditions.append(condition)
                values += choices
            return _query(marts.connection, f"from {name} where {' and '.join(conditions)}", values)

    def sql(self, query: str, /, *parameters: object, **tables: pd.DataFrame) -> pd.DataFrame:
        """A read-only `query`. `parameters` fill its question marks, and `tables` are DataFrames to join."""
        with connect_to_warehouse(self.path) as connection:
            for name, table in tables.items():
                if not isinstance(table, pd.DataFrame):
                    raise InputError(f"{name} is not a DataFrame. Write ? in the query, and pass it unnamed.")
                connection.register(name, table)
            return _query(connection, query, parameters)

    def findings(self, model: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """Each model's weaknesses, as `misheard top` lists them: confirmed ones, then leads.

        `model` keeps only that model's. `metric` defaults to the study's first.
        """
        with Marts(self.path) as marts:
            chosen, names = marts.metric(metric), marts.models if model is None else [marts.model(model)]
            found = answers.weaknesses(marts, names, chosen)
            return _frame(marts, "findings", [row for each in found for row in each.confirmed + each.leads])

    def compare(self, old: str, new: str, metric: str | None = None) -> Comparison:
        """Whom a switch from the model `old` to the model `new` hurts and helps, and what is unsure.

        `metric` defaults to the study's first.
        """
        with Marts(self.path) as marts:
            [found] = answers.comparisons(marts, [marts.pair(old, new)], marts.metric(metric))
            hurt, helped, leads = (
                _frame(marts, "gain_findings", rows) for rows in (found.hurt, found.helped, found.leads)
            )
            caveats = answers.caveats(marts, [old, new], found.metric)
            watched = _frame(marts, "watched_gain", found.watched)
            why = causes.of_difference(marts, new, found.metric, old=old)
        return Comparison(
            old, new, found.metric, found.verdict, found.overall, hurt, helped, leads, caveats, watched, why
        )

    def check(
        self,
        old: str,
        new: str,
        tolerance: float = 0.01,
        metric: str | None = None,
        *,
        require: gate.Require = "all",
    ) -> Check:
        """The release gate. It passes only on evidence that harm is within the tolerance.

        `old` and `new` name the models, and `metric` defaults to the study's first. `tolerance` is in the
        metric's unit: for a rate, 0.01 is one point. `require` is "all" for evidence in every frequent
        attribute value, or "watched" for only the whole set and the study's watched groups.
        """
        with Marts(self.path) as marts:
            found = gate.release_check(marts, *marts.pair(old, new), marts.metric(metric), tolerance, require)
            caveats = answers.caveats(marts, [old, new], found.metric)
        groups, summary = pd.DataFrame(found.groups), [found.headline, *found.advice]
        return Check(old, new, found.metric, tolerance, found.verdict, groups, caveats, summary)

    def history(self, metric: str | None = None) -> History:
        """Each weakness across the study's `releases`: when it appeared, and whether it was fixed.

        `metric` defaults to the study's first.
        """
        with Marts(self.path) as marts:
            found = history.history(marts, marts.metric(metric))
            releases = _frame(marts, "release_history", found.releases)
        groups = pd.DataFrame(found.groups, columns=[*releases.columns, *history.STORY_COLUMNS])
        return History(found.metric, found.verdict, releases, groups, found.caveats)

    def explain(
        self,
        subgroup: str | Sequence[str] | None = None,
        model: str | None = None,
        *,
        old: str | None = None,
        against: str | None = None,
        metric: str | None = None,
    ) -> Explanation:
        """Share a subgroup's divergence, or its change from the model `old`, among its items.

        `subgroup` is an id, or any items and ranges: "gender=male, total_duration>10". Without it, the first
        finding. `against` is another group to compare it with. `model` defaults to the only model or the
        newest release, and `metric` to the study's first.
        """
        with Marts(self.path) as marts:
            chosen, model = marts.metric(metric), marts.model(model)
            if old is not None:
                marts.pair(old, model)
            if subgroup is not None:
                group = marts.subgroup(subgroup if isinstance(subgroup, str) else ", ".join(subgroup))
            elif first := explanations.first_finding(marts, model, chosen, old):
                group = first
            else:
                raise InputError(
                    explanations.why_no_value(marts, [model], chosen, old)
                    or f"{model!r} has no finding to explain. Name a subgroup."
                )
            other = None if against is None else marts.subgroup(against)
            with marts.meanwhile(
                lambda own: causes.of_difference(own, model, chosen, group.key, old)
            ) as words:
                found = explanations.in_context(marts, group, model, chosen, old, other)
                gaps, why = _frame(marts, "adjusted_gaps", found.adjusted_gaps), words()
        return Explanation(
            model,
            old,
            chosen,
            found.subgroup["subgroup"],
            found.subgroup["subgroup_id"],
            found.baseline,
            found.total,
            pd.DataFrame(found.items, columns=["attribute", "attribute_value", "shapley"]),
            gaps,
            pd.DataFrame(found.mixed_up_with),
            found.against,
            found.context,
            why,
        )

    def select(
        self,
        pool: PathLike | pd.DataFrame,
        model: str | None = None,
        *,
        budget: int,
        out: PathLike | None = None,
        metric: str | None = None,
    ) -> pd.DataFrame:
        """At most `budget` rows of `pool` that are in the model's weak groups, with a `sampling_weight`.

        `pool` is a file or a DataFrame with the study's columns. `model` defaults to the only model or the
        newest release, and `metric` to the study's first. `out` is a new file to save the rows in. What
        could not be used or left out is a warning.
        """
        frame = pool if isinstance(pool, pd.DataFrame) else None
        path = Path("the pool") if isinstance(pool, pd.DataFrame) else Path(pool).expanduser()
        with Marts(self.path) as marts:
            found = selecting.select(marts, marts.model(model), marts.metric(metric), budget, path, frame)
        rows: pd.DataFrame = found.table.to_pandas()
        if frame is not None:
            rows = frame.iloc[found.rows].assign(**{rows.columns[-1]: rows.iloc[:, -1].to_numpy()})
        table = found.table.drop_columns([INDEX] if INDEX in found.table.column_names else [])
        notes = [] if out is None else selection_file.save(table, Path(out).expanduser())
        for caveat in found.caveats + notes:
            warnings.warn(caveat, stacklevel=2)
        return rows

    def report(self, out: PathLike = "report.html", *, with_utterances: bool = True) -> Path:
        """Write the HTML report to the file `out`.

        It holds some transcripts and audio, unless `with_utterances` is false.
        """
        path = Path(out).expanduser()
        with Marts(self.path) as marts:
            write_report(marts, path, with_utterances=with_utterances)
        return path

    def export(
        self, out: PathLike, format: Format = "parquet", marts: Sequence[str] = (), *, force: bool = False
    ) -> pd.DataFrame:
        """Write marts as `misheard export` does. A row for each file: `mart`, `path`, `n_rows` and `note`.

        `out` is the folder, and `format` is "parquet", "csv" or "xlsx". `marts` names them; by default, all.
        `force` replaces files that are not an earlier, unchanged export.
        """
        names = [marts] if isinstance(marts, str) else marts
        return pd.DataFrame(export_marts(self.path, Path(out).expanduser(), format, names, force=force))

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        try:
            marts = Marts(self.path)
        except InputError as error:
            return [str(error)], pd.DataFrame(), ()
        with marts:
            metric = marts.metric()
            sizes = [
                counted(n, noun)
                for noun in ("utterance", "speaker", "subgroup")
                if (n := marts.info[f"n_{noun}s"])
            ]
            verdicts = [each.verdict for each in answers.weaknesses(marts, marts.current_models, metric)]
            verdicts += [
                f"{model}: {line}"
                for model, errors in causes.of_models(marts, marts.current_models).items()
                for line in errors.lines
            ]
            scores = marts.connection.execute(
                "select model, metric, metric_value, value_low, value_high from model_performance"
            ).df()
            caveats = answers.caveats(marts, marts.current_models, metric)
        return [f"Warehouse {self.path}: {', '.join(sizes)}.", *verdicts], scores, caveats


def _filter(marts: Marts, column: str, wanted: Any) -> tuple[str, list[Any]]:
    choices = pd.Series(list(wanted) if pd.api.types.is_list_like(wanted) else [wanted])
    values = choices.dropna().tolist()
    # A misspelt name would otherwise pass for "nothing found".
    for value in values:
        if column == "metric":
            marts.metric(value)
        elif column in ("model", "model_from", "model_to"):
            marts.model(value)
    is_listed = f'"{column}" in (select unnest(?))'
    return f'({is_listed} or "{column}" is null)' if choices.hasnans else is_listed, [values]


def _query(connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[Any]) -> pd.DataFrame:
    try:
        if not connection.extract_statements(query):
            raise InputError('The query is empty. Try "show tables".')
        return connection.execute(query, parameters).df()
    except duckdb.Error as error:
        raise InputError(str(error).strip()) from None


def _frame(marts: Marts, like: str, rows: list[Row]) -> pd.DataFrame:
    """Rows with a mart's columns and types, even when there are none."""
    relation = marts.connection.table(like)
    types = {
        name: _NULLABLE.get(str(kind)) for name, kind in zip(relation.columns, relation.types, strict=True)
    }
    return pd.DataFrame(rows, columns=list(types)).astype(
        {name: kind for name, kind in types.items() if kind}
    )

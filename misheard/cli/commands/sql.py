"""`misheard sql`: any query, read-only."""

import sys
from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, limit_option
from misheard_ingest.errors import InputError

SHOWN_ROWS = 100


@click.command()
@click.argument("query")
@db_option
@limit_option(f"Rows to show.  [default: {SHOWN_ROWS}; with --json, all]")
@json_option
def sql(query: str, db: Path, limit: int | None, as_json: bool) -> None:
    """Run a read-only query. A QUERY of - is read from standard input.

    \b
    Examples:
      misheard sql "show tables"
      misheard sql "from findings where is_significant" --json
      misheard sql - < query.sql
    """
    import duckdb

    from misheard.cli.terminal import print_json, print_result
    from misheard.queries.connection import connect_to_warehouse

    text = sys.stdin.read() if query == "-" else query
    limit = limit or (None if as_json else SHOWN_ROWS)
    with connect_to_warehouse(db) as connection:
        try:
            if not connection.extract_statements(text):
                raise InputError('The query is empty. Try: misheard sql "show tables"')
            cursor = connection.execute(text)
            names = [column[0] for column in cursor.description]
            rows = cursor.fetchall() if limit is None else cursor.fetchmany(limit + 1)
        except duckdb.Error as error:
            raise InputError(str(error).strip()) from None
    if not as_json:
        print_result(names, rows[:limit])
    elif len(set(names)) < len(names):
        raise InputError(f"Two columns are named {max(names, key=names.count)!r}. Rename one with AS.")
    else:
        print_json([dict(zip(names, row, strict=True)) for row in rows[:limit]])
    if limit and len(rows) > limit:
        click.echo(f"Only the first {limit:,} rows are shown. Raise --limit for more.", err=True)

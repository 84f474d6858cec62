"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from misheard.project import DEFAULT_DB

study_argument = click.argument("study", type=click.Path(path_type=Path))
db_option = click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    default=DEFAULT_DB,
    show_default=True,
    help="The warehouse.",
)
models_option = click.option(
    "--model", "models", metavar="NAME", multiple=True, help="Only this model. Repeatable."
)
metric_option = click.option("--metric", metavar="NAME", help="[default: the study's first]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON. Rates are fractions.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Do the per-utterance work on this Dask cluster."
)


def limit_option[Command: Callable[..., Any]](
    help_text: str, default: int | None = None
) -> Callable[[Command], Command]:
    kind = click.IntRange(1, 10**9)
    return click.option(
        "--limit", "-n", type=kind, metavar="N", default=default, show_default=True, help=help_text
    )


def format_option[Command: Callable[..., Any]](*others: str) -> Callable[[Command], Command]:
    help_text = "markdown suits a pull request."
    return click.option(
        "--format", "output_format", type=click.Choice(["text", *others]), default="text", help=help_text
    )

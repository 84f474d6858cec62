"""`misheard init`: write a study file for the user's files."""

import shlex
from pathlib import Path

import click

from misheard_ingest.errors import InputError
from misheard_ingest.runtime.start_up import spare_arrow_pandas


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="study.yml",
    show_default=True,
    help="The study file to write.",
)
@click.option("--force", is_flag=True, help="Replace the study file if it exists.")
def init(files: tuple[Path, ...], out: Path, force: bool) -> None:
    """Look at your files and write a commented study file.

    Give the test set, each model's output and any metadata, in any order: files, folders or a DuckDB file.

    \b
    Examples:
      misheard init test.csv whisper.csv parakeet.csv
      misheard init data/test exp/base/hyp.txt --out base.yml
    """
    spare_arrow_pandas()
    from misheard_ingest.init import propose, study_text, summary

    if out.suffix.lower() not in (".yml", ".yaml") and out.exists():
        raise InputError(f"{out} exists and is not a study file. Give --out a name that ends in .yml.")
    if out.exists() and not force:
        raise InputError(f"{out} exists. Add --force to replace it, or choose another name with --out.")
    proposal = propose(files)
    text = study_text(proposal, out.parent)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("w" if force else "x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(
            f"{out} cannot be written: {error.strerror}. Choose another place with --out."
        ) from None
    click.echo(summary(proposal))
    step = "Make the choice at its top" if proposal.open_choices else "Look it over"
    click.echo(f"\nWrote {out}. {step}, then: misheard run {shlex.quote(str(out))}")

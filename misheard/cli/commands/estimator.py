"""`misheard estimator`: train, probe and apply a predictor of WER that needs no references."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from misheard.cli.commands.options import db_option, scheduler_option, study_argument

if TYPE_CHECKING:
    from misheard_ingest.study.settings import Study

_PAPER_OPTIONS = ("inputs", "epochs", "tasks", "no_tasks", "wer_values", "word_vectors")


def _points(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        values = sorted({float(part) / 100 for part in text.split(",")})
    except ValueError:
        values = []
    if len(values) < 2 or not all(0 <= value < math.inf for value in values) or values[-1] <= 0.02:
        raise click.BadParameter("give two or more WERs in percent, such as 0,25,50,75,100,150.")
    return values


def _model(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name


def _load(path: Path, db: Path) -> Study:
    from misheard.queries.connection import connect_to_warehouse
    from misheard_analysis.estimator.jobs.job import require_libraries
    from misheard_ingest.study.loading import load_study
    from misheard_ingest.study.settings import Estimator

    study = load_study(path)
    require_libraries()
    if db.exists() and db.stat().st_size:
        connect_to_warehouse(db).close()  # a wrong --db is refused now, not after the training
    # Whoever runs the estimator means a blank reference as not yet transcribed.
    return study.model_copy(update={"estimator": study.estimator or Estimator()})


def _build(study: Study, db: Path, scheduler: str | None, **update: Any) -> list[str]:
    """Returns the caveats on the estimates."""
    from misheard.build.pipeline import build
    from misheard_analysis.estimator.jobs.estimating import EstimatorUpdate

    caveats = build(study, db, scheduler=scheduler, update=EstimatorUpdate(**update))
    return list(dict.fromkeys(f"Note: {caveat.note}." for caveat in caveats))


@click.group()
def estimator() -> None:
    """Estimate WER without references.

    \b
    Examples:
      misheard estimator train transcribed.yml
      misheard estimator predict untranscribed.yml --db calls.duckdb
    """


@estimator.command()
@study_argument
@db_option
@scheduler_option
@click.option("--ctc", metavar="MODEL", callback=_model, help="[default: nvidia/parakeet-ctc-0.6b]")
@click.option(
    "--whisper",
    metavar="MODEL",
    callback=_model,
    help="A second listener.  [default: openai/whisper-small, with another --ctc or --language]",
)
@click.option("--language-model", metavar="MODEL", callback=_model, help="[default: distilbert/distilgpt2]")
@click.option("--language", metavar="CODE", help="The language that is spoken.  [default: en]")
@click.option(
    "--paper", is_flag=True, help="Train the networks of Elloumi et al. instead, with the options below."
)
@click.option(
    "--inputs", type=click.Choice(["both", "text", "signal"]), help="What the network reads.  [default: both]"
)
@click.option(
    "--epochs", type=click.IntRange(min=1), help="At most: it stops when dev stalls.  [default: 50]"
)
@click.option(
    "--task", "tasks", metavar="COLUMN", multiple=True, help="Overrides estimator.tasks. Repeatable."
)
@click.option("--no-tasks", is_flag=True, help="Train only the network that predicts WER alone.")
@click.option(
    "--wer-values", metavar="LIST", callback=_points, help="Output WERs, in %.  [default: 0,25,50,75,100,150]"
)
@click.option("--word-vectors", type=click.Path(path_type=Path), help="Word vectors of size 100, as text.")
def train(study: Path, db: Path, scheduler: str | None, paper: bool, **options: Any) -> None:
    """Train an estimator on the utterances that have references.

    It is saved under estimator.path, or else beside the warehouse. The first run downloads 3 GB of
    pre-trained models and runs them on all the audio. A run that is stopped carries on where it was.

    --paper trains a network for every combination of tasks, at about a CPU-minute for 3 hours of speech each.

    \b
    Examples:
      misheard estimator train study.yml
      misheard estimator train study.yml --paper --epochs 10 --task accent
    """
    given = {name: value for name, value in options.items() if value}
    if misplaced := [name for name in given if (name in _PAPER_OPTIONS) != paper]:
        option = "task" if misplaced[0] == "tasks" else misplaced[0].replace("_", "-")
        raise click.UsageError(f"--{option} {'does not go with' if paper else 'needs'} --paper.")
    if given.pop("no_tasks", False) and given.setdefault("tasks", ()):
        raise click.UsageError("Give either --task or --no-tasks.")

    from misheard.cli.terminal import estimator as summary
    from misheard.cli.terminal import print_line
    from misheard.queries.marts import Marts
    from misheard_analysis.estimator.jobs.training import train_default, train_paper

    loaded = _load(study, db)
    trained = (train_paper if paper else train_default)(loaded, db, scheduler=scheduler, **given)
    caveats = _build(loaded, db, scheduler, families=[trained.family], is_retrained=True)
    for remark in trained.remarks + caveats:
        print_line(remark)
    with Marts(db) as marts:
        summary.show_performance(marts, trained.family)
    print_line(f"\nSaved the estimator in {trained.folder}. Name that as estimator.path in other studies.")
    print_line(f"In {db}: wer_estimates, estimator_performance and estimator_accuracy.")


@estimator.command()
@study_argument
@db_option
@scheduler_option
@click.option(
    "--task", "tasks", metavar="COLUMN", multiple=True, help="Overrides estimator.tasks. Repeatable."
)
@click.option("--model", help="Whose hypotheses to read.  [default: the study's first]")
@click.option("--estimator", "families", metavar="NAME", multiple=True, help="Such as paper.  [default: all]")
def probe(study: Path, db: Path, scheduler: str | None, **options: Any) -> None:
    """Measure what each layer of a trained estimator knows about accent, style or any other column.

    \b
    Examples:
      misheard estimator probe study.yml
      misheard estimator probe study.yml --estimator paper --task gender
    """
    from misheard.cli.terminal import estimator as summary
    from misheard.cli.terminal import print_line
    from misheard.queries.marts import Marts
    from misheard_analysis.estimator.jobs import probing
    from misheard_analysis.estimator.jobs.job import saved_families

    loaded = _load(study, db)
    _build(loaded, db, scheduler, probes=probing.probe(loaded, db, scheduler=scheduler, **options))
    with Marts(db) as marts:
        summary.show_probes(marts)
    if saved_families(loaded, db) == ["default"]:
        print_line("For the paper's nine layers, first run `misheard estimator train --paper`.")
    print_line(f"In {db}: estimator_accuracy, estimator_confusions and estimator_tsne.")


@estimator.command()
@study_argument
@db_option
@scheduler_option
def predict(study: Path, db: Path, scheduler: str | None) -> None:
    """Estimate each utterance's WER with a trained estimator.

    Where the study lacks references, this also finds its weak subgroups, on the metric estimated_wer.

    \b
    Example:
      misheard estimator predict study.yml --db calls.duckdb
    """
    from misheard.cli.terminal import estimator as summary
    from misheard.cli.terminal import print_line
    from misheard.cli.terminal.summary import show_run
    from misheard.queries.marts import Marts
    from misheard_analysis.estimator.jobs.job import saved_families

    loaded = _load(study, db)
    caveats = _build(loaded, db, scheduler, families=saved_families(loaded, db))
    with Marts(db) as marts:
        summary.show_estimates(marts)
        print_line("Each utterance's estimate is in wer_estimates; see also transcribe_next.", indent=2)
        print_line()
        if marts.metric().is_estimate:
            show_run(marts)  # the caveats are in its data summary
        else:
            for line in [*caveats, f"Wrote {db}."]:
                print_line(line)

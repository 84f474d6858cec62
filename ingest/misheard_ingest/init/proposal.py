"""A proposed study, and the files that it is drawn from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from misheard_ingest.columns.column import Column, sampled_columns
from misheard_ingest.readers.files import plain_name
from misheard_ingest.readers.ids import Rows
from misheard_ingest.readers.source import Source
from misheard_ingest.study.sources import Utterances


@dataclass(frozen=True)
class LongForm:
    """How a table holds a row for each model and utterance."""

    id_column: str
    model_column: str
    n_rows: dict[str, int]
    """By model."""
    varying: frozenset[str]
    """The columns in which the models' rows for one utterance differ."""


@dataclass(frozen=True, eq=False)
class Input:
    """A file, a folder, a sheet or a table. Of a long table, `source` has each utterance's first row."""

    path: Path
    source: Source
    table: str | None = None
    long_form: LongForm | None = None

    @cached_property
    def columns(self) -> dict[str, Column]:
        return sampled_columns(self.source)

    @property
    def title(self) -> str:
        """What its owner called it."""
        if self.table:
            return self.table.removeprefix("main.")
        return self.path.resolve().name if self.path.is_dir() else plain_name(self.path).stem

    def varies_by_model(self, column: str) -> bool:
        return self.long_form is not None and column in self.long_form.varying


@dataclass(frozen=True, eq=False)
class Joined:
    """A file with, for each utterance, its row there or -1."""

    file: Input
    key: str
    rows: Rows
    by: str = "id"

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Sampled at the same utterances in every file."""
        return sampled_columns(self.file.source, self.rows)

    @property
    def n_matched(self) -> int:
        return int((self.rows >= 0).sum())

    def categories(self, column: str) -> pa.ChunkedArray:
        return self.file.source.categories(column).take(pa.array(self.rows, mask=self.rows < 0))


@dataclass(frozen=True)
class ModelGuess:
    joined: Joined
    kind: str
    """The study's key: hypothesis, correct, predicted_label or predicted_entities."""
    columns: tuple[str, ...]
    labels: tuple[str, ...] = ()
    """For predicted labels, the true column of each."""
    tag: str = ""
    """What the column's name says of the model."""
    doubt: str | None = None
    entities: str | None = None
    """The column of its predicted slots, where it has other output too."""

    @property
    def outputs(self) -> tuple[str, ...]:
        return (*self.columns, self.entities) if self.entities else self.columns


@dataclass
class Proposal:
    utterances: Joined
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The keys under `utterances`, each with its columns."""
    metadata: list[Joined] = field(default_factory=list)
    models: dict[str, ModelGuess] = field(default_factory=dict)
    predictions: ModelGuess | None = None
    """The output in a long table. With neither this nor `models`, a model has yet to run on the audio."""
    scoring: list[str] = field(default_factory=list)
    """Lines of the study on how transcripts are normalised."""
    terms: Path | None = None
    metrics: list[str] = field(default_factory=list)
    """Those of transcripts that the files allow beside WER, as the study spells them."""
    attributes: dict[str, str] = field(default_factory=dict)
    """Each with a few words on what it holds."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Columns, and files that hold no data, each with the reason."""
    checks: list[str] = field(default_factory=list)
    """Guesses that would change the results if they were wrong, and data that is not used."""
    open_choices: list[str] = field(default_factory=list)
    """Keys that the user must set before the study runs."""

    @property
    def ordered_roles(self) -> list[tuple[str, tuple[str, ...]]]:
        """As the study file's manual lists them."""
        return [(role, self.roles[role]) for role in Utterances.model_fields if role in self.roles]

    @property
    def guesses(self) -> list[ModelGuess]:
        return [*self.models.values(), *([self.predictions] if self.predictions else [])]

    def column(self, role: str) -> Column | None:
        """The role's first column, in the utterances' file or else a metadata file."""
        names = self.roles.get(role, ())[:1]
        tables = (self.utterances, *self.metadata)
        return next((each.columns[name] for name in names for each in tables if name in each.columns), None)

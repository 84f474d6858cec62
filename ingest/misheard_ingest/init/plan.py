"""A proposed study, and the files that it is drawn from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from misheard_ingest.readers import cells
from misheard_ingest.readers.ids import Rows
from misheard_ingest.readers.source import Source

SAMPLE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Input:
    path: Path
    source: Source

    @property
    def columns(self) -> list[str]:
        """Those that a study can name: a repeated name is ambiguous."""
        names = self.source.table.column_names
        return [name for name in names if names.count(name) == 1]


@dataclass(frozen=True, eq=False)
class Linked:
    """A file with, for each utterance, its row there or -1."""

    file: Input
    key: str
    rows: Rows
    by: str = "id"

    def sample(self, column: str) -> list[str | None]:
        """The column's cells for the same few utterances in every file; a list gives its first value."""
        picked = np.random.default_rng(0).choice(
            len(self.rows), min(len(self.rows), SAMPLE_ROWS), replace=False
        )
        rows = self.rows[picked]
        values = self.file.source.column(column).take(pa.array(rows, mask=rows < 0))
        if pa.types.is_list(values.type) or pa.types.is_large_list(values.type):
            return [str(each[0]) if each else None for each in values.to_pylist()]
        try:
            return list(cells.categories(values).to_pylist())
        except cells.CellError:
            return [None] * len(rows)


@dataclass(frozen=True)
class ModelGuess:
    linked: Linked
    kind: str
    """The study's key: hypothesis, correct or predicted_label."""
    columns: tuple[str, ...]
    labels: tuple[str, ...] = ()
    """For predicted labels, the true column of each."""
    tag: str = ""
    """What the column's name says of the model."""


@dataclass
class Proposal:
    utterances: Input
    roles: dict[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    metadata: list[Linked] = field(default_factory=list)
    models: dict[str, ModelGuess] = field(default_factory=dict)
    """Empty where there is only audio, for a model that has yet to run."""
    normalizer: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    """Each with a few words on what it holds."""
    has_gaps: bool = False
    """Some utterances have a prediction from only some of the models."""
    columns_left_out: dict[str, str] = field(default_factory=dict)
    files_left_out: dict[str, str] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)
    """Guesses that would change the results if they were wrong."""

"""The sections of a study that name a source and its columns."""

# ruff: noqa: RUF012 (pydantic copies the defaults)

from typing import Any, Literal, Self

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from misheard_ingest.study.section import Columns, HubName, Section, StudyPath


class SourceSection(Section):
    """Where a source is, and how to read it where the file does not show that."""

    path: StudyPath | None = None
    id: str | None = None
    table: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    data: Any = Field(default=None, exclude=True, repr=False)
    """An Arrow table or a DataFrame to read in place of `path`, which then only names it in messages."""

    @field_validator("data")
    @classmethod
    def _in_memory(cls, data: Any) -> Any:
        if not hasattr(data, "columns"):
            raise ValueError("this is for a table that a Python program holds. Name a file with `path`.")
        return data


class Utterances(SourceSection):
    """The test set. A known layout fixes some of these columns itself."""

    path: StudyPath
    speaker: str | None = None
    reference: Columns = []
    label: Columns = []
    entities: str | None = None
    audio: str | None = None
    start: str | None = None
    end: str | None = None
    channel: str | None = None
    duration: str | None = None
    split: str | None = None
    recording: str | None = None
    prompt: str | None = None
    language: str | None = None


class Metadata(SourceSection):
    """More columns, joined by `id`, `speaker` or `recording`: the key names this file's column."""

    path: StudyPath
    speaker: str | None = None
    recording: str | None = None

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if (self.id is None) == (self.speaker is None and self.recording is None):
            raise ValueError(
                "give either id or speaker, or else recording: the column of this file to join on."
            )
        return self


class OutputColumns(SourceSection):
    """The columns that hold what a model said. Without a path, they are in the utterances' file."""

    correct: str | None = None
    predicted_label: Columns = []
    ranked_labels: Columns = []
    predicted_entities: str | None = None
    hypothesis: str | None = None
    confidence: str | None = None
    recording: str | None = None
    start: str | None = None
    end: str | None = None
    speaker: str | None = None

    @property
    def outputs(self) -> list[str]:
        named = (self.correct, self.hypothesis, self.confidence, *self.predicted_label, *self.ranked_labels)
        return [column for column in (*named, self.predicted_entities) if column]

    @model_validator(mode="after")
    def _one_output(self) -> Self:
        keys = ("correct", "predicted_label", "hypothesis", "hub")
        given = [key for key in keys if getattr(self, key, None)]
        if self.ranked_labels and given != ["predicted_label"]:
            given.append("ranked_labels")
        if len(given) > 1:
            raise ValueError(f"a model has one kind of output. Keep one of {' and '.join(given)}.")
        if self.recording and given not in ([], ["hypothesis"]):
            raise ValueError(
                f"`recording` is for transcripts that are read from a file. Remove it, or {given[0]}."
            )
        if not self.recording and (
            key := next((k for k in ("start", "end", "speaker") if getattr(self, k)), None)
        ):
            raise ValueError(f"{key} describes the words or segments of a recording. Add `recording`.")
        return self


class Predictions(OutputColumns):
    """Several models in one table, with a row for each model and utterance."""

    model: str = "model"


class Model(OutputColumns):
    """One model, read from a file or run from the hub."""

    hub: HubName | None = None
    revision: str | None = None
    language: str | None = None
    precision: Literal["float32", "bfloat16"] = "float32"

    @model_validator(mode="after")
    def _read_or_run(self) -> Self:
        if self.hub and self.path:
            raise ValueError("a model is read from a path or run from the hub. Keep one of path and hub.")
        for_reading = ("id", "predicted_entities", "confidence", "table", "delimiter", "encoding")
        for key in for_reading if self.hub else ("revision", "language", "precision"):
            if key in self.model_fields_set:
                suits = "read from a file" if self.hub else "run from the hub"
                raise ValueError(f"{key} is for a model that is {suits}. Remove it.")
        return self

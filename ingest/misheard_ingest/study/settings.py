"""What a study says: its files, models, metrics and attributes. `loading` reads one from YAML."""

from decimal import Decimal
from itertools import pairwise
from os.path import expanduser, isdir  # unlike Path's methods, they take any text without raising
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from misheard_ingest.errors import suggest
from misheard_ingest.study.metrics import Metric

MAX_ATTRIBUTES = 100
MAX_BINS = 100
MAX_MODELS = 100


def _from_study_folder(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / expanduser(path)  # noqa: PTH111


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


StudyPath = Annotated[Path, AfterValidator(_from_study_folder)]
Columns = Annotated[list[str], BeforeValidator(_as_list)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise UnknownKeyError(str(key), suggest(str(key), cls.model_fields))
        return {key: value for key, value in given.items() if value is not None}


class UnknownKeyError(ValueError):
    def __init__(self, key: str, suggestion: str) -> None:
        super().__init__(f"unknown key {key!r}. {suggestion}")
        self.key = key


class Stored(Section):
    """Where a source is, and how to read it where the file does not show that."""

    path: StudyPath | None = None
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


class Utterances(Stored):
    """The test set. A known layout fixes some of these columns itself."""

    path: StudyPath
    id: str | None = None
    speaker: str | None = None
    reference: Columns = []
    label: Columns = []
    audio: str | None = None
    start: str | None = None
    end: str | None = None
    channel: str | None = None
    duration: str | None = None
    split: str | None = None
    recording: str | None = None
    prompt: str | None = None
    language: str | None = None


class Metadata(Stored):
    """More columns, joined by utterance (`id`) or by `speaker`: the key names this file's column."""

    path: StudyPath
    id: str | None = None
    speaker: str | None = None

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if (self.id is None) == (self.speaker is None):
            raise ValueError("give either id or speaker: the column of this file to join on.")
        return self


class OutputColumns(Stored):
    """The columns that hold what a model said. Without a path, they are in the utterances' file."""

    id: str | None = None
    correct: str | None = None
    predicted_label: Columns = []
    ranked_labels: Columns = []
    hypothesis: str | None = None
    confidence: str | None = None

    @property
    def outputs(self) -> list[str]:
        named = (self.correct, self.hypothesis, self.confidence, *self.predicted_label, *self.ranked_labels)
        return [column for column in named if column]

    @model_validator(mode="after")
    def _one_output(self) -> Self:
        keys = ("correct", "predicted_label", "hypothesis", "hub")
        given = [key for key in keys if getattr(self, key, None)]
        if self.ranked_labels and given != ["predicted_label"]:
            given.append("ranked_labels")
        if len(given) > 1:
            raise ValueError(f"a model has one kind of output. Keep one of {' and '.join(given)}.")
        return self


class Predictions(OutputColumns):
    """Several models in one table, with a row for each model and utterance."""

    model: str = "model"


class Model(OutputColumns):
    """One model, read from a file or run from the hub."""

    hub: str | None = None
    revision: str | None = None
    language: str | None = None
    precision: Literal["float32", "bfloat16"] = "float32"

    @field_validator("hub")
    @classmethod
    def _local_folder(cls, hub: str, info: ValidationInfo) -> str:
        folder = _from_study_folder(Path(hub), info)
        return str(folder.resolve()) if isdir(folder) else hub  # noqa: PTH112

    @model_validator(mode="after")
    def _read_or_run(self) -> Self:
        if self.hub and self.path:
            raise ValueError("a model is read from a path or run from the hub. Keep one of path and hub.")
        for_reading = ("id", "confidence", "table", "delimiter", "encoding")
        for key in for_reading if self.hub else ("revision", "language", "precision"):
            if key in self.model_fields_set:
                suits = "read from a file" if self.hub else "run from the hub"
                raise ValueError(f"{key} is for a model that is {suits}. Remove it.")
        return self


class Estimator(Section):
    path: StudyPath | None = None
    tasks: Columns = []
    references_are_random: bool | None = None  # None: judged from the data


class Study(Section):
    utterances: Utterances
    metadata: Annotated[list[Metadata], BeforeValidator(_as_list)] = []
    models: dict[str, Model] = {}
    predictions: Predictions | None = None
    metrics: Annotated[list[Metric], BeforeValidator(_as_list)] = []
    language: str | None = None
    normalizer: Literal["english", "whisper", "basic", "none"] | None = None
    replace: dict[str, str] = {}
    attributes: Columns | None = None
    bins: dict[str, int | list[FiniteFloat]] = {}
    min_support: Decimal = Decimal("0.03")
    max_length: int | None = Field(default=None, ge=1, le=MAX_ATTRIBUTES)
    redundancy_threshold: FiniteFloat = Field(default=0.01, ge=0)
    missing_predictions: Literal["error", "drop", "wrong"] = "error"
    blank_references: Literal["silent", "untranscribed"] | None = None  # None: a few are silent
    estimator: Estimator | None = None
    # Not a key of the file: how messages name this study.
    _name: str = "the study"

    @property
    def name(self) -> str:
        return self._name

    def model_post_init(self, context: Any) -> None:
        self._name = (context or {}).get("name", self._name)

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if not (self.models or self.predictions):
            raise ValueError("the key 'models' is missing. Add it, or `predictions` for one long table.")
        return self

    @field_validator("min_support", mode="wrap")
    @classmethod
    def _a_fraction(cls, given: Any, parse: Any) -> Decimal:
        try:
            support: Decimal = parse(given)
        except ValueError:
            support = Decimal(0)
        if not Decimal("1e-9") <= support <= 1:
            raise ValueError(
                f"{given} is not a share of the utterances. Give a number above 0 and at most 1: 0.03 is 3%."
            )
        return support

    @field_validator("bins")
    @classmethod
    def _usable_bins(cls, bins: dict[str, int | list[float]]) -> dict[str, int | list[float]]:
        for attribute, given in bins.items():
            if not 2 <= (given if isinstance(given, int) else len(given) + 1) <= MAX_BINS:
                raise ValueError(f"{attribute!r} needs from 2 to {MAX_BINS} bins: give a count or [edges].")
            if isinstance(given, list) and any(low >= high for low, high in pairwise(given)):
                raise ValueError(f"the edges of {attribute!r} must rise from first to last.")
        return bins

    @field_validator("models")
    @classmethod
    def _some_named_models(cls, models: dict[str, Model]) -> dict[str, Model]:
        if len(models) > MAX_MODELS:
            raise ValueError(f"there are {len(models):,}. Give from 1 to {MAX_MODELS} models.")
        if not all(name.strip() for name in models):
            raise ValueError("a model has no name. Give it one.")
        return models

    @field_validator("attributes")
    @classmethod
    def _few_attributes(cls, names: list[str]) -> list[str]:
        if len(names) > MAX_ATTRIBUTES:
            raise ValueError(f"there are {len(names):,}, and the limit is {MAX_ATTRIBUTES}. List fewer.")
        return names

    @field_validator("attributes", "metrics")
    @classmethod
    def _no_repeats(cls, entries: list[Any]) -> list[Any]:
        names = [entry if isinstance(entry, str) else entry.name for entry in entries]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name!r} is listed twice. Remove one.")
        return entries

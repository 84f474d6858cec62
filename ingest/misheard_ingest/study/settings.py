"""What a study says: its files, models, metrics and attributes. `loading` reads one from YAML."""

# ruff: noqa: RUF012 (pydantic copies the defaults)

from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from misheard_ingest.study.metrics import Metric
from misheard_ingest.study.section import Columns, HubName, Section, StudyPath, as_list
from misheard_ingest.study.sources import Metadata, Model, Predictions, Utterances
from misheard_ingest.study.watch import WatchedGroup

MAX_ATTRIBUTES = 100
MAX_BINS = 100
MAX_MODELS = 100
MAX_WATCHED = 1000


class Estimator(Section):
    path: StudyPath | None = None
    tasks: Columns = []
    references_are_random: bool | None = None  # None: judged from the data


class Study(Section):
    utterances: Utterances
    metadata: Annotated[list[Metadata], BeforeValidator(as_list)] = []
    models: dict[str, Model] = {}
    predictions: Predictions | None = None
    releases: Columns = []
    metrics: Annotated[list[Metric], BeforeValidator(as_list)] = []
    language: str | None = None
    normalizer: Literal["english", "whisper", "basic", "none"] | None = None
    replace: dict[str, str] = {}
    terms: StudyPath | None = None
    attributes: Columns | None = None
    voice_model: HubName | None = None
    bins: dict[str, int | list[FiniteFloat]] = {}
    watch: Annotated[list[WatchedGroup], BeforeValidator(as_list)] = []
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

    @property
    def watched_attributes(self) -> list[str]:
        return list(dict.fromkeys(item.attribute for group in self.watch for item in group.items))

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

    @field_validator("attributes", "watch")
    @classmethod
    def _not_too_many(cls, entries: list[Any], info: ValidationInfo) -> list[Any]:
        limit = MAX_WATCHED if info.field_name == "watch" else MAX_ATTRIBUTES
        if len(entries) > limit:
            raise ValueError(f"there are {len(entries):,}, and the limit is {limit:,}. List fewer.")
        return entries

    @field_validator("attributes", "metrics", "watch", "releases")
    @classmethod
    def _no_repeats(cls, entries: list[Any]) -> list[Any]:
        names = [entry if isinstance(entry, str) else entry.name for entry in entries]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name!r} is listed twice. Remove one.")
        return entries

"""The metrics a study can ask for. The dbt model `int_scores` gathers their terms."""

import re
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, model_validator

from misheard_ingest.errors import suggest

Need = Literal["outcome", "labels", "ranking", "transcripts", "speakers", "estimates", "column", "slots"]


class Kind(NamedTuple):
    needs: Need
    higher_is_better: bool
    parameter: str | None = None
    example: str = ""
    option: str | None = None


KINDS = {
    "accuracy": Kind("outcome", True),
    "top_n_accuracy": Kind("ranking", True, "top_n", "3"),
    "precision": Kind("labels", True, "label", "CLASS", "slot"),
    "recall": Kind("labels", True, "label", "CLASS", "slot"),
    "false_positive_rate": Kind("labels", False, "label", "CLASS", "slot"),
    "slot_f1": Kind("slots", True),
    "slu_f1": Kind("slots", True),
    "mean": Kind("column", False, "column", "COLUMN", "higher_is_better"),
    "wer": Kind("transcripts", False),
    "cer": Kind("transcripts", False),
    "cpwer": Kind("speakers", False),
    "sentence_error_rate": Kind("transcripts", False),
    "substitution_rate": Kind("transcripts", False),
    "deletion_rate": Kind("transcripts", False),
    "insertion_rate": Kind("transcripts", False),
    "entity_wer": Kind("transcripts", False, "entity", "CLASS"),
    "term_error_rate": Kind("transcripts", False),
    "estimated_wer": Kind("estimates", False),
}


class Metric(BaseModel):
    """One entry of `metrics`: a name such as `wer`, or a mapping such as `{recall: lights}`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    kind: str
    top_n: int | None = Field(default=None, ge=1, le=1000)
    label: str | None = None
    slot: str | None = None
    column: str | None = None
    entity: str | None = None
    higher_is_better: bool

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, entry: Any) -> Any:
        if isinstance(entry, str):
            top = re.fullmatch(r"top_(\d+)_accuracy", entry.lower())
            entry = {"top_n_accuracy": top[1]} if top else {entry.lower(): None}
        if not isinstance(entry, dict) or not entry:
            raise ValueError("give a name such as wer, or a pair such as {recall: CLASS}.")
        name = next((key for key in entry if key in KINDS), None)
        if name is None:
            wrong = str(next(iter(entry)))
            raise ValueError(f"there is no metric {wrong!r}. {suggest(wrong, KINDS)}")
        kind = KINDS[name]
        if (entry[name] in (None, "")) == bool(kind.parameter):
            spelling = f"{{{name}: {kind.example}}}" if kind.parameter else name
            raise ValueError(f"write this metric as {spelling}.")
        if name == "mean" and "higher_is_better" not in entry:
            raise ValueError(
                f"say which way is better: {{mean: {entry[name]}, higher_is_better: false}} or true."
            )
        options = {key: value for key, value in entry.items() if key != name}
        for key in options:
            if key != kind.option:
                raise ValueError(f"{name} takes no {key!r}. List metrics one by one, as in [wer, cer].")
        argument = {kind.parameter: entry[name]} if kind.parameter else {}
        return {"kind": name, "higher_is_better": kind.higher_is_better, **argument, **options}

    @property
    def needs(self) -> Need:
        return KINDS[self.kind].needs

    @property
    def name(self) -> str:
        if self.top_n:
            return f"top_{self.top_n}_accuracy"
        argument = f"{self.slot}={self.label}" if self.slot else self.label or self.column or self.entity
        return f"{self.kind}({argument})" if argument else self.kind

"""The groups that a study watches, each named by its label."""

import re
from typing import Any, NamedTuple

from pydantic import FiniteFloat, ModelWrapValidatorHandler, field_validator, model_validator

from misheard_ingest.study.section import Section

_ITEM = re.compile(r"(?:^|,)\s*([^,<>=]+?)\s*(>=|<=|[<>=])\s*([^,]*)")


class Item(NamedTuple):
    attribute: str
    comparison: str
    value: str

    @property
    def is_one_number(self) -> bool:
        return self.comparison == "=" and re.fullmatch(r"-?[\d.]+\s*", self.value) is not None


class WatchedGroup(Section):
    """One entry of `watch`: a label such as `accent=indian, age>60`, or a mapping with a tolerance."""

    subgroup: str
    tolerance: FiniteFloat | None = None

    @property
    def name(self) -> str:
        return self.subgroup

    @property
    def items(self) -> list[Item]:
        return [Item(*parts) for parts in _ITEM.findall(self.subgroup)]

    @model_validator(mode="wrap")
    @classmethod
    def _label_alone(cls, entry: Any, parse: ModelWrapValidatorHandler[WatchedGroup]) -> WatchedGroup:
        return parse({"subgroup": entry} if isinstance(entry, str) else entry)

    @field_validator("subgroup")
    @classmethod
    def _a_label(cls, label: str) -> str:
        if not _ITEM.match(label):
            raise ValueError(
                f"{label!r} names no group. Write it as accent=indian, or as 'accent=indian, age>60'."
            )
        return label.strip()

    @field_validator("tolerance")
    @classmethod
    def _not_negative(cls, tolerance: float) -> float:
        if tolerance < 0:
            raise ValueError("give 0 or more: 0.05 is five points.")
        return tolerance

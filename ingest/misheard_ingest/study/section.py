"""What every section of a study shares: known keys only, paths from its folder, one value for a list."""

from os.path import expanduser, isdir  # unlike Path's methods, they take any text without raising
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)

from misheard_ingest.errors import suggest


def from_study_folder(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / expanduser(path)  # noqa: PTH111


def _folder_or_name(hub: str, info: ValidationInfo) -> str:
    folder = from_study_folder(Path(hub), info)
    return str(folder.resolve()) if isdir(folder) else hub  # noqa: PTH112


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


StudyPath = Annotated[Path, AfterValidator(from_study_folder)]
HubName = Annotated[str, AfterValidator(_folder_or_name)]
Columns = Annotated[list[str], BeforeValidator(as_list)]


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

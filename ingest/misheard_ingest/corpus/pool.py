"""A table of other utterances, labelled or not, seen through a study's names for its columns."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES, measure
from misheard_ingest.columns import speaker_column
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.corpus.derived_attributes import RATE_ATTRIBUTES, TEXT_ATTRIBUTES
from misheard_ingest.corpus.joins import Joined
from misheard_ingest.corpus.utterances import clips_of
from misheard_ingest.readers import read_source
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.workers import Workers

type Values = pa.ChunkedArray | None


class Pool:
    def __init__(
        self,
        path: Path,
        frame: Any,
        settings: Mapping[str, Any],
        normalizer: str | None,
        attributes: Collection[str],
    ) -> None:
        """`settings` are the study's, as `study_info` has them. `attributes` will be asked for."""
        self._settings, self._normalizer, self._attributes = settings, normalizer, attributes
        self.source = read_source(path, frame=frame, wanted=attributes)
        if self.source.unread_columns:
            self.source = read_source(path, frame=frame, wanted={*attributes, *self.source.unread_columns})

    def role(self, name: str) -> str | None:
        """The column that has this role in the study or in the pool's own layout, or else has its name."""
        named = self._settings.get("utterances", {}).get(name) or []
        columns = [named] if isinstance(named, str) else named
        return self.source.first_of(*columns[:1], self.source.roles.get(name, name))

    @cached_property
    def speakers(self) -> Values:
        column = self.role("speaker") or speaker_column(self.source, self._attributes)
        return self.source.categories(column) if column else None

    def categories(self, attribute: str) -> Values:
        """None where the pool neither has the attribute nor can derive it."""
        if self.source.find(attribute):
            return self.source.categories(attribute)
        values = self.speakers if attribute == "speaker" else self._derived(attribute)
        return None if values is None else values.cast(pa.string())

    def numbers(self, attribute: str) -> Values:
        return self.source.numbers(attribute) if self.source.find(attribute) else self._derived(attribute)

    def _derived(self, name: str) -> Values:
        if name in RATE_ATTRIBUTES:
            words, seconds = self.numbers("n_words"), self.numbers(RATE_ATTRIBUTES[name])
            if words is None or seconds is None:
                return None
            return pc.divide(words.cast(pa.float64()), pc.if_else(pc.greater(seconds, 0), seconds, None))
        if name in TEXT_ATTRIBUTES or name in CONTENT_ATTRIBUTES:
            return (self._counts if name in TEXT_ATTRIBUTES else self._content).get(name)
        if name == "total_duration" and (seconds := self._given_duration()) is not None:
            return seconds
        return self._acoustics.get(name) if name in ACOUSTIC_ATTRIBUTES else None

    def _given_duration(self) -> Values:
        if column := self.role("duration"):
            return self.source.numbers(column)
        start, end = self.role("start"), self.role("end")
        return pc.subtract(self.source.numbers(end), self.source.numbers(start)) if start and end else None

    @cached_property
    def _references(self) -> Values:
        column = self.role("reference")
        texts = Joined(self.source).transcripts(column)[0] if column else None
        return None if texts is None or texts.null_count == len(texts) else texts

    @cached_property
    def _languages(self) -> Values:
        column = self._settings.get("utterances", {}).get("language")
        return self.source.categories(column) if column and self.source.find(column) else None

    @cached_property
    def _counts(self) -> dict[str, pa.ChunkedArray]:
        from misheard_ingest import scoring

        if (references := self._references) is None:
            return {}
        language = self._settings.get("language")
        with Workers() as workers:
            counts = scoring.score(
                references,
                [],
                scoring.choose_normalizer(references, self._normalizer, language),
                workers,
                alternatives=self.source.has_alternatives,
                language=language,
                languages=self._languages,
                replace=self._settings.get("replace"),
            ).references
        return {name: pc.if_else(references.is_valid(), counts[name], None) for name in TEXT_ATTRIBUTES}

    @cached_property
    def _content(self) -> dict[str, pa.ChunkedArray]:
        from misheard_ingest.content.flags import content_flags

        if (references := self._references) is None:
            return {}
        flags = content_flags(references, self._languages, self._settings.get("language"))
        return {name: pc.if_else(references.is_valid(), values, None) for name, values in flags.items()}

    @cached_property
    def _acoustics(self) -> dict[str, pa.ChunkedArray]:
        column = self.role("audio")
        if not (column and self.source.has_audio(column)):
            return {}
        clips = self.source.audio(column).rename_columns(["audio_path", "audio_data"])
        for role in ("start", "end"):
            if times := self.role(role):
                clips = clips.append_column(f"audio_{role}", self.source.numbers(times))
        with Cache(default_folder()) as cache, Workers() as workers:
            table = measure(clips_of(clips), self._attributes, cache, workers)
        return dict(zip(table.column_names, table.columns, strict=True))

"""Which utterances the study keeps, with the reason for each one that goes."""

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus.labels import Slot
from misheard_ingest.corpus.outputs import Output
from misheard_ingest.errors import ChoiceNeededError, some
from misheard_ingest.notes import Note, counted
from misheard_ingest.study.settings import Study


class Selection:
    def __init__(self, ids: pa.ChunkedArray, notes: list[Note]) -> None:
        self.ids = ids
        self.kept = np.ones(len(ids), bool)
        self._notes = notes
        self._parts = [
            pa.table({"utterance_id": pa.array([], ids.type), "reason": pa.array([], pa.string())})
        ]

    @property
    def left_out(self) -> pa.Table:
        return pa.concat_tables(self._parts)

    def leave_out(self, rows: np.ndarray, reason: str, details: pa.ChunkedArray | None = None) -> None:
        rows = rows & self.kept
        if n := int(rows.sum()):
            self.kept[rows] = False
            ids = self.ids.filter(rows)
            reasons = pa.repeat(reason, n) if details is None else details.filter(rows).cast(pa.string())
            self._parts.append(pa.table({"utterance_id": ids, "reason": reasons}))
            text = f"{counted(n, 'utterance')} left out, such as {ids[0].as_py()!r}: {reason}"
            self._notes.append(Note("left out", "utterances", n, text, True))

    def leave_out_unscorable(self, outputs: dict[str, Output], slots: list[Slot]) -> None:
        for output in outputs.values():
            if (errors := output.columns.get("audio_error")) is not None:
                self.leave_out(errors.is_valid().to_numpy(), "the audio could not be read", errors)
        if any("predicted_labels" in output.columns for output in outputs.values()):
            is_unlabelled = np.all([slot.values.is_null().to_numpy() for slot in slots], axis=0)
            self.leave_out(is_unlabelled, "there is no true label")

    def settle_missing_predictions(self, study: Study, outputs: dict[str, Output]) -> None:
        if study.missing_predictions == "drop" or study.releases:
            self.leave_out(
                ~np.any([each.is_present for each in outputs.values()], axis=0), "no model covers it"
            )
        for name, output in outputs.items():
            absent = self.kept & ~output.is_present & (True if output.covers is None else output.covers)
            if not (n := int(absent.sum())):
                continue
            if study.missing_predictions == "error":
                raise ChoiceNeededError(
                    "missing_predictions",
                    f"{output.source}: {name!r} has no prediction for {counted(n, 'utterance')} of "
                    f"{int(self.kept.sum()):,}: {some(self.ids.filter(absent))}."
                    + ("" if output.covers is None else " Releases before and after it have one."),
                    "Add them, or put `missing_predictions: drop` (leave them out) or `wrong` (count them "
                    "as errors) in the study.",
                )
            if study.missing_predictions == "drop":
                self.leave_out(absent, f"{name} has no prediction for it")
            else:
                text = f"{counted(n, 'absent prediction')} counted as wrong"
                self._notes.append(Note("missing", name, n, text, True))

"""A study of whole recordings: its files are joined recording by recording, and then the turns are found."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.columns.attributes import MANY_VALUES, is_measurement
from misheard_ingest.columns.names import has_word
from misheard_ingest.columns.vocabulary import ATTRIBUTE_WORDS
from misheard_ingest.corpus.recordings.outputs import voice_column
from misheard_ingest.corpus.turn_rows import as_turns, has_ids, tells_more
from misheard_ingest.init import metadata, roles
from misheard_ingest.init.attributes import add_attributes
from misheard_ingest.init.id_columns import id_candidates
from misheard_ingest.init.proposal import Input, Joined, ModelGuess, Proposal
from misheard_ingest.init.recording_views import of_one_recording, piece_columns
from misheard_ingest.readers.timed import tables, whisper

_WORDS_IN_A_SEGMENT = 1.5
_MANY_RECORDINGS = 100
_MOST_FOR_FEW = 4
# LDC's transcripts have ((a best guess)) and {a sound}, which Whisper's rules would take the other way round.
_AS_SCLITE = [
    "# Sets with LDC's marks, as here, are scored with sclite. These two keys come closest to it.",
    "# Without them, words that sound alike, as onto and on to do, are no error.",
    "normalizer: whisper",
    'replace: {"((": "", "))": "", "{": "[", "}": "]"}',
]


def with_turns(whole: Proposal, files: dict[Input, Input], strangers: list[Input]) -> Proposal:
    """`whole` was drawn from the views that `files` maps to the files themselves."""
    view = whole.utterances
    turns = _turns(files.get(view.file, view.file), whole) if view.file.source.pieces else None
    if turns is None:
        # One reference a recording: only the files that were seen otherwise need their `recording`.
        return _with_models(
            whole,
            whole,
            [g for g in whole.guesses if files.get(g.joined.file) not in (None, g.joined.file)],
            None,
        )
    fixed = turns.file.source.roles
    proposal = replace(whole, utterances=turns, roles={"id": (turns.key,)}, metadata=[], attributes={})
    proposal.roles |= {role: (fixed[role],) for role in ("reference", "entities") if role in fixed}
    roles.add_roles(proposal)
    roles.add_speaker(proposal)
    metadata.add_metadata_by_speaker(proposal, strangers)
    bare = replace(proposal, models={}, predictions=None)
    add_attributes(bare)
    metadata.keep_useful_metadata(bare)

    recordings = turns.categories(fixed["recording"])
    listed = view.categories(view.key)
    positions = (
        np.zeros(len(recordings), np.int64)
        if len(listed) == 1
        else pc.index_in(recordings, listed).to_numpy()
    )
    proposal.metadata += [_by_recording(each, positions) for each in whole.metadata]
    proposal.attributes = _of_recordings(whole) | bare.attributes
    metadata.keep_useful_metadata(proposal)
    if _has_ldc_marks(turns.file.source.text(fixed["reference"])):
        proposal.scoring = _AS_SCLITE
    _drop_what_was_made(proposal, files.get(view.file, view.file))
    return _with_models(proposal, whole, whole.guesses, positions)


def _of_recordings(whole: Proposal) -> dict[str, str]:
    """The metadata's attributes. Among few recordings, a handful of them already single out each one."""
    n = len(whole.utterances.rows)
    columns = {
        name: each.columns[name]
        for each in whole.metadata
        for name in whole.attributes
        if name in each.columns
    }
    ranked = sorted(
        columns.values(),
        key=lambda column: (
            not has_word(column.name, ATTRIBUTE_WORDS),
            is_measurement(column),
            len(column.counts),
        ),
    )
    usable = [column.name for column in ranked if n >= MANY_VALUES or not is_measurement(column)]
    kept = usable if n >= _MANY_RECORDINGS else usable[:_MOST_FOR_FEW]
    whole.left_out |= {
        name: f"usable, but {n} recordings are few to judge more by" for name in columns if name not in kept
    }
    return {name: whole.attributes[name] for name in columns if name in kept}


def _turns(file: Input, whole: Proposal) -> Joined | None:
    """The test set with a row for each turn, if some recording has several."""
    if whole.utterances.file.source.pieces and not (file.source.pieces or piece_columns(file)):
        file = of_one_recording(file)
    source, columns = file.source, piece_columns(file)
    if source.layout == whisper.LAYOUT or "reference" not in whole.roles or not (columns or source.pieces):
        return None
    is_segments = columns and file.columns[columns["text"]].mean_words > _WORDS_IN_A_SEGMENT
    if (is_segments or has_ids(source)) and columns and (key := next(iter(id_candidates(file)), None)):
        fixed = {"recording": columns["recording"], "reference": columns["text"]}
        fixed |= {role: name for role, name in tables.roles_among(file.columns).items() if role == "speaker"}
        turns = replace(source, roles=fixed | dict(source.roles))
    elif (made := as_turns(source, columns)) and (columns or tells_more(made, len(whole.utterances.rows))):
        turns, key = made, "id"
    else:
        return None
    return Joined(replace(file, source=turns), key, np.arange(len(turns.table)))


def _has_ldc_marks(references: pa.ChunkedArray) -> bool:
    return bool((pc.mean(pc.match_substring_regex(references, r"\(\(.*\)\)")).as_py() or 0) > 0.01)


def _drop_what_was_made(proposal: Proposal, file: Input) -> None:
    """The study names only columns that the file has."""
    source = file.source.pieces or file.source
    if proposal.utterances.file.source.layout != file.source.layout:
        del proposal.roles["id"]
    for role in ("recording", "end", "entities"):
        if role in proposal.roles and not source.find(proposal.roles[role][0]):
            del proposal.roles[role]


def _by_recording(joined: Joined, positions: np.ndarray | None) -> Joined:
    return replace(joined, rows=joined.rows if positions is None else joined.rows[positions], by="recording")


def _with_models(
    proposal: Proposal, whole: Proposal, guesses: list[ModelGuess], positions: np.ndarray | None
) -> Proposal:
    def aligned(guess: ModelGuess) -> ModelGuess:
        return replace(guess, joined=_by_recording(guess.joined, positions)) if guess in guesses else guess

    proposal.models = {name: aligned(guess) for name, guess in whole.models.items()}
    proposal.predictions = whole.predictions and aligned(whole.predictions)
    if "speaker" in proposal.roles and positions is not None and all(map(_tells_speakers, proposal.guesses)):
        proposal.metrics.append("cpwer")
    if "entities" in (fixed := proposal.utterances.file.source.roles):
        spans = proposal.utterances.file.source.column(fixed["entities"])
        if pc.any(pc.equal(pc.struct_field(pc.list_flatten(spans), "class"), "PERSON")).as_py():
            proposal.metrics.append("{entity_wer: PERSON}")
    return proposal


def _tells_speakers(guess: ModelGuess) -> bool:
    """A system that was not asked for speakers may still write one label throughout."""
    pieces = guess.joined.file.source.pieces
    column = pieces and voice_column(pieces.table)
    return bool(pieces and column and len(pc.unique(pieces.table[column]).drop_null()) > 1)

"""The test set's other roles: the speaker, the audio, times, the recording, the prompt and the language."""

import re
from collections.abc import Sequence
from statistics import median

import pyarrow.compute as pc

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.attributes import FEW_VALUES
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, named
from misheard_ingest.columns.speakers import guess_speaker, ids_of
from misheard_ingest.errors import InputError
from misheard_ingest.init.proposal import Proposal
from misheard_ingest.scoring.languages.common_words import ENGLISH_WORDS

_LAYOUT_ROLES = ("speaker", "audio", "start", "end", "channel", "duration", "split", "recording", "prompt",
                 "language")  # fmt: skip
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,4})*", re.I)
_CHANNEL = re.compile(r"[0-7AB]")
_MOST_SECONDS_A_WORD = 30
_LONGEST_UNTRANSCRIBED_SECONDS = 500


def add_roles(proposal: Proposal) -> None:
    """All but the speaker, who may come with a metadata file."""
    source = proposal.utterances.file.source
    columns = proposal.utterances.columns

    def called(names: Sequence[str]) -> list[Column]:
        return [columns[name] for name in named(columns, names)]

    reference = proposal.column("reference")
    audio = [column for column in _audio_candidates(columns) if _has_audio(column)]
    times = _times(proposal, {role: called(names) for role, names in vocabulary.SECONDS.items()})
    if (
        audio
        and audio[0].counts
        and audio[0].distinct_share < 0.9
        and not (times["start"] or {"audio", "start"} & source.roles.keys())
    ):
        proposal.checks.append(
            f"Utterances share files in {audio[0].name}, so the audio is not measured. "
            "For that, name `audio`, and `start` and `end` in seconds."
        )
        audio = []
    guesses = {
        "audio": audio,
        **times,
        "channel": [
            c for c in called(["channel"]) if audio and times["start"] and c.mostly_matches(_CHANNEL)
        ],
        "split": [
            column
            for column in called(vocabulary.SPLIT)
            if column.counts and set(map(str.lower, column.counts)) <= vocabulary.SPLIT_VALUES
        ],
        "recording": [
            c
            for c in ids_of(list(columns.values()), (*vocabulary.RECORDING, "audio", "file"))
            if _groups_rows(c)
        ],
        "prompt": [
            column
            for column in ids_of(list(columns.values()), vocabulary.PROMPT)
            if has_word(column.name, vocabulary.ID_WORDS) and _groups_rows(column)
        ],
        "language": [c for c in called(vocabulary.LANGUAGE) if reference and _is_language_of(c, reference)],
    }
    for role in _LAYOUT_ROLES:
        if name := source.roles.get(role) or next((column.name for column in guesses.get(role, ())), None):
            proposal.roles[role] = (name,)


def add_speaker(proposal: Proposal) -> None:
    if "speaker" in proposal.roles:
        return
    # A recording may stand for its speakers.
    taken = {name for role, names in proposal.roles.items() if role != "recording" for name in names}
    columns = {
        name: column
        for joined in reversed([proposal.utterances, *proposal.metadata])
        for name, column in joined.columns.items()
        if name not in taken and name != joined.key
    }
    if guess := guess_speaker(list(columns.values())):
        proposal.roles["speaker"] = (guess.column.name,)
        proposal.checks += [guess.doubt] if guess.doubt else []
    elif (recording := proposal.column("recording")) and len(recording.counts) > FEW_VALUES:
        proposal.roles["speaker"] = (recording.name,)
        proposal.checks.append(
            f"No speaker column was found, so each {recording.name} counts as one speaker."
        )


def _audio_candidates(columns: dict[str, Column]) -> list[Column]:
    paths = [name for name, column in columns.items() if column.mostly_matches(vocabulary.AUDIO_FILE)]
    return [columns[name] for name in dict.fromkeys([*named(columns, vocabulary.AUDIO), *paths])]


def _has_audio(column: Column) -> bool:
    try:
        return column.source.has_audio(column.name)
    except InputError:  # a list of something
        return False


def _times(proposal: Proposal, called: dict[str, list[Column]]) -> dict[str, list[Column]]:
    """Start, end and duration, where they can be seconds. Milliseconds and samples go by the same names."""
    fixed = proposal.utterances.file.source.roles
    times = {
        role: [c for c in columns if c.is_numeric and role not in fixed][:1]
        for role, columns in called.items()
    }
    if not (times["start"] and times["end"]):
        times["start"] = times["end"] = []
    for roles in (("duration",), ("end", "start")):
        columns = [column for role in roles for column in times[role]]
        if columns and not _are_seconds(columns, proposal.column("reference")):
            names = " and ".join(column.name for column in reversed(columns))
            proposal.checks.append(f"{names}: too large to be seconds, and so not used to time the speech.")
            times |= {role: [] for role in roles}
    return times


def _are_seconds(columns: Sequence[Column], reference: Column | None) -> bool:
    """Of a duration, or of an end and its start."""
    try:
        end, *start = (column.source.numbers(column.name).take(column.rows) for column in columns)
    except InputError:
        return True  # the trial run names the bad cell
    lengths = (pc.subtract(end, start[0]) if start else end).drop_null().to_pylist()
    longest = (
        _MOST_SECONDS_A_WORD * max(2, reference.mean_words) if reference else _LONGEST_UNTRANSCRIBED_SECONDS
    )
    return not lengths or median(lengths) <= longest


def _groups_rows(column: Column) -> bool:
    """Ids that recur, unlike `studio` and `phone` in a column called recording."""
    is_ids = has_word(column.name, vocabulary.ID_WORDS) or len(column.counts) > FEW_VALUES
    return is_ids and len(column.counts) > 1 and column.distinct_share < 1 and not column.is_prose


def _is_language_of(column: Column, reference: Column) -> bool:
    """The speakers' first language goes by the same names, and is given away by text that stays English."""
    if not column.mostly_matches(_LANGUAGE_CODE) or column.is_flags:
        return False
    foreign = [text for code, text in column.pairs(reference) if not code.startswith("en")]
    words = re.findall(r"\w{3,}", " ".join(foreign[:300]))
    return sum(word in ENGLISH_WORDS for word in words) <= 0.15 * len(words)

"""A proposal in a few lines, for the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from misheard_ingest.init.proposal import Input, ModelGuess, Proposal
from misheard_ingest.notes import counted
from misheard_ingest.readers import lines
from misheard_ingest.readers.files import shown

_MOST_NAMES = 12


def summary(proposal: Proposal) -> str:
    file = proposal.utterances.file
    sections: dict[str, Sequence[str]] = {
        "Utterances": [
            f"{file.source.name} ({size(file)})",
            ", ".join(f"{role}: {' and '.join(names)}" for role, names in proposal.ordered_roles),
            *file.source.notes,
        ],
        "Metadata": [f"{each.file.source.name}, joined by {each.by}" for each in proposal.metadata],
        "Models": list(_models(proposal)),
        "Terms": [shown(proposal.terms)] if proposal.terms else [],
        "Attributes": [", ".join(proposal.attributes) or "none: add a metadata file to find subgroups"],
        "Left out": by_reason(proposal.left_out),
        "Check": proposal.checks,
    }
    return "\n".join(
        f"{'' if index else title:<12}{printable(line)}"
        for title, section in sections.items()
        for index, line in enumerate(section)
    )


def _models(proposal: Proposal) -> Iterator[str]:
    n_utterances = len(proposal.utterances.rows)

    def line(name: str, guess: ModelGuess, n: int) -> str:
        share = f", for {n:,} of the {n_utterances:,} utterances" if n < n_utterances else ""
        return f"{name}: {' and '.join(guess.outputs)} in {guess.joined.file.source.name}{share}"

    for name, guess in proposal.models.items():
        is_lines = guess.joined.file.source.layout == lines.LAYOUT  # the last may be blank, and so unread
        yield line(name, guess, n_utterances if is_lines else guess.joined.n_matched)
    if (long_guess := proposal.predictions) and (long_form := long_guess.joined.file.long_form):
        for name, n_rows in long_form.n_rows.items():
            yield line(name, long_guess, min(n_rows, long_guess.joined.n_matched))


def size(file: Input) -> str:
    count = counted(file.source.table.num_rows, "utterance")
    return count if file.source.layout == "table" else f"{file.source.layout}, {count}"


def by_reason(reasons: Mapping[str, str]) -> list[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return [f"{listed(group)}: {reason}" for reason, group in names.items()]


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def printable(line: str) -> str:
    """A line break in a user's text must not end a comment, nor a control code reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)

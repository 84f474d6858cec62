"""Which attributes a study has: those that are searched, and those that only a watched group names."""

from misheard_ingest.corpus.added_attributes import candidates
from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.derived_attributes import RATE_ATTRIBUTES
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.readers.source import fold
from misheard_ingest.study.settings import Study

_FROM_AUDIO = ("total_duration", "total_silence", "trimmed_duration")


def searched_names(study: Study, corpus: Corpus) -> list[str]:
    names = _default_names(study, corpus) if study.attributes is None else study.attributes
    known = [*names, *study.watched_attributes]
    for name in study.bins:
        if name not in known:
            raise InputError(
                f"{study.name}: bins: {name!r} is not one of the attributes. {suggest(name, known)}"
            )
    return sorted(names, key=lambda name: (name.casefold(), name))


def watched_only_names(study: Study, corpus: Corpus) -> list[str]:
    searched = searched_names(study, corpus)
    by_spelling = {name.casefold(): name for name in study.watched_attributes}
    return [name for spelling, name in by_spelling.items() if spelling not in map(str.casefold, searched)]


def derived_names(study: Study, corpus: Corpus) -> set[str]:
    """The user's column wins over a derived attribute of the same name."""
    names = searched_names(study, corpus) + watched_only_names(study, corpus)
    return {name for name in names if not corpus.files.column_for(name)}


def added_names(study: Study, corpus: Corpus) -> list[str]:
    """Those that are searched only if they split the utterances. A study's own list is never added to."""
    if study.attributes is not None:
        return []
    n_columns, has_audio = len(set(map(fold, _own_columns(study, corpus)))), bool(study.utterances.audio)
    names = candidates(n_columns, len(corpus.utterances), has_text=_has_text(corpus), has_audio=has_audio)
    return [name for name in names if not corpus.files.find(name)]


def _has_text(corpus: Corpus) -> bool:
    """Whether every utterance has a reference. One that is blank and scored as silence counts."""
    if not corpus.has("reference"):
        return False
    is_scored = any("hypothesis" in output.columns for output in corpus.outputs.values())
    return not corpus.utterances["reference"].null_count or (is_scored and not corpus.estimates_blanks)


def _own_columns(study: Study, corpus: Corpus) -> list[str]:
    return [*corpus.files.obvious_attributes, *filter(corpus.files.find, study.bins)]


def _default_names(study: Study, corpus: Corpus) -> list[str]:
    """The obvious columns, and the attributes of the subgroup paper that can be derived."""
    names = ["n_words"] if _has_text(corpus) else []
    if study.utterances.audio:
        names += [*_FROM_AUDIO, *(RATE_ATTRIBUTES if _has_text(corpus) else [])]
    names += corpus.timeline.telling_attributes()
    names += [*_own_columns(study, corpus), *added_names(study, corpus)]
    return list({fold(name): name for name in names}.values())

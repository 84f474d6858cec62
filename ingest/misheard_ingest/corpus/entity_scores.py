"""Counts each model's errors on tagged entities, numbers and listed terms, from its alignments."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.entities import as_entities
from misheard_ingest.corpus.entity_cells import Entity
from misheard_ingest.corpus.slot_scores import Terms, covered
from misheard_ingest.corpus.transcripts import Transcripts
from misheard_ingest.corpus.utterances import as_list
from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.files import numbered_lines, shown
from misheard_ingest.readers.source import fold
from misheard_ingest.scoring import tagged_words
from misheard_ingest.scoring.languages.codes import language_code
from misheard_ingest.scoring.languages.detection import usual_in
from misheard_ingest.scoring.terms import Outcome, TermList, outcomes
from misheard_ingest.scoring.text.normalizers import judged_language, normalizer_for
from misheard_ingest.scoring.text.replacing import replacer
from misheard_ingest.study.metrics import Metric
from misheard_ingest.study.settings import Study

NUMBERS = ("number", "numbers")
_SAMPLE_ROWS = 1000


class Aligned:
    """A study's scored transcripts, and the rules by which they were normalised."""

    def __init__(self, study: Study, corpus: Corpus, transcripts: Transcripts) -> None:
        self.study, self.corpus, self._transcripts = study, corpus, transcripts
        self.models = list(transcripts.models)
        self.references: list[str] = corpus.utterances["reference"].fill_null("").to_pylist()
        self.normalized: list[str] = transcripts.references["normalized_reference"].fill_null("").to_pylist()
        self.sample = range(0, len(self.references), 1 + len(self.references) // _SAMPLE_ROWS)
        self._stated = [each or study.language for each in as_list(corpus.utterances, "language")]
        self._usual = usual_in([self.references[row][:1000] for row in self.sample])
        self._replaced = replacer(study.replace)

    def rows(self, model: str) -> Iterator[tuple[str, str, str]]:
        """Each utterance's reference as it was scored, its hypothesis, and their alignment."""
        columns = self._transcripts.models[model]
        texts = (
            columns[name].to_pylist() for name in ("scored_reference", "normalized_hypothesis", "alignment")
        )
        for first, scored, hypothesis, alignment in zip(self.normalized, *texts, strict=True):
            yield first if scored is None else scored, hypothesis or "", alignment or ""

    def language(self, row: int) -> str:
        name = str(self._transcripts.normalizer)
        return language_code(self._stated[row]) or judged_language(self.references[row], name, self._usual)

    def normalizer(self, language: str) -> Callable[[str], list[str]]:
        normalize = normalizer_for(str(self._transcripts.normalizer), language)
        return lambda text: normalize(self._replaced(text))

    @cached_property
    def entities(self) -> list[list[Entity]]:
        return as_entities(self.corpus.utterances["entities"]) if self.corpus.has("entities") else []


def entity_terms(aligned: Aligned, metric: Metric, notes: list[Note]) -> dict[str, Terms]:
    """Each model's errors on the words of one class of entity, and those words."""
    wanted = fold(str(metric.entity))
    classes = list(dict.fromkeys(each.name for row in aligned.entities for each in row))
    names = {name for name in classes if fold(name) == wanted}
    if not names and wanted not in NUMBERS:
        hint = suggest(wanted, [*classes, "NUMBER"]) if classes else "Name their column: utterances.entities."
        raise InputError(
            f"{aligned.study.name}: {metric.name}: no entity is tagged {metric.entity!r}. {hint}"
        )
    pieces = _tagged_pieces(aligned, names, metric, notes)

    def owners(row: int, scored: str) -> tagged_words.Owners:
        if not names:
            return tagged_words.number_owners(scored.split())
        return tagged_words.carried_over(*pieces[row], scored.split()) if row in pieces else []

    usual = [owners(row, text) for row, text in enumerate(aligned.normalized)]
    if not any(map(any, usual)):
        raise InputError(
            f"{aligned.study.name}: {metric.name}: no normalised reference has such a word. Remove it."
        )
    terms: dict[str, Terms] = {model: [] for model in aligned.models}
    for model, own in terms.items():
        for row, (scored, _, alignment) in enumerate(aligned.rows(model)):
            tagged = usual[row] if scored is aligned.normalized[row] else owners(row, scored)
            own.append(tagged_words.errors_on(tagged, alignment) if any(tagged) else (0, 0))
    return terms


def _tagged_pieces(
    aligned: Aligned, names: set[str], metric: Metric, notes: list[Note]
) -> dict[int, tuple[list[str], tagged_words.Owners]]:
    pieces, lost = {}, []
    for row, (entities, reference) in enumerate(zip(aligned.entities, aligned.references, strict=False)):
        found = [(each, _spans(each, reference)) for each in entities if each.name in names]
        lost += [row for _, spans in found if not spans]
        if spans := [span for _, each in found for span in each]:
            pieces[row] = tagged_words.piece_words(
                reference, spans, aligned.normalizer(aligned.language(row))
            )
    if lost:
        ids = some(aligned.corpus.utterances["utterance_id"].take(sorted(set(lost))))
        text = f"{counted(len(lost), 'tag')} not counted, for the words are not in the reference of {ids}"
        notes.append(Note("scoring", metric.name, len(lost), text, True))
    return pieces


def _spans(entity: Entity, reference: str) -> list[tagged_words.Span]:
    """Where `start` and `end` do not hold the words, they count something else, or the words are a value."""
    if entity.start is None or entity.end is None:
        return tagged_words.spans_of(str(entity.text), reference)
    span = entity.start, entity.end
    if entity.text and reference[slice(*span)].strip().casefold() != entity.text.strip().casefold():
        return tagged_words.spans_of(entity.text, reference) or [span][: entity.end <= len(reference)]
    return [span]


def _read_terms(aligned: Aligned, path: Path, notes: list[Note]) -> TermList:
    listed = list(dict.fromkeys(line for _, line in numbered_lines(path, comment="# ")))
    normalizers = list(map(aligned.normalizer, sorted(set(map(aligned.language, aligned.sample)))))
    forms = [(term, normalize(term)) for term in listed for normalize in normalizers]
    readable = {term for term, words in forms if words}
    if lost := [term for term in listed if term not in readable]:
        text = f"{counted(len(lost), 'term')} left out, for normalising leaves no word: {some(lost)}"
        notes.append(Note("scoring", shown(path), len(lost), text, True))
    if not readable:
        raise InputError(f"{shown(path)} has no terms. Give one word or phrase a line.")
    return TermList(forms)


def term_scores(
    aligned: Aligned, path: Path, notes: list[Note]
) -> dict[str, tuple[Terms, list[dict[str, Any]]]]:
    """Each model's missed and said terms by utterance, and its rows of raw.term_outcomes."""
    terms = _read_terms(aligned, path, notes)
    usual = list(map(terms.mentions, aligned.normalized))
    n_said = len({each.term for row in usual for each in row})
    if not n_said and [metric.kind for metric in aligned.study.metrics[:1]] == ["term_error_rate"]:
        raise InputError(f"{shown(path)}: no reference has any of its terms. Put another metric first.")
    text = f"the references have {n_said:,} of its {counted(len(terms.names), 'term')}"
    notes.append(Note("scoring", shown(path), n_said, text, not n_said))
    scores = {}
    for model in aligned.models:
        own: Terms = []
        is_covered = covered(aligned.corpus, model)
        counts = Counter(dict.fromkeys((Outcome(term, "right") for term in terms.names), 0))
        for row, (scored, hypothesis, alignment) in enumerate(aligned.rows(model)):
            said = usual[row] if scored is aligned.normalized[row] else terms.mentions(scored)
            found = outcomes(scored, said, hypothesis, terms.mentions(hypothesis), alignment)
            own.append((sum(each.kind == "missed" for each in found), len(said)))
            counts.update(found if is_covered[row] else ())
        scores[model] = own, [each._asdict() | {"n_mentions": n} for each, n in counts.items()]
    return scores

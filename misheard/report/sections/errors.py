"""What goes wrong in the words: kinds of error, the words themselves, and references that may be wrong."""

from difflib import SequenceMatcher

from misheard.queries import causes
from misheard.queries.marts import Marts, Row
from misheard.queries.report import study
from misheard.report import limits
from misheard.report.sections.word_diffs import ELLIPSIS, shortened

_MEANINGS = {
    "runaway": "output that repeats itself or runs far past what was said",
    "non_speech": "written where the reference has only fillers, noise or silence",
    "cut_off": "a stretch of what was said is missing",
    "punctuation": 'such as "full stop", written as words',
}
_CONTEXT_WORDS = 8


def of_model(found: causes.Causes, *, with_words: bool) -> Row:
    kinds = [
        {
            "name": causes.KIND_NAMES[row["kind"]],
            "meaning": _MEANINGS.get(row["kind"]),
            **{key: row[key] for key in ("n_utterances", "n_errors", "error_share")},
        }
        for row in found.kinds
        if row["n_errors"]
    ]
    phrases = [
        {key: row[key] for key in ("phrase", "kind", "confused_with", "n_errors", "error_share")}
        for row in found.phrases[: limits.PHRASES if with_words else 0]
    ]
    return {"kinds": kinds, "phrases": phrases, "n_phrases": len(found.phrases)}


def suspects(marts: Marts, *, with_words: bool) -> Row:
    rows = study.suspect_references(marts, limits.SUSPECTS)
    shown = [
        {"utterance_id": row["utterance_id"], "n_agreeing": row["n_models_agreeing"], "diff": _diff(row)}
        for row in rows
        if with_words
    ]
    return {"n": rows[0]["n_suspects"] if rows else 0, "rows": shown}


def _diff(row: Row) -> list[list[str]]:
    """Runs of words: [kept, taken out, put in]."""
    before = row["normalized_reference"].split()
    after = before if row["suggestion"] is None else row["suggestion"].split()
    runs = []
    for edit, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        words = before[start:end]
        if edit != "equal":
            runs.append(["", shortened(" ".join(words)), shortened(" ".join(after[first:last]))])
            continue
        if len(words) > 2 * _CONTEXT_WORDS + 1:
            words[_CONTEXT_WORDS:-_CONTEXT_WORDS] = [ELLIPSIS]
        runs.append([shortened(" ".join(words)), "", ""])
    return runs

"""The utterances shown under each finding, with what each model made of them."""

from os.path import isfile

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard.queries.report import utterances
from misheard.report import limits
from misheard.report.page.packing import size_of
from misheard.report.sections.views import Opened
from misheard.report.sections.word_diffs import shortened, word_diff

_SMALLEST_EXAMPLE = 150  # bytes


def add_examples(marts: Marts, opened: list[Opened]) -> list[tuple[Row, Row]]:
    """Give findings their examples, as far as there is room. Returns each with its row of `utterances`."""
    opened = opened[: limits.UTTERANCE_BYTES // _SMALLEST_EXAMPLE // limits.UTTERANCES_PER_FINDING]
    paths = utterances.audio_paths(marts, {name for finding in opened for name in finding.telling})
    audible = {name for name, path in paths.items() if isfile(path)}  # noqa: PTH113
    picks = [_picked(finding.telling, audible) for finding in opened]
    ids = {name for names in picks for name in names}
    rows = utterances.by_id(marts, ids)
    outputs, scores = utterances.outputs(marts, ids), utterances.scores(marts, ids)

    shown, room = [], limits.UTTERANCE_BYTES
    for finding, names in zip(opened, picks, strict=True):
        (new, metric, old), examples = finding.question, []
        for name in names:
            heard = [
                {"model": model}
                | _output(outputs.get((name, model), {}), scores.get((name, model, metric.name)), metric)
                for model in ([new] if old is None else [old, new])
            ]
            examples.append(_example(rows[name]) | {"outputs": heard})
            shown.append((examples[-1], rows[name]))
        finding.page["examples"] = examples
        room -= size_of(examples)
        if room < 0:
            break
    return shown


def _picked(telling: list[str], audible: set[str]) -> list[str]:
    """The very worst, and after them the worst that can be heard."""
    half = limits.UTTERANCES_PER_FINDING // 2
    places = sorted(range(len(telling)), key=lambda place: place >= half and telling[place] not in audible)
    return [telling[place] for place in sorted(places[: limits.UTTERANCES_PER_FINDING])]


def _example(utterance: Row) -> Row:
    texts = {
        key: shortened(utterance[key] or "") for key in ("utterance_id", "speaker", "reference", "label")
    }
    return texts | {"clip": None}


def _output(row: Row, score: float | None, metric: Metric) -> Row:
    if metric.is_rate and score in (0, 1) and "alignment" not in row:
        verdict = "right" if bool(score) == metric.higher_is_better else "wrong"
    else:
        verdict = "" if score is None else f"{wording.name(metric)} {wording.value(score, metric)}"
    text = row.get("hypothesis") or row.get("predicted_label") or ""
    plain = [[shortened(text), "", ""]] if text else []
    return {
        "score": verdict,
        "diff": word_diff(row) if row.get("alignment") else plain,
        "is_transcript": "alignment" in row,
    }

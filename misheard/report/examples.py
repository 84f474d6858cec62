"""The utterances shown under each finding, with what each model made of them."""

from collections.abc import Iterable
from os.path import isfile

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard.report import limits
from misheard.report.diffs import shortened, word_diff
from misheard.report.members import Members, Positions
from misheard.report.packing import size_of
from misheard.report.views import Opened

_SMALLEST_EXAMPLE = 150  # bytes
_AMONG = "utterance_id in (select unnest($1::text[]))"


def add_examples(marts: Marts, members: Members, opened: list[Opened]) -> list[tuple[Row, Row]]:
    """Give findings their examples, as far as there is room. Returns each with its row of `utterances`."""
    audible = _audible(marts, (name for finding in opened for name in members.ids(finding.telling)))
    opened = opened[: limits.UTTERANCE_BYTES // _SMALLEST_EXAMPLE // limits.UTTERANCES_PER_FINDING]
    picks = [_picked(finding.telling, members, audible) for finding in opened]
    ids = list({name for positions in picks for name in members.ids(positions)})
    utterances = {row["utterance_id"]: row for row in marts.rows(f"from utterances where {_AMONG}", ids)}
    outputs: dict[tuple[str, str], Row] = {}
    for mart in ("utterance_transcripts", "utterance_predictions"):
        for row in marts.rows(f"from {mart} where {_AMONG}", ids):
            outputs.setdefault((row["utterance_id"], row["model"]), {}).update(row)

    shown, room = [], limits.UTTERANCE_BYTES
    for finding, positions in zip(opened, picks, strict=True):
        question, examples = finding.question, []
        models = [question.model] if question.old is None else [question.old, question.model]
        for position, name in zip(positions, members.ids(positions), strict=True):
            scores = {model: members.value(position, model, question.metric) for model in models}
            heard = [
                {"model": model, **_output(outputs.get((name, model), {}), score, question.metric)}
                for model, score in scores.items()
            ]
            examples.append(_example(utterances[name]) | {"outputs": heard})
            shown.append((examples[-1], utterances[name]))
        finding.page["examples"] = examples
        room -= size_of(examples)
        if room < 0:
            break
    return shown


def _audible(marts: Marts, ids: Iterable[str]) -> set[str]:
    if not marts.rows("select 1 from utterances where audio_path is not null limit 1"):
        return set()
    rows = marts.rows(f"select utterance_id, audio_path from utterances where {_AMONG}", list(set(ids)))
    return {row["utterance_id"] for row in rows if row["audio_path"] and isfile(row["audio_path"])}  # noqa: PTH113


def _picked(telling: Positions, members: Members, audible: set[str]) -> Positions:
    """The very worst, and after them the worst that can be heard."""
    ids, half = members.ids(telling), limits.UTTERANCES_PER_FINDING // 2
    places = sorted(range(len(ids)), key=lambda place: place >= half and ids[place] not in audible)
    return telling[sorted(places[: limits.UTTERANCES_PER_FINDING])]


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

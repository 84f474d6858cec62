"""What goes wrong in the words: the kinds and phrases behind a model's errors, a gap or a gain."""

from dataclasses import dataclass, field

from misheard.queries import wording
from misheard.queries.answers import Weaknesses
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.notes import counted

KIND_NAMES = {
    "runaway": "runaways",
    "non_speech": "words over non-speech",
    "empty": "empty outputs",
    "language": "another language or script",
    "cut_off": "cut-off output",
    "punctuation": "dictated punctuation",
    "numbers": "numbers",
    "spelling": "spelling alone",
    "ordinary": "ordinary mistakes",
}
_COUNTED = {"runaway": "runaway", "empty": "empty output"}  # also the topics of their lines in `data_summary`
_MIN_KIND_SHARE, _MIN_PHRASE_SHARE, _MIN_SHARE_OF_DIFFERENCE = 0.02, 0.01, 0.05
_MIN_DIFFERENCE = 0.0005
_MIN_EXAMPLE_SHARE = 0.2
_MAX_PARTS, _MAX_PHRASES = 3, 2


@dataclass(frozen=True)
class Causes:
    """`lines` say the rest in words. For a model, `kinds` and `phrases` are rows of `error_kinds` and
    `word_findings`. For a gap or a gain they are rows of `explain_errors`, and `suspects` is the row of
    `without_suspects`."""

    lines: list[str] = field(default_factory=list)
    kinds: list[Row] = field(default_factory=list)
    phrases: list[Row] = field(default_factory=list)
    suspects: Row | None = None

    @property
    def counted_topics(self) -> list[str]:
        """Those of `data_summary` whose counts the lines give."""
        return list(_COUNTED) if self.kinds else []


def of_models(marts: Marts, models: list[str]) -> dict[str, Causes]:
    queries = "from error_kinds where {wanted}", "from word_findings where {wanted} and is_significant"
    parts = (marts.rows_for(sql, ["model"], [(model,) for model in models]) for sql in queries)
    return dict(zip(models, map(_of_model, *parts, strict=True), strict=True))


def _of_model(kinds: list[Row], phrases: list[Row]) -> Causes:
    main = [
        row for row in kinds if row["kind"] != "ordinary" and (row["error_share"] or 0) >= _MIN_KIND_SHARE
    ][:_MAX_PARTS]
    main += [row for row in kinds if row["kind"] in _COUNTED and row["n_errors"] and row not in main]
    parts = [(row["error_share"], _kind(row)) for row in main]
    large = [row for row in _not_told_by(main, phrases) if row["error_share"] >= _MIN_PHRASE_SHARE]
    parts += [(row["error_share"], _phrase(row)) for row in large[:_MAX_PHRASES]]
    told = [f"{_share(share)} from {name}" for share, name in sorted(parts, reverse=True)]
    return Causes([f"Word errors: {', '.join(told)}."] if told else [], kinds, phrases)


def of_difference(
    marts: Marts, model: str, metric: Metric, subgroup: str | None = None, old: str | None = None
) -> Causes:
    """Behind a subgroup's gap or, with `old`, the change from that model. Only WER is shared out."""
    rows = marts.rows("from explain_errors(?, ?, ?)", model, subgroup, old) if metric.name == "wer" else []
    kinds, phrases = (
        [row for row in rows if (row["phrase"] is None) == is_kind] for is_kind in (True, False)
    )
    least = max(_MIN_SHARE_OF_DIFFERENCE * sum(abs(row["difference"]) for row in kinds), _MIN_DIFFERENCE)
    main = [row for row in kinds if row["kind"] != "ordinary" and abs(row["difference"]) >= least][
        :_MAX_PARTS
    ]
    if old:
        main += [row for row in kinds if row["kind"] in _COUNTED and row not in main]
    parts = [(row["difference"], _kind_in_difference(row, phrases, metric, bool(old))) for row in main]
    large = [row for row in _not_told_by(main, phrases) if abs(row["difference"]) >= least]
    parts += [(row["difference"], _phrase(row)) for row in large[:_MAX_PHRASES]]
    told = [
        f"{(wording.change if place else wording.points)(size, metric)} from {name}"
        for place, (size, name) in enumerate(sorted(parts, key=lambda part: -abs(part[0])))
    ]
    lines = [f"Of that {'change' if old else 'gap'}: {', '.join(told)}."] if told else []
    suspects = _without_suspects(marts, model, metric, subgroup, old)
    if suspects and suspects["n_suspects"]:
        lines.append(
            f"Without {counted(suspects['n_suspects'], 'suspect reference')} it is "
            f"{wording.points(suspects['difference_without'], metric)}, "
            + (
                "which changes the conclusion: check them."
                if suspects["would_change"]
                else "with the same conclusion."
            )
        )
    return Causes(lines, kinds, phrases, suspects)


def confusions(marts: Marts, model: str, subgroup: str) -> list[Row]:
    """One word for another only: the kinds and phrases tell better of words that are added or dropped."""
    query = "from subgroup_confusions(?, ?, top := 1000) where operation = 'substitution' limit 5"
    return marts.rows(query, model, subgroup)


def about_suspects(marts: Marts, found: list[Weaknesses]) -> str | None:
    """How many there are, and whether each model's first confirmed finding stands without them."""
    if not (n := _count_suspects(marts)):
        return None
    checks = {
        f"{row['subgroup']} for {each.model}": _without_suspects(
            marts, each.model, each.metric, row["subgroup_id"], None
        )
        for each in found
        for row in each.confirmed[:1]
    }
    start = f"{n:,} may be wrong (see suspect_references)"
    if changed := [name for name, row in checks.items() if row and row["would_change"]]:
        return f"{start}; {' and '.join(changed)} would change without them"
    return f"{start}; the first findings stand without them" if checks else start


def _count_suspects(marts: Marts) -> int:
    return int(marts.rows("select count(*) as n from suspect_references where is_suspect")[0]["n"])


def _without_suspects(
    marts: Marts, model: str, metric: Metric, subgroup: str | None, old: str | None
) -> Row | None:
    if metric.is_estimate or not _count_suspects(marts):
        return None
    found = marts.rows("from without_suspects(?, ?, ?, ?)", model, subgroup, old, metric.name)
    return found[0] if found else None


def _not_told_by(kinds: list[Row], phrases: list[Row]) -> list[Row]:
    named = {row["kind"] for row in kinds}
    return [row for row in phrases if row["error_kind"] not in named]


def _kind(row: Row) -> str:
    kind, share = row["kind"], row["example_share"] or 0
    if kind in _COUNTED:
        return counted(row["n_utterances"], _COUNTED[kind])
    name = KIND_NAMES[kind]
    if row["written_over"]:
        name = f"words written over {' and '.join(row['written_over'].rsplit(', ', 1))}"
    has_example = row["example"] and share >= _MIN_EXAMPLE_SHARE
    return f'{name} ({_how_often(share)} "{row["example"]}")' if has_example else name


def _kind_in_difference(row: Row, phrases: list[Row], metric: Metric, is_gain: bool) -> str:
    name = KIND_NAMES[row["kind"]]
    if row["kind"] in _COUNTED:
        before = f"{row['baseline_utterances']:,} to " if is_gain else ""
        return f"{name} ({before}{row['n_utterances']:,})"
    for phrase in phrases:
        share = phrase["difference"] / row["difference"]
        if phrase["error_kind"] == row["kind"] and share >= _MIN_EXAMPLE_SHARE:
            size = wording.change(phrase["difference"], metric)
            return f'{name} ({_how_often(share)} "{phrase["phrase"]}", {size})'
    return name


def _phrase(row: Row) -> str:
    phrase, other = row["phrase"], row.get("confused_with")
    if row["kind"] == "missed":
        return f'missing "{phrase}"' + (f' (mostly as "{other}")' if other else "")
    return f'inventing "{phrase}"' + (f' (mostly for "{other}")' if other else "")


def _how_often(share: float) -> str:
    return "mostly" if share > 0.5 else "often"


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"

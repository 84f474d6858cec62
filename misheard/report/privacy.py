"""Takes out of the report what should not be mailed: local paths always, and on request people's names."""

import re
from typing import Any

from misheard.queries.marts import Marts
from misheard.report.charts import item_label

_ROOT = r"(?:file:/*|~?/|[A-Za-z]:[\\/]|\\\\)"
_FOLDERS_OF_WHOLE_TEXT = re.compile(rf"^{_ROOT}(?:[^\\/]*[^\\/\s][\\/](?=\S))+")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<![^\s=(\['"]){_ROOT}(?:[^\\/\s]+[\\/](?=\S))+""")
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_HIDDEN = "…"

# An attribute that repeats the speaker, the id or the words spoken would give them away in every label.
_REVEALING = """
with suspects as (
    select attribute, attribute_value, n_utterances from items
    where attribute_value in (select unnest([speaker, utterance_id, reference]) from utterances)
)
select attribute from suspects
join utterance_items using (attribute, attribute_value) join utterances using (utterance_id)
group by attribute
having avg(coalesce(attribute_value in (speaker, utterance_id, reference), false)::int) > 0.9

union
-- So would another name for the speaker: many values, each of one person.
select attribute from coverage where attribute_value != '(missing)'
group by attribute having max(n_speakers) = 1 and count(distinct attribute_value) >= 5
"""


class Scrubber:
    def __init__(self, marts: Marts, *, with_utterances: bool) -> None:
        self._with_utterances = with_utterances
        self._swaps = _without_folders(marts) | ({} if with_utterances else _pseudonyms(marts))
        longest_first = sorted(self._swaps, key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __call__(self, data: Any) -> Any:
        """A copy of any nest of dicts and lists, with every text scrubbed."""
        if isinstance(data, str):
            text = self._known.sub(lambda match: self._swaps[match[0]], data)
            if "/" not in text and "\\" not in text:
                return text
            return _FOLDERS_IN_TEXT.sub(f"{_HIDDEN}/", _FOLDERS_OF_WHOLE_TEXT.sub(f"{_HIDDEN}/", text))
        if isinstance(data, dict):
            return {key: self(value) for key, value in data.items()}
        return [self(value) for value in data] if isinstance(data, list | tuple) else data

    def note(self, text: str) -> str:
        """A line of the data summary may quote ids as examples."""
        return text if self._with_utterances else _QUOTED.sub(_HIDDEN, text)


def _without_folders(marts: Marts) -> dict[str, str]:
    """Paths whose ends a pattern could not find in a sentence: models' names, and any with a space."""
    named = marts.rows("select subject as name from data_summary union select attribute_value from items")
    paths = [marts.info["study_file"] or "", *(row["name"] for row in named)]
    folders = {found[0] for path in paths if (found := _FOLDERS_OF_WHOLE_TEXT.match(path))}
    swaps = {folder: f"{_HIDDEN}/" for folder in folders if " " in folder}
    return swaps | {name: _FOLDERS_OF_WHOLE_TEXT.sub(f"{_HIDDEN}/", name) for name in marts.models}


def _pseudonyms(marts: Marts) -> dict[str, str]:
    revealing = {row["attribute"] for row in marts.rows(_REVEALING)}
    items = [row for row in marts.rows("from items") if row["attribute"] in revealing]
    return {item_label(row): f"{row['attribute']}=#{number}" for number, row in enumerate(items, 1)}


def revealing_tasks(marts: Marts) -> set[str]:
    """The estimator's tasks whose classes are speakers' names."""
    rows = marts.rows(
        """
        select task from (
            select task, actual_class from estimator_confusions
            union select task, actual_class from estimator_tsne
        )
        group by task having bool_and(coalesce(actual_class in (select speaker from utterances), false))
        """
    )
    return {row["task"] for row in rows}

"""Writes docs/marts.md from the YAML. After changing a description, run `python docs/write_marts.py`."""

import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

PAGE = Path(__file__).resolve().with_name("marts.md")
MODELS = PAGE.parent.parent / "models"
SECTIONS = {
    "findings": "Findings",
    "gaps": "Adjusted gaps",
    "history": "Releases",
    "study": "The study and its utterances",
    "subgroups": "Subgroups",
    "shapley": "Shapley values",
    "transcripts": "Transcripts",
    "words": "What goes wrong",
    "estimator": "The WER estimator",
    "functions": "Other stored macros",
}
INTRODUCTION = """\
<!-- Written by docs/write_marts.py from the YAML under models/. Edit that, and run the script. -->

# Marts

The marts are the relations in the warehouse's schema `main`. They have scalar columns only, and any read-only
DuckDB client can query them, with no Python. Rates are fractions. Start with `findings` for one model, and
with `model_gain` and `gain_findings` for two. The examples suppose models named `old` and `new`.

The same descriptions are in the file:

```sql
select column_name, comment from duckdb_columns() where table_name = 'findings';
select comment from duckdb_functions() where function_name = 'release_check';
```

A column that is listed but not described under its mart is one of the [shared columns](#shared-columns).
"""


def marts_in(folder: str) -> list[dict[str, Any]]:
    files = sorted((MODELS / "marts" / folder).glob("*.yml"))
    return [mart for file in files for mart in yaml.safe_load(file.read_text("utf-8")).get("models", [])]


def shared_columns() -> dict[str, str]:
    text = "".join(file.read_text("utf-8") for file in sorted((MODELS / "docs").glob("*.md")))
    return dict(sorted(re.findall(r"{% docs (\w+) %}(.*?){% enddocs %}", text, re.DOTALL)))


def page() -> str:
    folders = sorted(path.name for path in (MODELS / "marts").iterdir() if path.is_dir())
    titles = SECTIONS | {folder: folder.capitalize() for folder in folders if folder not in SECTIONS}
    sections = {title: marts_in(folder) for folder, title in titles.items()}
    contents = {
        title: ", ".join(f"[`{mart['name']}`](#{mart['name']})" for mart in marts)
        for title, marts in sections.items()
    }
    parts = [INTRODUCTION, _table("topic", "relations", contents)]
    for title, marts in sections.items():
        parts += [f"## {title}", *(part for mart in marts for part in _entry(mart))]
    parts += ["## Shared columns", _column_table(shared_columns())]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _entry(mart: dict[str, Any]) -> list[str]:
    """A description may end with an indented example. That of a macro starts with its signature."""
    text, _, example = mart["description"].partition("\n\n    ")
    text = re.sub(r"^(\w+\(.*?\)):", r"`\1`:", text)
    own = {column["name"]: column["description"] for column in mart["columns"]}
    return [
        f"### {mart['name']}",
        _wrapped(text),
        _wrapped("Columns: " + ", ".join(f"`{name}`" for name in own) + "."),
        _column_table({name: meaning for name, meaning in own.items() if not meaning.startswith("{{ doc(")}),
        example and f"```sql\n{textwrap.dedent('    ' + example)};\n```",
    ]


def _column_table(columns: dict[str, str]) -> str:
    return _table("column", "meaning", {f"`{name}`": meaning for name, meaning in columns.items()})


def _table(left: str, right: str, rows: dict[str, str]) -> str:
    cells = {key: " ".join(text.split()).replace("|", r"\|") for key, text in rows.items()}
    lines = [f"| {key} | {text} |" for key, text in cells.items()]
    return "\n".join([f"| {left} | {right} |", "|---|---|", *lines]) if rows else ""


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 110, break_on_hyphens=False)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

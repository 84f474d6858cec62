"""Where the dbt project is: inside the package when installed from a wheel, and else the clone's root."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
PROJECT = _PACKAGE / "dbt_project" if (_PACKAGE / "dbt_project").is_dir() else _PACKAGE.parent
DEMO_STUDY = PROJECT / "examples" / "demo" / "study.yml"
# The name that profiles.yml opens by default, and so the name of every side copy.
DEFAULT_DB = "misheard.duckdb"


def model_files() -> list[tuple[str, Path]]:
    """The layer and file of each dbt model that builds in a warehouse of Misheard's own."""
    return [
        (layer, path)
        for layer in ("staging", "intermediate", "marts")
        for path in (PROJECT / "models" / layer).rglob("*")
        if path.suffix in (".sql", ".py")
    ]


def model_names() -> set[str]:
    return {path.stem for _, path in model_files()}

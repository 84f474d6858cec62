"""What every study's build has in common, kept in the cache: the parsed project and its fixed views.

It holds nothing of any study. A file that is torn, or was made from other code, fails its digest.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from misheard.project import PROJECT
from misheard_ingest.runtime.cache import default_folder

_PROJECT_PARTS = ("models", "macros", "tests/dbt", "profiles", "seeds", "snapshots", "dbt_packages")
_LIBRARIES = ("dbt-core", "dbt-common", "dbt-adapters", "dbt-duckdb", "duckdb", "jinja2")
_DIGEST_SIZE = hashlib.sha256().digest_size


class Template(NamedTuple):
    manifest: bytes  # pickled before a build, which changes it
    jinja: dict[tuple[str, str], bytes]  # compiled, by its kind and its source
    views: list[str]  # by dbt's id
    database: bytes  # a DuckDB file that holds them


class TemplateFile:
    def __init__(self, project: Path = PROJECT) -> None:
        name = f"dbt-template-{hashlib.sha256(bytes(project)).hexdigest()[:16]}"
        self.path = default_folder().absolute() / name
        self._project = project
        self._origin = _fingerprint(project)

    def load(self) -> Template | None:
        try:
            with self.path.open("rb") as file:
                # It holds code, so another user's is not trusted.
                if sys.platform != "win32" and os.fstat(file.fileno()).st_uid != os.getuid():
                    return None
                digest, content = file.read(_DIGEST_SIZE), file.read()
        except OSError:
            return None
        return Template(*pickle.loads(content)) if digest == self._digest(content) else None

    def save(self, template: Template) -> None:
        if _fingerprint(self._project) != self._origin:  # edited during the build
            return
        content, side = pickle.dumps(tuple(template)), self.path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):  # a cache that is read-only or full only costs time
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                side.touch(mode=0o600)
                side.write_bytes(self._digest(content) + content)
                side.replace(self.path)
            finally:
                side.unlink(missing_ok=True)

    def _digest(self, content: bytes) -> bytes:
        return hashlib.sha256(self._origin + content).digest()


def _fingerprint(project: Path) -> bytes:
    """Of all that decides a template: the project's files, the code that makes one, and libraries."""
    files = [*project.glob("*.yml"), *project.glob(".dbtignore"), *Path(__file__).parent.glob("*.py")]
    for part in _PROJECT_PARTS:
        walk = os.walk(project / part, followlinks=True)
        files += [Path(folder, name) for folder, _, names in walk for name in names]
    contents = [(str(path), path.read_bytes()) for path in sorted(files) if path.is_file()]
    return hashlib.sha256(repr((sys.version, *map(version, _LIBRARIES), contents)).encode()).digest()

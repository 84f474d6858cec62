"""Keeps each model's scores in the cache, so that a study with one more model scores only that one.

A study's model has one entry, which is replaced when anything changes. It holds normalised text, and so is
enciphered with a digest of the transcripts that it came from: only someone who has those can read it.
"""

import hashlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

import misheard_ingest
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache

# Of the references. Less is scored in no time, and more would not fit an entry.
WORTHWHILE_BYTES = range(200_000, 400_000_000)


class KeptScores:
    """A cache that cannot be used only costs time."""

    def __init__(
        self,
        cache: Cache,
        study: str,
        references: pa.ChunkedArray,
        hypotheses: Mapping[str, pa.ChunkedArray],
        settings: Mapping[str, object],
    ) -> None:
        """`settings` has all else that scoring is given: columns, and values that `repr` shows in full."""
        self._cache, self._study = cache, study
        self._secrets: dict[str, bytes] = {}
        if references.nbytes in WORTHWHILE_BYTES:
            shared = _digest(_code(), references, *settings, *settings.values())
            self._secrets = {model: _digest(shared, texts) for model, texts in hypotheses.items()}

    def get(self) -> dict[str, pa.Table]:
        found = {}
        with suppress(InputError):
            for model, secret in self._secrets.items():
                for check, sealed in self._cache.get([self._key(model)]).values():
                    if check == _digest(secret, sealed):
                        found[model] = pa.ipc.open_stream(_enciphered(sealed, secret)).read_all()
        return found

    def put(self, scores: Mapping[str, pa.Table]) -> None:
        with suppress(InputError):
            for model in scores.keys() & self._secrets.keys():
                secret = self._secrets[model]
                sealed = _enciphered(_serialized(scores[model], "zstd"), secret)
                self._cache.put({self._key(model): [_digest(secret, sealed), sealed]})

    def _key(self, model: str) -> bytes:
        return _digest("scores", self._study, model)


def _code() -> bytes:
    """Any change to this package, to Python or to an installed library outdates the scores."""
    sources = sorted(Path(misheard_ingest.__file__).parent.rglob("*.py"))
    installed = sorted({each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")})
    return _digest(sys.version, installed, *map(Path.read_bytes, sources))


def _digest(*parts: object) -> bytes:
    whole = hashlib.sha256()
    for part in parts:
        if isinstance(part, pa.Array | pa.ChunkedArray):
            part = _serialized(pa.table({"values": part}), None)
        whole.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return whole.digest()


def _serialized(table: pa.Table, compression: str | None) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())  # a reader's chunks need not be the same twice
    return bytes(sink.getvalue().to_pybytes())


def _enciphered(content: bytes, secret: bytes) -> bytes:
    """Or deciphered: SHAKE-256 as a stream cipher."""
    stream = hashlib.shake_256(secret).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()

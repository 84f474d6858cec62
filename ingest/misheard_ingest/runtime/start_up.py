"""What a process of Misheard's own can do without as it starts. A user's process is left as it is."""

import sys

# For the environment: OpenBLAS's threads otherwise spin for a while, on cores that have work to do.
BLAS_WITHOUT_SPINNING = ("OPENBLAS_THREAD_TIMEOUT", "4")


class WithoutPandas:
    """Hides pandas while it is in `sys.meta_path`."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("This process of Misheard's runs without pandas.", name=name)


def spare_arrow_pandas() -> None:
    """Arrow loads pandas wherever it can be found, only to ask whether a list is a Series. It looks once.

    Others can still import pandas afterwards, but Arrow may then not recognise its objects.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, hidden := WithoutPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(hidden)

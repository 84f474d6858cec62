"""Arrow loads pandas wherever it can be found, only to ask whether a list is a Series."""

import sys


class WithoutPandas:
    """Hides pandas while it is in `sys.meta_path`."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("This process of Misheard's runs without pandas.", name=name)


def spare_arrow_pandas() -> None:
    """Arrow looks for it once. Others can still import it, but Arrow may then not recognise its objects.

    So this is only for a process of Misheard's own. It does nothing where pandas is loaded already.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, hidden := WithoutPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(hidden)

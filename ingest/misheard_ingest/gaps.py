"""How people and spreadsheets write that a cell has no value. Importing this loads no reader."""

GAPS = ("na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "<na>", "#n/a", "#div/0!", "\\n", "-",
        "--", "–", "—", "?", ".", "unknown", "unk", "missing")  # fmt: skip

"""The classes, types of slot and listed terms that each model gets wrong most often."""

from misheard.queries import classes
from misheard.queries.marts import Marts, Row

_MOST_ROWS = 10


def class_tables(marts: Marts, models: list[str]) -> Row:
    """Empty for a study that has none."""
    if not (overviews := classes.overviews(marts, models)):
        return {}
    worst = {}
    for model in models:
        tables = [classes.worst_classes(marts, model, _MOST_ROWS, of_slots=each) for each in (False, True)]
        worst[model] = [
            each for each in (*tables, classes.worst_terms(marts, model, _MOST_ROWS)) if each.rows
        ]
    return {"overviews": overviews, "worst": worst}

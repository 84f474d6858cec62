"""Tables with a row for each model and utterance."""

from dataclasses import replace

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, named
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.corpus.long_tables import by_model, by_utterance, columns_that_vary
from misheard_ingest.init.proposal import Input, LongForm
from misheard_ingest.readers.ids import are_distinct
from misheard_ingest.study.settings import MAX_MODELS

_NOT_MODEL_WORDS = (
    vocabulary.ATTRIBUTE_WORDS | vocabulary.HUMAN_WORDS | {*vocabulary.SPEAKER, *vocabulary.SPLIT}
)


def with_one_row_an_utterance(file: Input) -> Input:
    """A long table cut to each id's first row, so that it joins like any other. Others are left alone."""
    columns = {name: column for name, column in file.columns.items() if not column.is_nested}
    ids = named(columns, (*vocabulary.ID, "idx", "index", *vocabulary.CERTAIN_REFERENCE))
    models = [name for name in named(columns, vocabulary.MODEL) if 1 < columns[name].n_values <= MAX_MODELS]
    if models:  # of whole recordings
        ids += [column.name for column in ids_of(list(columns.values()), vocabulary.RECORDING)]
    if not models and ids and all(columns[name].distinct_share < 1 for name in ids):
        ids = [name for name in ids if not ids_of([columns[name]], vocabulary.RECORDING)][:1]
        models = [name for name, column in columns.items() if name not in ids and _may_name_models(column)]
    for model in models:
        for name in ids:
            if long_table := _cut(file, name, model):
                return long_table
    return file


def _may_name_models(column: Column) -> bool:
    is_few_names = 1 < column.n_values <= MAX_MODELS and not column.is_numeric and not column.is_prose
    return is_few_names and not has_word(column.name, _NOT_MODEL_WORDS)


def _cut(file: Input, id_column: str, model_column: str) -> Input | None:
    source = file.source
    if source.categories(id_column).null_count or source.categories(model_column).null_count:
        return None
    models = by_model(source, model_column)
    cut = by_utterance(source, id_column)
    is_filled = len(source.table) >= max(1.2, len(models) / 3) * len(cut.table)
    if not is_filled or not all(are_distinct(rows.categories(id_column)) for rows in models.values()):
        return None
    varying = frozenset(columns_that_vary(source, id_column))
    n_rows = {name: len(rows.table) for name, rows in models.items()}
    long_file = replace(file, source=cut, long_form=LongForm(id_column, model_column, n_rows, varying))
    # Where even the references differ, the rows of one id are different utterances.
    references = named(file.columns, vocabulary.CERTAIN_REFERENCE)
    return None if references and varying.issuperset(references) else long_file

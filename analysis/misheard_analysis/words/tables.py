"""The rows of `int_word_analyses`."""

from collections.abc import Collection

import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.words.causes import causes_table
from misheard_analysis.words.reading import Transcripts
from misheard_analysis.words.suspects import suspects_table


def analyses_table(
    *, transcripts: DuckDBPyRelation, utterances: DuckDBPyRelation, releases: Collection[int] = ()
) -> pa.Table:
    """Both analyses in one table, so that the errors are read and unfolded once."""
    study = Transcripts(transcripts, utterances)
    return pa.concat_tables([causes_table(study), suspects_table(study, releases)], promote_options="default")

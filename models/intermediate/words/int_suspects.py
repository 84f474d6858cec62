from misheard_analysis.words.suspects import suspects_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    return suspects_table(transcripts=dbt.ref("stg_transcripts"), utterances=dbt.ref("stg_utterances"))

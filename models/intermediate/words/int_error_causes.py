from misheard_analysis.words.causes import causes_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    return causes_table(transcripts=dbt.ref("stg_transcripts"), utterances=dbt.ref("stg_utterances"))

from misheard_analysis.words.tables import analyses_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    releases = dbt.ref("stg_models").filter("release_order is not null").select("model_id").fetchall()
    return analyses_table(
        transcripts=dbt.ref("stg_transcripts"),
        utterances=dbt.ref("stg_utterances"),
        releases=[model_id for (model_id,) in releases],
    )

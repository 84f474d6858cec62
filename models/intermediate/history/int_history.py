from misheard_analysis.history.tables import history_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    return history_table(
        series=dbt.ref("int_series"),
        scores=dbt.ref("int_scores"),
        items=dbt.ref("int_items"),
        utterance_items=dbt.ref("int_utterance_items"),
        utterance_attributes=dbt.ref("stg_utterance_attributes"),
        utterances=dbt.ref("stg_utterances"),
        subgroups=dbt.ref("int_subgroups"),
        watched=dbt.ref("int_watched"),
        effects=dbt.ref("int_effects"),
    )

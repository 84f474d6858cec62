from misheard_analysis.statistics.tables import statistics_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    study = dbt.ref("stg_study")
    return statistics_table(
        series=dbt.ref("int_series"),
        scores=dbt.ref("int_scores"),
        items=dbt.ref("int_items"),
        utterance_items=dbt.ref("int_utterance_items"),
        utterance_attributes=dbt.ref("stg_utterance_attributes"),
        watched=dbt.ref("int_watched"),
        utterances=dbt.ref("stg_utterances"),
        subgroups=dbt.ref("int_frequent_itemsets"),
        min_count=study.select("min_count").fetchall()[0][0],
    )

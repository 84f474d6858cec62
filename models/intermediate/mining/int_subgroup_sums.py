from misheard_analysis.mining.subgroup_sums import subgroup_sums_table
from misheard_analysis.statistics.reading import shared_study


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    study = shared_study(
        series=dbt.ref("int_series"),
        scores=dbt.ref("int_scores"),
        items=dbt.ref("int_items"),
        utterance_items=dbt.ref("int_utterance_items"),
        utterance_attributes=dbt.ref("stg_utterance_attributes"),
        utterances=dbt.ref("stg_utterances"),
    )
    return subgroup_sums_table(study, subgroups=dbt.ref("int_frequent_itemsets"))

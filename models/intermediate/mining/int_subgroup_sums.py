from misheard_analysis.mining.subgroup_sums import subgroup_sums_table


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    return subgroup_sums_table(
        series=dbt.ref("int_series"),
        scores=dbt.ref("int_scores"),
        items=dbt.ref("int_items"),
        utterance_items=dbt.ref("int_utterance_items"),
        subgroups=dbt.ref("int_frequent_itemsets"),
    )

"""The relations of a warehouse in format 1, which did not mark them as Misheard's."""

RELATIONS = {
    ("intermediate", "table"): """
        int_attribute_levels int_attributes int_evidence int_frequent_itemsets int_global_shapley int_items
        int_judgements int_pairs int_series int_shapley int_subgroup_items int_subgroup_scores int_subgroups
        int_utterance_items
    """,
    ("intermediate", "view"): "int_item_effects",
    ("main", "macro table"): """
        explain_subgroup release_check subgroup_confusions subgroup_utterances worst_subgroups
    """,
    ("main", "table"): "data_summary estimator_performance",
    ("main", "view"): """
        corrective_items coverage estimator_accuracy estimator_confusions estimator_tsne findings
        gain_coverage gain_findings gain_global_shapley gain_shapley gain_summary global_shapley items
        left_out_utterances metrics model_gain model_performance models pruned_subgroups speaker_gain
        speaker_performance study_info subgroup_gain subgroup_items subgroup_performance subgroup_shapley
        subgroups transcribe_next utterance_acoustics utterance_items utterance_predictions utterance_scores
        utterance_transcripts utterances wer_estimates word_alignments
    """,
    ("raw", "table"): """
        acoustics attributes left_out measurements metrics models notes predictions study transcripts
        utterance_attributes utterances
    """,
    ("staging", "view"): "stg_scores",
}

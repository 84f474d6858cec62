models:
  - name: findings
    description: >-
      One row for each model, metric and distinct weakness: whom the model fails. Subgroups that cover much
      the same utterances fold into one. A row that is not significant is a lead.

          select subgroup, divergence, ci_low, ci_high, is_significant, reason
          from findings where model = 'old' order by metric, rank
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, subgroup_id]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: rank, description: "{{ doc('rank') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: top_speaker_share, description: "{{ doc('top_speaker_share') }}"}
      - {name: error_share, description: "{{ doc('error_share') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}
      - {name: potential, description: "{{ doc('potential') }}"}
      - {name: covers, description: "{{ doc('covers') }}"}
      - name: hard_for
        description: >-
          Which models have at least half of this gap, in points or in proportion to their errors, or the same
          finding: `all models`, `only this model` or, say, `3 of 8 models`. NULL for a lead, or in a study of
          one model.

  - name: coverage
    description: >-
      One row for each model, metric and item, those under min_support too: how the model does on each plain
      group, and where more speakers are needed.

          select subgroup, shortfall, n_speakers, further_speakers from coverage
          where model = 'old' and is_lead
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, attribute, attribute_value]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: is_frequent, description: "{{ doc('is_frequent') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - {name: shortfall, description: "{{ doc('shortfall') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: is_lead, description: "{{ doc('is_lead') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: top_speaker_share, description: "{{ doc('top_speaker_share') }}"}
      - {name: error_share, description: "{{ doc('error_share') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}
      - {name: potential, description: "{{ doc('potential') }}"}
      - name: shrunk_value
        description: >-
          metric_value, pulled toward that of like groups as far as its speakers are few: the better guess for
          new speakers. It can hide a lone outlier, so the test does not use it.

  - name: watched
    description: One row for each model, metric and group under the study's `watch`, however small.
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, subgroup_id]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}
      - {name: own_tolerance, description: "The harm that the release check accepts here. NULL for the check's own."}

  - name: watched_gain
    description: One row for each ordered pair of models, metric and watched group.
    data_tests:
      - unique_key: {arguments: {columns: [model_from, model_to, metric, subgroup_id]}}
    columns:
      - {name: model_from, description: "{{ doc('model_from') }}"}
      - {name: model_to, description: "{{ doc('model_to') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}
      - {name: value_to, description: "{{ doc('value_to') }}"}
      - {name: gain, description: "{{ doc('gain') }}"}
      - {name: improvement, description: "{{ doc('improvement') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}

  - name: model_gain
    description: >-
      One row for each ordered pair of models and metric: the change on the whole set, with a paired interval.

          select metric, gain, ci_low, ci_high from model_gain where model_from = 'old' and model_to = 'new'
    data_tests:
      - unique_key: {arguments: {columns: [model_from, model_to, metric]}}
    columns:
      - {name: model_from, description: "{{ doc('model_from') }}"}
      - {name: model_to, description: "{{ doc('model_to') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}
      - {name: value_to, description: "{{ doc('value_to') }}"}
      - {name: gain, description: "{{ doc('gain') }}"}
      - {name: improvement, description: "{{ doc('improvement') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - name: n_fixed
        description: >-
          Utterances where model_from makes an error and model_to makes none. NULL for a mean or an estimate.
      - name: n_broken
        description: >-
          Utterances where model_to makes an error and model_from makes none. NULL for a mean or an estimate.
      - name: n_better
        description: >-
          Utterances where model_to has fewer errors, or the better value of a mean. NULL for an estimate.
      - name: n_worse
        description: >-
          Utterances where model_to has more errors, or the worse value of a mean. NULL for an estimate.

  - name: gain_findings
    description: >-
      One row for each ordered pair of models, metric and distinct change: whom a switch helps or hurts. A row
      that is not significant is a lead.

          select subgroup, improvement, is_significant, reason
          from gain_findings where model_from = 'old' and model_to = 'new' order by metric, rank
    data_tests:
      - unique_key: {arguments: {columns: [model_from, model_to, metric, subgroup_id]}}
    columns:
      - {name: model_from, description: "{{ doc('model_from') }}"}
      - {name: model_to, description: "{{ doc('model_to') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: rank, description: "{{ doc('rank') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}
      - {name: value_to, description: "{{ doc('value_to') }}"}
      - {name: gain, description: "{{ doc('gain') }}"}
      - {name: improvement, description: "{{ doc('improvement') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: top_speaker_share, description: "{{ doc('top_speaker_share') }}"}
      - {name: error_share, description: "{{ doc('error_share') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}
      - {name: covers, description: "{{ doc('covers') }}"}

  - name: gain_coverage
    description: >-
      One row for each ordered pair of models, metric and item, those under min_support too: the change on
      each plain group.
    data_tests:
      - unique_key: {arguments: {columns: [model_from, model_to, metric, attribute, attribute_value]}}
    columns:
      - {name: model_from, description: "{{ doc('model_from') }}"}
      - {name: model_to, description: "{{ doc('model_to') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: is_frequent, description: "{{ doc('is_frequent') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}
      - {name: value_to, description: "{{ doc('value_to') }}"}
      - {name: gain, description: "{{ doc('gain') }}"}
      - {name: improvement, description: "{{ doc('improvement') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: is_lead, description: "{{ doc('is_lead') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: top_speaker_share, description: "{{ doc('top_speaker_share') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}

  - name: speaker_performance
    description: One row for each model, metric and named speaker.
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, speaker]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: speaker, description: "{{ doc('speaker') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: numerator, description: "{{ doc('numerator') }}"}
      - {name: denominator, description: "{{ doc('denominator') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}

  - name: speaker_gain
    description: >-
      One row for each ordered pair of models, metric and named speaker.

          select speaker, n_utterances, improvement
          from speaker_gain where model_from = 'old' and model_to = 'new' order by improvement limit 10
    data_tests:
      - unique_key: {arguments: {columns: [model_from, model_to, metric, speaker]}}
    columns:
      - {name: model_from, description: "{{ doc('model_from') }}"}
      - {name: model_to, description: "{{ doc('model_to') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: speaker, description: "{{ doc('speaker') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}
      - {name: value_to, description: "{{ doc('value_to') }}"}
      - {name: gain, description: "{{ doc('gain') }}"}
      - {name: improvement, description: "{{ doc('improvement') }}"}

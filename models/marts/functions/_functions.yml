models:
  - name: worst_subgroups
    description: >-
      worst_subgroups(of_model, of_metric := null, top := 10): the rows of subgroup_performance where the
      model falls furthest short of its overall value. of_metric defaults to the study's first.

          from worst_subgroups('old', top := 5)
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_items, description: "{{ doc('n_items') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: numerator, description: "{{ doc('numerator') }}"}
      - {name: denominator, description: "{{ doc('denominator') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - {name: shortfall, description: "{{ doc('shortfall') }}"}
      - {name: t_value, description: "{{ doc('t_value') }}"}

  - name: explain_subgroup
    description: >-
      explain_subgroup(of_model, of_subgroup, of_metric := null, old_model := null): one row for each item or
      range of any group, with its Shapley value, largest first. With old_model, they share the change from it.

          from explain_subgroup('old', 'channel=call, noise=noisy')
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: shapley, description: "{{ doc('shapley') }}"}
      - {name: item, description: "{{ doc('item') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: value_from, description: "{{ doc('value_from') }}"}

  - name: subgroup_conditions
    description: >-
      subgroup_conditions(of_subgroup): how every macro reads of_subgroup, with one row for each item or range.
      It takes a subgroup_id, or any items and ranges in any order, case or spacing. A part that names nothing
      has no attribute, and leaves the group empty.

          from subgroup_conditions('noise=noisy, duration>3.5')
    columns:
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: item, description: "{{ doc('item') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: category, description: "The value to have. NULL for a bin or a range."}
      - {name: above, description: A bin's or range's values are above this.}
      - {name: at_most, description: And at most this.}

  - name: subgroup_utterances
    description: >-
      subgroup_utterances(of_subgroup): one row for each utterance in any group.

          from subgroup_utterances('channel=call, noise=noisy')
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: speaker, description: "{{ doc('speaker') }}"}
      - {name: study_split, description: "{{ doc('study_split') }}"}
      - {name: label, description: "{{ doc('label') }}"}
      - {name: reference, description: "{{ doc('reference') }}"}
      - {name: audio_path, description: "{{ doc('audio_path') }}"}
      - {name: audio_start, description: "{{ doc('audio_start') }}"}
      - {name: audio_end, description: "{{ doc('audio_end') }}"}
      - {name: audio_channel, description: "{{ doc('audio_channel') }}"}
      - {name: recording, description: "{{ doc('recording') }}"}
      - {name: prompt, description: "{{ doc('prompt') }}"}

  - name: subgroup_confusions
    description: >-
      subgroup_confusions(of_model, of_subgroup, top := 20): one row for each of a model's commonest errors in
      a subgroup, beside its rate elsewhere. A classifier's label counts as one word.

          from subgroup_confusions('old', 'noise=noisy')
    columns:
      - {name: operation, description: "{{ doc('operation') }}"}
      - {name: reference_word, description: "{{ doc('reference_word') }}"}
      - {name: hypothesis_word, description: "{{ doc('hypothesis_word') }}"}
      - {name: n_in_subgroup, description: How often this error occurs in the subgroup.}
      - {name: n_in_rest, description: How often this error occurs in the other utterances.}
      - name: rate_in_subgroup
        description: >-
          n_in_subgroup as a fraction of the times that the word is said in the subgroup, or of all its words
          for an insertion.
      - name: rate_in_rest
        description: The same fraction in the other utterances. NULL where they never say the word.

  - name: release_check
    description: >-
      release_check(old_model, new_model, tolerance := 0.01, of_metric := null, require := 'all'): one row for
      the whole set, each item, each watched group and each longer subgroup that gain_findings lists as hurt. It
      says whether the new model's harm is within the tolerance, which is in the metric's unit. require is 'all'
      or 'watched'. An unknown name gives no rows, and that is no pass.

          from release_check('old', 'new', tolerance := 0.02)
    columns:
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: harm, description: "The gain from the old model to the new, signed so that positive is worse."}
      - {name: harm_low, description: The lower end of the 95% interval of harm.}
      - {name: harm_high, description: The upper end of the 95% interval of harm.}
      - name: verdict
        description: >-
          fail where a confirmed harm is beyond the tolerance; pass where harm_bound is within it; inconclusive
          where the group is required or its harm is likely; else too small (under min_support) or unproven.
      - name: overall_verdict
        description: "The same in every row: fail if any group fails, else inconclusive if any is, else pass."
      - {name: harm_bound, description: "The most that the harm can be, with 95% confidence."}
      - {name: group_tolerance, description: "A watched group's own tolerance, or else the check's."}
      - {name: is_watched, description: True for a group under the study's `watch`.}
      - {name: further_speakers, description: "{{ doc('further_speakers') }}"}
      - name: passing_tolerance
        description: "The same in every row: the least tolerance at which the check passes. NULL if there is none."

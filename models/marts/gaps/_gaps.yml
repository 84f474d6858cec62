models:
  - name: adjusted_gaps
    description: >-
      One row for each model, metric and item: its gap among utterances that are alike in every other
      attribute. A gap that goes once adjusted came from something that the item is mixed up with.

          select subgroup, divergence, adjusted_divergence, ci_low, ci_high, reason
          from adjusted_gaps where model = 'old'
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, attribute, attribute_value]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - name: adjusted_divergence
        description: The divergence with the other attributes held equal. NULL if they cannot be.
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: reason, description: "{{ doc('reason') }}"}

  - name: mixed_up_with
    description: >-
      mixed_up_with(of_model, of_subgroup, of_metric := null): one row for each item of another attribute that
      a subgroup holds far more of than the rest does. Those that account for most of its gap come first.

          from mixed_up_with('old', 'site=b')
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - {name: item, description: "{{ doc('item') }}"}
      - {name: share_inside, description: The share of the subgroup's scored utterances that have the item.}
      - {name: share_outside, description: The share of the other scored utterances that have it.}
      - name: explained_divergence
        description: >-
          The part of the subgroup's divergence that this item alone accounts for. NULL where the two hold the
          same utterances.

  - name: compare_subgroups
    description: >-
      compare_subgroups(of_model, of_subgroup, other_subgroup, of_metric := null): one row, which sets two
      subgroups against each other. They may share utterances or speakers.

          from compare_subgroups('old', 'noise=noisy', 'noise=quiet')
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: other_value, description: The metric in the other.}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: other_speakers, description: The other's.}
      - {name: difference, description: "{{ doc('difference') }}"}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - {name: ratio, description: metric_value over other_value. NULL if that is 0 or either is negative.}
      - {name: ratio_low, description: The lower end of the ratio's 95% interval. NULL if either value is 0.}
      - {name: ratio_high, description: Its upper end.}
      - {name: reason, description: "{{ doc('reason') }}"}

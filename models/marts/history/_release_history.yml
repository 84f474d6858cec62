models:
  - name: release_history
    description: >-
      One row for each of the study's `releases`, metric and followed group: the whole set, each watched group
      and each weakness of any release. Every change is on the utterances that both releases cover.
      `kind`: why the group is followed: overall, watched or weakness.

          select model, metric_value, change, status from release_history
          where subgroup = '(all)' order by release_order
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, subgroup_id]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: release_order, description: "{{ doc('release_order') }}"}
      - {name: kind, description: "{{ doc('kind') }}"}
      - {name: subgroup_id, description: "{{ doc('subgroup_id') }}"}
      - {name: subgroup, description: "{{ doc('subgroup') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - {name: divergence, description: "{{ doc('divergence') }}"}
      - name: status
        description: >-
          `appeared` where the group is first confirmed as weak, then `persists` until there is evidence that
          it is `fixed`. NULL before and after, for the whole set, and where the release has none of the group.
      - {name: n_shared, description: How many of the group's utterances the release before covers too.}
      - {name: change, description: "The value here less that of the release before. NULL for the first."}
      - {name: ci_low, description: "{{ doc('ci_low') }}"}
      - {name: ci_high, description: "{{ doc('ci_high') }}"}
      - name: is_regression
        description: Whether the change is clearly for the worse, allowing for the number of groups of this kind.
      - {name: best_model, description: The best earlier release for this group.}
      - {name: change_from_best, description: The value here less that of best_model.}
      - name: is_below_best
        description: >-
          Whether that is clearly for the worse, allowing also for the number of releases that the best was
          picked from. It catches slow decay.

models:
  - name: int_attribute_levels
    description: >-
      One row for each attribute and level: a category, a bin that holds something, or the missing values.
  - name: int_attributes
    description: One row for each attribute, with the reason if it is left out of the search.
  - name: int_items
    description: "One row for each item of the attributes that are kept: its id, name, edges and size."
  - name: int_utterance_items
    description: One row for each utterance, with a column of item ids for each attribute that is kept.
  - name: int_watched
    description: One row for each watched group, with its label and its utterances.
  - name: int_frequent_itemsets
    description: The miner. One row for each frequent subgroup, with its item ids and its size.
  - name: int_subgroup_sums
    description: One row for each series and subgroup, with the sums of its terms and of their products.
  - name: int_subgroups
    description: "One row for each frequent subgroup: its lasting id, label and support."
  - name: int_subgroup_items
    description: >-
      One row for each subgroup and each of its items, with the parent: the subgroup without that item.
  - name: int_subgroup_scores
    description: "One row for each series and subgroup: its value, divergence and t."

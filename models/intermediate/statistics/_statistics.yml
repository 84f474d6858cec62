models:
  - name: int_item_effects
    description: >-
      One row for each series, subgroup and each of its items: the divergence with and without the item.
  - name: int_shapley
    description: "One row for each series, subgroup and each of its items: the local Shapley value."
  - name: int_global_shapley
    description: "One row for each series and frequent item: the global Shapley value."
  - name: int_statistics
    description: >-
      One row for each contrast (a series, or an unordered pair) and group (the whole set, an item or a
      finding): intervals and p-values, with speakers as the units.
  - name: int_effects
    description: >-
      The rows of int_statistics under the marts' names, with each gain in both directions and the doubt in
      words.
  - name: int_pairs
    description: One row for each ordered pair of series that were compared.

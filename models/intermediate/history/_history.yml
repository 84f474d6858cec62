models:
  - name: int_history
    description: >-
      One row for each series of a release and each group that is followed: its changes and its status.

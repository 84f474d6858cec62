misheard:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('MISHEARD_DB', 'misheard.duckdb') }}"
      threads: 2
      config_options:
        autoinstall_known_extensions: false
        # A share of the machine's memory, or of a container's. What does not fit spills to disk, beside the warehouse.
        memory_limit: "{{ env_var('MISHEARD_MEMORY_LIMIT', '80%') }}"
        # `misheard run` builds in a copy, which it puts on disk once, when that is whole.
        fsync_mode: "{{ 'none' if var('is_side_copy', false) else 'standard' }}"
      plugins:
        - module: misheard_analysis.plugin

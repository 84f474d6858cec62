analytics:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: analytics.duckdb
      threads: 4
      plugins:
        - module: misheard_analysis.plugin

"""The raw tables, which are all that dbt reads."""

from misheard.build.hosted import write_raw_tables


def model(dbt, session):
    dbt.config(materialized="replaced_table")
    return write_raw_tables(session, dbt.ref("study_settings"))

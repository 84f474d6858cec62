from misheard.build.hosted import write_raw_tables


def model(dbt, session):
    return write_raw_tables(session, dbt.ref("study_settings"))

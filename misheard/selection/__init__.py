"""`misheard select`: the rows of another table to collect or train on first."""

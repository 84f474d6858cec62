"""A read-only client with nothing of Misheard's: answers each line of SQL with a line of JSON."""

import json
import sys

import duckdb

connection = duckdb.connect(sys.argv[1], read_only=True, config={"autoinstall_known_extensions": False})
for line in sys.stdin:
    try:
        answer = {"rows": connection.execute(json.loads(line)).fetchall()}
    except duckdb.Error as error:
        answer = {"error": str(error)}
    print(json.dumps(answer, default=str), flush=True)

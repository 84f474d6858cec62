import subprocess
import sys

from raw_studies import saved

PROGRAM = """
import sys
from pathlib import Path
from misheard.build.pipeline import ingest
from misheard_ingest.runtime.start_up import spare_arrow_pandas

spare_arrow_pandas()
ingest(Path(sys.argv[1]), Path(sys.argv[1]).with_suffix(".duckdb"))
assert "pandas" not in sys.modules
import pandas
"""


def test_ingest_needs_no_pandas_which_can_still_be_imported(tmp_path):
    study = "utterances: {path: u.csv, id: id, reference: text}\nmodels: {a: {hypothesis: a}}\n"
    files = {"u.csv": "id,text,a,age\n1,go on,go,20\n2,stop it,stop it,30\n"}
    subprocess.run([sys.executable, "-c", PROGRAM, saved(tmp_path, study, files)], check=True)

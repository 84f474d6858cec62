"""A toolkit's file that a spreadsheet has changed is refused, and not read as something else."""

import pytest

from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("recogs.txt", '"a-0:"\t"ref=[\'GO\']"\n"a-0:"\t"hyp=[\'GO\']"\n', "line 1: expected `ID: ref="),
        ("recogs.txt", "Results\na-0:\tref=['GO']\na-0:\thyp=['GO']\n", "line 1: expected `ID: ref="),
        ("dev.tsv", "1;11.wav;Go on.;go on;g o | o n |;16000;MALE\n", "with tabs between"),
        ("test.csv", "ID,duration,wav,start,stop,wrd\na,1.0,a.wav,8.000,24.000,go\n", "between thousands"),
    ],
)
def test_the_cause_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / name)

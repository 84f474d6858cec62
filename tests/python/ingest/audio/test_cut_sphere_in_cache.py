import numpy as np
import pytest
import soundfile
import xxhash

from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.fingerprints import fingerprints
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers


@pytest.mark.parametrize("share", [1, 0.7])
def test_only_a_cut_stereo_file_loses_the_key_that_old_caches_know(tmp_path, share):
    path = tmp_path / "call.sph"
    soundfile.write(path, np.zeros((8000, 2)), 8000, format="NIST", subtype="PCM_16")
    content = path.read_bytes()[: int(share * path.stat().st_size)]
    path.write_bytes(content)
    old_key = xxhash.xxh3_128_digest(xxhash.xxh3_128_digest(content) + b"(0.0, None)")
    with Cache(tmp_path / "cache") as cache, Workers() as workers:
        assert (list(fingerprints([Clip(str(path))], cache, workers)) == [old_key]) == (share == 1)

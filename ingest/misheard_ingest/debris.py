"""What tools leave in a text that is no part of it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

DEBRIS = r"\x1b\[[0-9;]*[mK]|\x00"  # a terminal's colour codes, and a fixed-width export's padding


def without_debris(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    # The lowest byte of the text settles it, far faster than the pattern.
    buffers = (chunk.buffers()[2] for chunk in texts.chunks)
    is_clean = all(np.frombuffer(buffer, np.uint8).min() > 0x1B for buffer in buffers if buffer)
    return texts if is_clean else pc.replace_substring_regex(texts, DEBRIS, "")

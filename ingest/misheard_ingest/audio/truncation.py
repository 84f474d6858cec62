"""Notices files that were cut short, which libsndfile reads without complaint."""

import os
import re
import struct
from typing import BinaryIO

from misheard_ingest.audio.clips import AudioError

# By a file's first four bytes: where its first chunk starts, and the layout of a chunk's name and size.
_CHUNKED = {b"RIFF": (12, "<4sI"), b"RIFX": (12, ">4sI"), b"FORM": (12, ">4sI"), b"caff": (8, ">4sq")}
# Likewise, the layout of the numbers that add up to the size of an RF64, Wave64 or AU file.
_SIZED = {b"RF64": "<20xQ", b"riff": "<16xQ", b".snd": ">4xII", b"dns.": "<4xII"}
_SPHERE_FRAMES = re.compile(rb"sample_count -i (\d+)")
_SPHERE_NUMBER = re.compile(rb"(\w+) -\w+ (\d+)")
_SPHERE_HEADER_BYTES = 1024
_SLOPPY_BYTES = 64  # some writers count the header as data
_OGG_HEADER_BYTES = 27
_OGG_STREAM_NUMBER = slice(14, 18)
_LONGEST_OGG_PAGE = 65_307


def is_truncated(file: BinaryIO, head: bytes, n_frames: int) -> bool:
    """`head` is the start of `file`, whose position may move. FLAC needs no check: its decoder fails."""
    kind, size = head[:4], file.seek(0, os.SEEK_END)
    if kind == b"OggS":
        return _ends_inside_a_page(file, head, size)
    if kind == b"NIST":
        promised = _SPHERE_FRAMES.search(head)
        return promised is not None and int(promised[1]) > n_frames
    if kind in _SIZED:
        return _exceeds(sum(struct.unpack_from(_SIZED[kind], head.ljust(32))), size)
    if kind in _CHUNKED:
        position, layout = _CHUNKED[kind]
        while (body := position + struct.calcsize(layout)) <= size:
            file.seek(position)
            name, length = struct.unpack(layout, file.read(body - position))
            if name in (b"data", b"SSND") or length < 0:
                return _exceeds(length, size - body)
            position = body + length + (kind != b"caff" and length % 2)
    return False


def is_cut_sphere(path: str) -> bool:
    """From the header alone, for uncompressed sound of several channels."""
    with open(path, "rb") as file:  # noqa: PTH123
        fields = dict(_SPHERE_NUMBER.findall(head := file.read(_SPHERE_HEADER_BYTES)))
        size = file.seek(0, os.SEEK_END) - _SPHERE_HEADER_BYTES
    frames, channels, width = (
        int(fields.get(name, 0)) for name in (b"sample_count", b"channel_count", b"sample_n_bytes")
    )
    return channels > 1 and b"shorten" not in head and frames * channels * width > size


def _exceeds(promised: int, held: int) -> bool:
    # A program that writes to a pipe cannot know the size, and puts about 2 or 4 GiB.
    is_placeholder = 0x7F00_0000 <= promised <= 0x8000_0100 or 0xFFFF_0000 <= promised <= 0x1_0000_FFFF
    return promised > held + _SLOPPY_BYTES and not is_placeholder


def _ends_inside_a_page(file: BinaryIO, head: bytes, size: int) -> bool:
    """The end-of-stream flag is no guide, because live recorders leave it out of whole files."""
    file.seek(max(0, size - _LONGEST_OGG_PAGE))
    tail = file.read()
    page = tail.rfind(b"OggS\0")
    if page < 0:
        return False
    table = page + _OGG_HEADER_BYTES
    if table > len(tail):
        return True
    if tail[page:][_OGG_STREAM_NUMBER] != head[_OGG_STREAM_NUMBER]:  # only the first would be read
        raise AudioError("the file joins several Ogg streams: encode it again as one")
    body = table + tail[table - 1]
    return body + sum(tail[table:body]) > len(tail)

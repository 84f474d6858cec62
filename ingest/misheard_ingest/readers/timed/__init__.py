"""Transcripts in words or segments: subtitles, vendors' JSON, tables of timed words and the like.

A format's reader turns a file into a `core.Transcript`. `files` gives a row for each recording, and
`tables.pieces_of` the words or segments of any source that has them.
"""

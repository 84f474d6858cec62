"""Transcripts in a file for each recording. They are read by `timed.files`."""

from misheard_ingest.readers.timed.files import are_transcripts, transcript_files

__all__ = ["are_transcripts", "transcript_files"]

"""What `misheard init` guesses from a user's files. `steps` has the order of the guesses."""

from misheard_ingest.init.proposal import Proposal
from misheard_ingest.init.steps import propose
from misheard_ingest.init.study_file import study_text
from misheard_ingest.init.summary import summary

__all__ = ["Proposal", "propose", "study_text", "summary"]

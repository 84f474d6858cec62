"""What `misheard init` guesses from a user's files."""

from misheard_ingest.init.plan import Proposal
from misheard_ingest.init.propose import propose
from misheard_ingest.init.wording import study_text, summary

__all__ = ["Proposal", "propose", "study_text", "summary"]

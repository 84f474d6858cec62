"""What a report holds of single utterances and people, for whoever will mail it."""

from dataclasses import dataclass

from misheard_ingest.notes import counted


@dataclass(frozen=True)
class ReportContents:
    with_utterances: bool
    has_speakers: bool
    n_utterances: int = 0
    n_transcripts: int = 0
    n_clips: int = 0
    n_masked: int = 0

    def __str__(self) -> str:
        return f"{self.held}; --no-utterances leaves them out." if self.with_utterances else f"{self.held}."

    @property
    def held(self) -> str:
        if self.with_utterances:
            counts = {
                "audio clip": self.n_clips,
                "transcript": self.n_transcripts,
                "utterance id": self.n_utterances,
            }
            parts = [counted(n, noun) for noun, n in counts.items() if n]
            *first, last = [*parts, "speaker names" if self.has_speakers else "any names in its attributes"]
            return f"The report holds {', '.join(first)}{' and ' if first else ''}{last}"
        if self.has_speakers:
            text = "The report holds no audio, transcripts, utterance ids or speaker names"
        else:
            text = (
                "The report holds no audio, transcripts or utterance ids. The study names no speakers, "
                "so names among its attributes could only be told by their look"
            )
        masked = f". Numbers stand for {counted(self.n_masked, 'value')} that may point to a few people"
        return text + masked if self.n_masked else text

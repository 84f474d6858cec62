"""The names that speech teams give their columns and files. Tuples run from the likeliest name down."""

import re
from collections.abc import Collection, Iterable, Sequence


def _list(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID = _list("""
    id utterance_id utt_id uttid utt utterance_key segment_id clip_id sample_id audio_id file_id key uid
    path file filename file_name file_path filepath audio_filepath audio_path audio_file audio wav
    wav_path wav_filename clip utterance recording_id recording name
""")
SPEAKER = _list("""
    speaker_id speaker speakerid spk_id spkid spk spkr client_id speaker_name talker talker_id
    participant_id participant user_id subject_id subject reader reader_id caller_id voice_id voice
""")
CERTAIN_REFERENCE = _list("""
    reference ref reference_text ref_text references reference_transcript ground_truth groundtruth gt
    truth gold gold_text true_text target_text human_transcript
""")
REFERENCE = CERTAIN_REFERENCE + _list("""
    sentence transcript transcription text raw_text raw_transcription normalized_text
    normalized_transcript target expected prompt utterance words wrd label
""")
AUDIO = _list("""
    audio audio_path audio_filepath audio_file wav wav_path wav_filename path file_path filepath file
    file_name filename clip
""")
SECONDS = {
    "start": _list("start start_time begin begin_time start_s start_sec offset"),
    "end": _list("end end_time stop stop_time end_s end_sec"),
    "duration": _list("duration duration_s duration_sec duration_seconds audio_length_s audio_duration dur"),
}
SPLIT = _list("split partition subset set fold")
SPLIT_VALUES = _set("train training dev development val valid validation test eval")

PREDICTION_WORDS = _set("""
    hypothesis hypotheses hyp hyps prediction predictions pred preds predicted output outputs out asr
    stt decoded decode recognized recognised guess result results
""")
CORRECT_WORDS = _set("correct hit success right match accuracy acc ok")
FILLER_WORDS = _set("is text transcript transcription transcripts label labels class y")
TRUTH_WORDS = _set("""
    true truth gold ref refs reference references target actual expected gt ground
""")
LABEL_WORDS = _set("""
    label labels intent class action object location scenario emotion keyword command y
""")
# Text that resembles the reference without being a model's output.
REFERENCE_VARIANT_WORDS = TRUTH_WORDS | _set("""
    normalized normalised norm raw clean cleaned original orig prompt verbatim translation itn human
""")
MODEL_WORDS = _set("""
    model system sys baseline whisper wav2vec wav2vec2 w2v hubert wavlm conformer parakeet canary
    deepspeech kaldi vosk google amazon aws azure deepgram assemblyai speechmatics
""")
OUTCOME_WORDS = (PREDICTION_WORDS - {"out"}) | _set("""
    wer cer ser mer wil error errors err wrong incorrect substitutions deletions insertions hits edits
    confidence conf probability prob logprob logit logits loss score latency rtf rtfx
""")
PEOPLE_WORDS = _set("""
    gender sex age accent accents dialect language lang locale native l1 region country race ethnicity
    fluency device microphone mic noise snr environment domain source style
""")


def words(name: str) -> list[str]:
    """`speakerId`, `Speaker ID` and `speaker_id` all give speaker, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def key(name: str) -> str:
    return "_".join(words(name))


def has_word(name: str, vocabulary: Collection[str]) -> bool:
    return any(word in vocabulary or word.rstrip("0123456789") in vocabulary for word in words(name))


def named(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of these names, the likeliest first."""
    return sorted(
        (column for column in columns if key(column) in names), key=lambda each: names.index(key(each))
    )


def without_words(name: str, vocabulary: Collection[str]) -> str:
    """The name less these words, with its own punctuation: `hyp_whisper-v3` gives `whisper-v3`."""
    pieces = re.findall(r"([\W_]*)([^\W_]+)", name)
    kept = [(gap, piece) for gap, piece in pieces if not all(word in vocabulary for word in words(piece))]
    return "".join(gap + piece if index else piece for index, (gap, piece) in enumerate(kept))

"""What speech teams call their columns. Tuples hold whole names, the likeliest first; sets hold words."""

import re

from misheard_ingest.columns.names import key
from misheard_ingest.readers.ids import AUDIO_EXTENSIONS


def _names(text: str) -> tuple[str, ...]:
    return tuple(map(key, text.split()))


def _words(text: str) -> frozenset[str]:
    return frozenset(_names(text))


# Ids and places
ID = _names("""
    id utterance_id utt_id uttid utt utterance_key segment_id seg_id clip_id sample_id audio_id
    file_id key uid uuid guid path file filename file_name file_path filepath audio_filepath
    audio_path audio_file audio wav wav_path wav_filename audio_url url clip utterance datei
    fichier archivo arquivo файл 文件名 recording_id recording name
""")
ID_WORDS = _words("id uuid guid uid key hash code no nr num number idx index")
AUDIO = _names("""
    audio audio_path audio_filepath audio_file wav wav_path wav_filename path file_path filepath
    file file_name filename clip
""")
AUDIO_FILE = re.compile(rf".*\.({'|'.join(AUDIO_EXTENSIONS)})", re.I)
SECONDS = {
    "start": _names("start start_time begin begin_time start_s start_sec start_seconds offset"),
    "end": _names("end end_time stop stop_time end_s end_sec end_seconds"),
    "duration": _names("""
        duration duration_s duration_sec duration_secs duration_seconds audio_length_s audio_duration
        audio_duration_s dur length_s length_sec seconds dauer durée duración duração длительность 时长
    """),
}
PLACE_WORDS = _words("start begin end stop offset timestamp created updated modified")
SPLIT = _names("split partition subset set fold")
SPLIT_VALUES = _words("train training dev development val valid validation test eval")

# What an id can be the id of
SPEAKER = _names("""
    speaker spk spkr spker talker sprecher sprecherin locuteur locutrice hablante locutor falante
    parlante parlatore spreker talare puhuja mówca mluvčí konuşmacı говорящий диктор спикер 说话人
    說話人 发音人 話者 화자 المتحدث متحدث דובר
""")
PERSON = _names("""
    client participant user subject subj reader caller voice person contributor narrator actor
    patient student learner child candidate respondent interviewee informant volunteer customer
    author worker proband teilnehmer participante usuario utilisateur
""")
RECORDING = _names("""
    recording reco rec call conversation conv meeting session interview episode dialog dialogue
    talk video podcast lecture encounter
""")
PROMPT = _names("sentence prompt text script phrase passage stimulus")
BOOKKEEPING = _names("""
    utterance utt segment seg clip sample audio file chapter book original job request task row
    item annotator transcriber reviewer
""")
LANGUAGE = _names("""
    language lang locale language_code lang_code lang_id language_id sprache langue idioma lingua
    язык 语言
""")
PARTIES = _words("""
    agent customer caller callee client operator user assistant bot doctor clinician nurse patient
    interviewer interviewee host guest teacher student adult child left right
""")
FULL_NAME = _names("name full_name first_name last_name person_name")
PRIVATE_WORDS = _words("email surname firstname lastname fullname username ssn")

# Transcripts and labels
CERTAIN_REFERENCE = _names("""
    reference ref reference_text ref_text references refs reference_transcript
    reference_transcription ground_truth groundtruth gt truth gold gold_text true_text target_text
    human_transcript referenz referencia riferimento эталон 参考文本 正解 정답 标注
""")
REFERENCE = CERTAIN_REFERENCE + _names("""
    sentence transcript transcription text raw_text raw_transcription normalized_text
    normalized_transcript target expected prompt utterance words wrd txt content satz transkript
    transkription texte phrase texto frase transcripción transcrição testo trascrizione tekst
    текст 文本 テキスト 텍스트 word label
""")
TEXT_WORDS = _words("""
    text txt transcript transcripts transcription transcriptions sentence transkript transkription
    texte texto transcripción transcrição testo trascrizione tekst текст 文本 caption captions
    subtitle
""")
TRUTH_WORDS = _words("""
    true truth gold golden ref refs reference references target actual expected gt ground
    groundtruth referenz referencia riferimento эталон
""")
HUMAN_WORDS = _words("""
    human manual corrected verified edited reviewed proofread validated approved annotated
    annotation annotator transcriber labeler labeller rater reviewer verbatim linguist expert
    opinion korrigiert corrigé corregido
""")
# The same words, written another way.
COPY_WORDS = _words("""
    normalized normalised norm normed clean cleaned processed lower lowercase lowercased upper
    nopunct unpunctuated stripped tokenized tokenised tokens itn tn lexical masked redacted
""")
OTHER_TEXT_WORDS = _words("""
    original orig raw prompt script translation translated alt alternative alternate previous prev
    next context phonemes phones phonetic ipa pinyin romanized transliteration title description
    summary comment comments note notes
""")
PREDICTION_WORDS = _words("""
    hypothesis hypotheses hyp hyps hypo prediction predictions pred preds predicted output outputs
    out asr stt decoded decode recognized recognised recognition guess result results generated
    machine auto automatic nbest hat yhat top1 hypothese hipótesis hipótese ipotesi predicción
    vorhersage erkannt гипотеза 识别结果 認識結果 인식결과
""")
CORRECT_WORDS = _words("correct hit success right match accuracy acc ok")
FILLER_WORDS = _words("is text transcript transcription transcripts label labels class y raw")
LABEL_WORDS = _words("""
    label labels intent intents class action object location scenario emotion keyword command y
""")
MODEL = _names(
    "model model_name model_id system system_name engine vendor provider checkpoint asr modell modelo"
)
MODEL_WORDS = _words("""
    model system sys baseline whisper whisperx wav2vec wav2vec2 w2v hubert wavlm conformer
    zipformer parakeet canary deepspeech kaldi vosk google amazon aws azure deepgram assemblyai
    speechmatics openai elevenlabs ibm watson microsoft msft gladia nemo mms seamless voxtral
    paraformer sensevoice moonshine
""")
# Figures that say how a model did. The vaguer words also serve for the speech: `fluency_score`.
FIGURE_WORDS = _words("""
    wer cer ser mer wil wip ter bleu chrf rouge bertscore semdist f1 substitutions deletions
    insertions subs dels ins hits edits levenshtein confidence conf logprob logprobs logit logits
    latency rtf rtfx perplexity ppl inference elapsed runtime konfidenz confianza confiance 置信度
""")
VAGUE_FIGURE_WORDS = (PREDICTION_WORDS - {"out", "machine", "auto", "automatic", "generated"}) | _words("""
    error errors err errs wrong incorrect mistakes loss probability prob score scores similarity
    edit sub del processing decoding decoder beam chunked compression cost detected fehler wortfehlerrate
""")

# Attributes
TRAIT_WORDS = _words("""
    gender sex female male age accent accents dialect l1 native race ethnicity nationality
    geschlecht alter akzent dialekt sexe género sexo edad idade acento sotaque sesso età пол
    возраст акцент 性别 性別 年龄 年齢 口音 方言 성별 나이
""")
SEXES = _words("m f male female man woman masculine feminine other unknown")
# Kinds that have no order, so that a number in such a column is a code.
KIND_WORDS = (TRAIT_WORDS - _words("age alter edad idade età возраст 年龄 年齢 나이 native")) | _words("""
    language lang locale region country state city zip zipcode postcode device microphone mic
    codec channel environment room site domain topic genre category source style emotion sprache
    langue idioma pays país
""")
ATTRIBUTE_WORDS = (
    TRAIT_WORDS | KIND_WORDS | _words("fluency proficiency noise snr packet hearing mos quality")
)

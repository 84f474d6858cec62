"""Random speech models of real architectures, small enough to build in a test."""

import io
import json
import string
from pathlib import Path

import numpy as np
import sentencepiece
import soundfile
import tokenizers
import torch
import transformers
from safetensors.torch import save_file
from tokenizers.pre_tokenizers import ByteLevel

from misheard_ingest.audio.clips import Clip

RATE = 16_000
ACTIONS = ["change language", "activate", "deactivate", "increase", "decrease", "bring"]
OBJECTS = ["none_object", *(f"object {number}" for number in range(13))]
LOCATIONS = ["none_location", "kitchen", "bedroom", "washroom"]
_WAV2VEC2 = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [8] * 7,
    "num_conv_pos_embeddings": 8,
    "num_conv_pos_embedding_groups": 2,
    "classifier_proj_size": 16,
    "initializer_range": 1.0,  # so that the output depends on the audio
}
_WHISPER_SPECIALS = [
    f"<|{name}|>"
    for name in (
        "endoftext",
        "startoftranscript",
        "en",
        "zh",
        "de",
        "translate",
        "transcribe",
        "notimestamps",
    )
]


def sound(seconds, seed=0):
    """A noisy tone, different for each seed."""
    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * RATE)) / RATE
    tone = np.sin(2 * np.pi * random.uniform(100, 6000) * times) * np.sin(random.uniform(3, 30) * times)
    return (0.4 * tone + random.normal(0, 10 ** random.uniform(-3, -1), len(times))).astype(np.float32)


def clip_of(samples, rate=RATE):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV", subtype="FLOAT")
    return Clip(data=file.getvalue())


def _save(folder, architecture, config, *parts, seed=0):
    torch.manual_seed(seed)
    for part in (architecture(config), *parts):
        part.save_pretrained(folder)
    return str(folder)


def ctc(folder, seed=0, letters=string.ascii_uppercase[:6]):
    folder.mkdir(parents=True, exist_ok=True)
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", *letters]
    (folder / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    return _save(
        folder,
        transformers.Wav2Vec2ForCTC,
        transformers.Wav2Vec2Config(vocab_size=len(tokens), **_WAV2VEC2),
        transformers.Wav2Vec2FeatureExtractor(),
        transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json")),
        seed=seed,
    )


def classifier(folder, labels, seed=0):
    config = transformers.Wav2Vec2Config(
        id2label=dict(enumerate(labels)), use_weighted_layer_sum=True, **_WAV2VEC2
    )
    extractor = transformers.Wav2Vec2FeatureExtractor()
    return _save(folder, transformers.Wav2Vec2ForSequenceClassification, config, extractor, seed=seed)


def intent_classifier(folder, seed=0):
    """Like superb/wav2vec2-base-superb-ic."""
    return classifier(folder, ACTIONS + OBJECTS + LOCATIONS, seed)


def _letter_tokenizer():
    letters = [letter for letter in sorted(ByteLevel.alphabet()) if letter in string.ascii_lowercase + "Ġ"]
    tokenizer = transformers.WhisperTokenizer(
        vocab={token: index for index, token in enumerate(letters + _WHISPER_SPECIALS[:1])}, merges=[]
    )
    tokenizer.add_tokens(_WHISPER_SPECIALS[1:], special_tokens=True)
    return tokenizer


def whisper(folder, multilingual=True, positions=24, encoder_layers=0):
    tokenizer = _letter_tokenizer()
    end, start, en, zh, de, translate, transcribe, plain = tokenizer.convert_tokens_to_ids(_WHISPER_SPECIALS)
    tokens = {
        "bos_token_id": end,
        "eos_token_id": end,
        "pad_token_id": end,
        "decoder_start_token_id": start,
    }
    config = transformers.WhisperConfig(
        vocab_size=len(tokenizer),
        d_model=16,
        encoder_layers=encoder_layers,  # attention over 1,500 frames is slow at any width
        decoder_layers=2,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        decoder_ffn_dim=32,
        max_target_positions=positions,
        init_std=1.0,
        tie_word_embeddings=False,
        **tokens,
    )
    languages = {
        "lang_to_id": {"<|en|>": en, "<|zh|>": zh, "<|de|>": de},
        "task_to_id": {"translate": translate, "transcribe": transcribe},
    }
    generation = transformers.GenerationConfig(
        is_multilingual=multilingual,
        no_timestamps_token_id=plain,
        max_length=positions,
        begin_suppress_tokens=[end],
        suppress_tokens=list(range(start, plain + 1)),
        **tokens,
        **(languages if multilingual else {}),
    )
    parts = (transformers.WhisperFeatureExtractor(), tokenizer, generation)
    return _save(folder, transformers.WhisperForConditionalGeneration, config, *parts)


def moonshine(folder):
    tokenizer = _letter_tokenizer()
    config = transformers.MoonshineConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=32,
        encoder_num_hidden_layers=1,
        decoder_num_hidden_layers=1,
        encoder_num_attention_heads=2,
        decoder_num_attention_heads=2,
        partial_rotary_factor=0.5,
        max_position_embeddings=20,
        initializer_range=1.0,
        eos_token_id=tokenizer.eos_token_id,
    )
    extractor = transformers.Wav2Vec2FeatureExtractor()
    return _save(folder, transformers.MoonshineForConditionalGeneration, config, extractor, tokenizer)


def language_model(folder):
    tokenizer = _letter_tokenizer()
    end = tokenizer.eos_token_id
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=2, bos_token_id=end, eos_token_id=end
    )
    return _save(folder, transformers.GPT2LMHeadModel, config, tokenizer)


def mms(folder):
    """With adapters for English, in which it is saved, and German, which has other letters."""
    folder.mkdir(parents=True, exist_ok=True)
    letters = {"deu": "äöüßxyz", "eng": "abcde"}
    specials = ["<pad>", "<s>", "</s>", "<unk>", "|"]
    vocab = {code: {token: n for n, token in enumerate([*specials, *own])} for code, own in letters.items()}
    (folder / "vocab.json").write_text(json.dumps(vocab))
    for code, tokens in vocab.items():
        torch.manual_seed(0)
        config = transformers.Wav2Vec2Config(
            vocab_size=len(tokens), adapter_attn_dim=4, do_stable_layer_norm=True, **_WAV2VEC2
        )
        weights = transformers.Wav2Vec2ForCTC(config).state_dict()
        own = {name: each for name, each in weights.items() if "adapter" in name or "lm_head" in name}
        save_file(own, folder / f"adapter.{code}.safetensors")
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), target_lang="eng")
    extractor = transformers.Wav2Vec2FeatureExtractor()
    return _save(folder, transformers.Wav2Vec2ForCTC, config, extractor, tokenizer)


def _piece_tokenizer(kind):
    vocab = {token: n for n, token in enumerate(["<unk>", *"abcdef", "<pad>", "<blank>"])}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocab, "<unk>"))
    return kind(tokenizer_object=backend, unk_token="<unk>", pad_token="<pad>", eos_token=None)


_CONFORMER = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "subsampling_conv_channels": 4,
    "initializer_range": 1.0,
}


def parakeet(folder, kind):
    """`kind` is TDT or RNNT."""
    config = getattr(transformers, f"Parakeet{kind}Config")(
        vocab_size=9,
        pad_token_id=7,
        blank_token_id=8,
        decoder_hidden_size=8,
        max_symbols_per_step=2,
        encoder_config=_CONFORMER,
    )
    durations = list(range(9, 14)) if kind == "TDT" else None
    generation = transformers.GenerationConfig(
        decoder_start_token_id=8, pad_token_id=7, suppress_tokens=durations
    )
    parts = (
        transformers.ParakeetFeatureExtractor(),
        _piece_tokenizer(transformers.ParakeetTokenizer),
        generation,
    )
    return _save(folder, getattr(transformers, f"ParakeetFor{kind}"), config, *parts)


def parakeet_ctc(folder):
    """It writes word pieces, more of them than the estimator keeps for a frame."""
    letters = "abcdef"
    pieces = ["<unk>", "▁", *letters, *("▁" + a + b for a in letters for b in ["", *letters]), "<pad>"]
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in pieces], 0))
    backend.pre_tokenizer, backend.decoder = (
        tokenizers.pre_tokenizers.Metaspace(),
        tokenizers.decoders.Metaspace(),
    )
    tokenizer = transformers.ParakeetTokenizer(
        tokenizer_object=backend, unk_token="<unk>", pad_token="<pad>", eos_token=None
    )
    config = transformers.ParakeetCTCConfig(
        vocab_size=len(pieces), pad_token_id=len(pieces) - 1, encoder_config=_CONFORMER
    )
    return _save(
        folder, transformers.ParakeetForCTC, config, transformers.ParakeetFeatureExtractor(), tokenizer
    )


def lasr(folder):
    """A CTC model whose convolutions span more than 0.1 s."""
    config = transformers.LasrCTCConfig(vocab_size=9, pad_token_id=7, encoder_config=_CONFORMER)
    parts = transformers.LasrFeatureExtractor(), _piece_tokenizer(transformers.ParakeetTokenizer)
    return _save(folder, transformers.LasrForCTC, config, *parts)


def speech2text(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "pieces.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["abc def"]), model_writer=file, model_type="char", minloglevel=2
        )
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *"▁abcdef"]
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    tokenizer = transformers.Speech2TextTokenizer(str(folder / "vocab.json"), str(folder / "pieces.model"))
    config = transformers.Speech2TextConfig(
        vocab_size=len(tokens),
        d_model=16,
        encoder_layers=1,
        decoder_layers=1,
        encoder_ffn_dim=16,
        decoder_ffn_dim=16,
        conv_channels=16,
        init_std=1.0,
        tie_word_embeddings=False,
    )
    ids = {"decoder_start_token_id": 2, "eos_token_id": 2, "pad_token_id": 1}
    generation = transformers.GenerationConfig(num_beams=3, min_length=6, max_length=12, **ids)
    parts = transformers.Speech2TextFeatureExtractor(), tokenizer, generation
    return _save(folder, transformers.Speech2TextForConditionalGeneration, config, *parts)


def seamless(folder):
    tokenizer = _letter_tokenizer()
    end, _, english, chinese, german, *_ = tokenizer.convert_tokens_to_ids(_WHISPER_SPECIALS)
    config = transformers.SeamlessM4Tv2Config(
        vocab_size=len(tokenizer),
        hidden_size=16,
        speech_encoder_layers=1,
        speech_encoder_attention_heads=2,
        speech_encoder_intermediate_size=16,
        decoder_layers=1,
        decoder_attention_heads=2,
        decoder_ffn_dim=16,
        initializer_range=1.0,
        tie_word_embeddings=False,
    )
    generation = transformers.GenerationConfig(
        decoder_start_token_id=end,
        eos_token_id=end,
        max_new_tokens=8,
        text_decoder_lang_to_code_id={"eng": english, "cmn": chinese, "deu": german},
    )
    parts = transformers.SeamlessM4TFeatureExtractor(), tokenizer, generation
    return _save(folder, transformers.SeamlessM4Tv2ForSpeechToText, config, *parts)


def edit(folder, file, **changes):
    path = Path(folder, file)
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))

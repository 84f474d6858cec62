"""Random speech models of real architectures, small enough to build in a test."""

import io
import json
import string

import numpy as np
import soundfile
import torch
import transformers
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


def ctc(folder, seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", *string.ascii_uppercase[:6]]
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

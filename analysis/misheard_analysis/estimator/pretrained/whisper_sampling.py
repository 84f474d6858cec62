"""Decodes Whisper several times over, at a cost that follows the clip's length.

Whisper pads every clip to 30 s, and transformers decodes each sample against its own copy of the
encoder's output. Here a few frames stand for all of the padding, and a clip's samples share one copy.
`generate` can do neither, and saved estimators learnt from exactly these samples.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

FRAME_SAMPLES = 320
MARGIN_FRAMES = 16
PADDING_STRIDE = 32
MOST_TOKENS_PER_FRAME = 0.16  # eight a second: beyond that the decoder is looping


@dataclass(frozen=True)
class Encoded:
    """One clip's frames, the log of how many frames each stands for, and each layer's mean over speech."""

    frames: Tensor
    log_weight: Tensor
    layer_means: Tensor
    n_speech_frames: int


@dataclass(frozen=True)
class Decoding:
    tokens: list[int]
    log_probabilities: list[float]  # one more than the tokens, when the decoder chose to stop
    entropies: list[float]


def _heads(states: Tensor, attention: Any) -> Tensor:
    split: Tensor = states.unflatten(-1, (attention.num_heads, -1))
    return split.transpose(-3, -2)


def _attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.scaled_dot_product_attention(query, keys, values, bias).transpose(-3, -2).flatten(-2)


def _feed_forward(layer: Any, states: Tensor) -> Tensor:
    change: Tensor = layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(states))))
    return states + change


def encode(model: Any, extractor: Any, samples: NDArray[np.float32], stride: int = PADDING_STRIDE) -> Encoded:
    """Encode at most 30 s. A stride of 1 gives the published encoder, but for the very last frame."""
    encoder = model.model.encoder
    n_positions = encoder.embed_positions.num_embeddings
    n_speech = max(1, min(n_positions, math.ceil(len(samples) / FRAME_SAMPLES)))
    n_kept = min(n_positions, n_speech + MARGIN_FRAMES)
    n_computed = min(n_positions, n_kept + 2)
    mel = extractor(samples, sampling_rate=16000, max_length=n_computed * FRAME_SAMPLES, return_tensors="pt")
    states = mel.input_features.to(model.device, model.dtype)
    states = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(states)))).transpose(1, 2)

    starts = torch.tensor([*range(n_kept), *range(n_kept, n_positions, stride)], device=model.device)
    weight = torch.diff(starts, append=starts.new_tensor([n_positions]))
    positions = starts + weight // 2
    states = states[:, positions.clamp(max=n_kept)] + encoder.embed_positions(positions)
    log_weight = weight.log().to(model.dtype)[None, None, None]

    means = []
    for layer in encoder.layers:
        attention, normed = layer.self_attn, layer.self_attn_layer_norm(states)
        projections = (attention.q_proj, attention.k_proj, attention.v_proj)
        query, keys, values = (_heads(project(normed), attention) for project in projections)
        states = _feed_forward(layer, states + attention.out_proj(_attend(query, keys, values, log_weight)))
        means.append(states[0, :n_speech].float().mean(0))
    return Encoded(encoder.layer_norm(states), log_weight, torch.stack(means), n_speech)


class _Decoder:
    """The decoder's state for rows of partial transcripts. Each clip's rows lie together."""

    def __init__(self, model: Any, clips: list[Encoded], owners: Tensor) -> None:
        self.model, self.layers = model, model.model.decoder.layers
        self.clips, self.owners, self.position = clips, owners, 0
        self.past: dict[int, tuple[Tensor, Tensor]] = {}
        self.memory = [
            [
                [_heads(project(clip.frames), cross).contiguous() for project in (cross.k_proj, cross.v_proj)]
                for clip in clips
            ]
            for cross in (layer.encoder_attn for layer in self.layers)
        ]

    def keep(self, rows: Tensor) -> None:
        self.owners = self.owners[rows]
        self.past = {index: (keys[rows], values[rows]) for index, (keys, values) in self.past.items()}

    def step(self, tokens: Tensor) -> Tensor:
        """Feed each row one token, and return the rows' last states."""
        decoder = self.model.model.decoder
        states = decoder.embed_tokens(tokens) + decoder.embed_positions.weight[self.position]
        self.position += 1
        owners, counts = (part.tolist() for part in self.owners.unique_consecutive(return_counts=True))
        for index, layer in enumerate(self.layers):
            own, normed = layer.self_attn, layer.self_attn_layer_norm(states)[:, None]
            query, keys, values = (_heads(p(normed), own) for p in (own.q_proj, own.k_proj, own.v_proj))
            if index in self.past:
                keys = torch.cat([self.past[index][0], keys], 2)
                values = torch.cat([self.past[index][1], values], 2)
            self.past[index] = keys, values
            states = states + own.out_proj(_attend(query, keys, values)[:, 0])

            cross = layer.encoder_attn
            heard = []
            queries = cross.q_proj(layer.encoder_attn_layer_norm(states)).split(counts)
            for owner, query in zip(owners, queries, strict=True):
                keys, values = self.memory[index][owner]
                heard.append(
                    _attend(_heads(query[None], cross), keys, values, self.clips[owner].log_weight)[0]
                )
            states = _feed_forward(layer, states + cross.out_proj(torch.cat(heard)))
        last: Tensor = decoder.layer_norm(states)
        return last


def decode(
    model: Any, clips: list[Encoded], prompt: list[int], banned: list[int], n_draws: int, temperature: float
) -> list[list[Decoding]]:
    """For each clip, the greedy transcript and then `n_draws` sampled ones, whatever the batch."""
    device, end, width = model.device, model.generation_config.eos_token_id, n_draws + 1
    room = model.config.max_target_positions - len(prompt)
    limits = [min(room, 6 + int(clip.n_speech_frames * MOST_TOKENS_PER_FRAME)) for clip in clips]
    # Each step's draws are spread evenly over the distribution, and every clip gets the same ones.
    generator = torch.Generator().manual_seed(0)
    strata = torch.rand(room, n_draws, generator=generator).argsort(1) + torch.rand(
        room, 1, generator=generator
    )
    quantiles = functional.pad(strata / max(n_draws, 1), (1, 0)).to(device)

    decoder = _Decoder(model, clips, torch.arange(len(clips), device=device))
    for token in prompt:
        states = decoder.step(torch.full((len(clips),), token, device=device))
    results = [[Decoding([], [], []) for _ in range(width)] for _ in clips]
    # Transcripts that agree so far share a row.
    rows = [(clip, list(range(width))) for clip in range(len(clips))]
    for step in range(max(limits)):
        logits = model.proj_out(states).float()
        logits[:, banned] = -math.inf
        total = logits.logsumexp(1, keepdim=True)
        best, candidates = logits.topk(min(32, logits.shape[1] - len(banned)))
        best = best - total
        entropies = (-best.exp() * best).sum(1).tolist()
        cumulative = (best / temperature).softmax(1).cumsum(1)[:, :-1]
        choices = (cumulative[:, None] < quantiles[step, :, None]).sum(2)
        tokens, scores = candidates.gather(1, choices).tolist(), best.gather(1, choices).tolist()
        branches: dict[tuple[int, int], list[int]] = {}
        for row, (clip, members) in enumerate(rows):
            for member in members:
                result, token = results[clip][member], tokens[row][member]
                result.log_probabilities.append(scores[row][member])
                result.entropies.append(entropies[row])
                if token != end:
                    result.tokens.append(token)
                    if step + 1 < limits[clip]:
                        branches.setdefault((row, token), []).append(member)
        if not branches:
            break
        rows = [(rows[row][0], members) for (row, _), members in branches.items()]
        decoder.keep(torch.tensor([row for row, _ in branches], device=device))
        states = decoder.step(torch.tensor([token for _, token in branches], device=device))
    return results

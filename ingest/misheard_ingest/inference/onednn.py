"""Runs a network's matrix products on oneDNN. torch's default on x86, MKL, is half as fast on AMD."""

import os
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

_QUERIES_PER_BLOCK = 250  # so that their scores stay in the processor's cache


class _OneDnnLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # some networks read these themselves
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self._weight = layer.weight.to_mkldnn()
        self._bias = None if layer.bias is None else layer.bias.to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs.to_mkldnn(), self._weight, self._bias).to_dense()


def _attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> Any:
    """For Whisper, whose encoder has every frame attend to every other. Its decoder is left to torch."""
    if mask is not None or module.is_causal or query.shape[2] < _QUERIES_PER_BLOCK:
        return transformers.AttentionInterface()["sdpa"](module, query, key, value, mask, **options)
    heard = query.new_empty(query.transpose(1, 2).shape)
    for row in range(len(query)):
        for head, queries in enumerate(query[row] * options["scaling"]):
            keys, values = _operand(key[row, head]), _operand(value[row, head].T)
            blocks = map(_operand, queries.split(_QUERIES_PER_BLOCK))
            sums = [functional.linear(functional.linear(each, keys).softmax(1), values) for each in blocks]
            heard[row, :, head] = torch.cat([each.to_dense() for each in sums])
    return heard, None


def _operand(matrix: Tensor) -> Tensor:
    """torch sends bfloat16 to oneDNN by itself."""
    return matrix.to_mkldnn() if matrix.dtype == torch.float32 else matrix.contiguous()


transformers.AttentionInterface.register("onednn", _attention)
transformers.AttentionMaskInterface.register("onednn", transformers.AttentionMaskInterface()["sdpa"])


def use_onednn(network: Any) -> None:
    weight = next(network.parameters())
    on_x86 = weight.is_cpu and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if not (on_x86 and torch.backends.mkldnn.is_available()):
        return
    # Each length of clip leaves kernels in these two caches. At their default of 1,024, that takes gigabytes.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "64")
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Linear and layer.weight.dtype == torch.float32:
            network.set_submodule(name, _OneDnnLinear(layer))
    if network.config.model_type == "whisper":
        network.set_attn_implementation("onednn")

"""Runs a network's float32 matrix products on oneDNN. torch's default on x86, MKL, is half as fast on AMD."""

import os

import torch
from torch import Tensor, nn


class _OneDnnLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias  # some networks read these themselves
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self._weight = layer.weight.to_mkldnn()
        self._bias = None if layer.bias is None else layer.bias.to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to_mkldnn(), self._weight, self._bias).to_dense()


def use_onednn(network: nn.Module) -> None:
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

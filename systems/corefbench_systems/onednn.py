"""Quicker linear layers for a network that runs on a CPU."""

from typing import Any

import torch


class OneDNNLinear(torch.nn.Linear):
    """The same float32 product through oneDNN, because MKL takes a slow path on AMD processors."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(input.to_mkldnn(), self.weight, self.bias).to_dense()


def use_onednn(network: torch.nn.Module) -> None:
    backends: list[Any] = [torch.backends.mkl, torch.backends.mkldnn]
    if all(backend.is_available() for backend in backends):
        for module in network.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = OneDNNLinear

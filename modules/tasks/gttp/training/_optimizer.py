"""Muon for the weight matrices and AdamW for the rest.

Torch's own Muon works in bfloat16, a matrix at a time, which is slow on a CPU.
"""

from collections import defaultdict
from typing import Any

import torch

_MOMENTUM, _DECAY = 0.92, 0.05
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Optimizer:
    def __init__(self, network: Any) -> None:
        self._by_shape: dict[Any, list[Any]] = defaultdict(list)
        others: list[Any] = []
        for weight in network.parameters():
            is_matrix = weight.ndim == 2 and min(weight.shape) >= 32 and max(weight.shape) < 384
            (self._by_shape[weight.shape] if is_matrix else others).append(weight)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
        self._speeds = [torch.zeros_like(torch.stack(group)) for group in self._by_shape.values()]

    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate * 0.6
        self._adam.step()
        with torch.no_grad():
            for (shape, group), speed in zip(self._by_shape.items(), self._speeds, strict=True):
                slopes = torch.stack([0 * w if w.grad is None else w.grad for w in group])
                speed.mul_(_MOMENTUM).add_(slopes)
                moves = _orthogonal(slopes.add_(speed, alpha=_MOMENTUM))
                for weight, move in zip(group, moves, strict=True):
                    weight.mul_(1 - rate * _DECAY).sub_(move, alpha=0.2 * rate * max(shape) ** 0.5)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "speeds": self._speeds}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._speeds = state["speeds"]


def _orthogonal(matrices: Any) -> Any:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(4):
        square = matrices @ matrices.mT
        factor = torch.baddbmm(square, square, square, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=linear)
    return matrices

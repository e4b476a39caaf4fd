"""Muon for the weight matrices and AdamW for the rest.

Torch's own Muon works in bfloat16, a matrix at a time: 2 to 12 times slower on a CPU.
"""

from collections import defaultdict
from typing import Any

import torch

_MOMENTUM, _DECAY = 0.92, 0.05
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


def optimizers_for(network: Any, rate: float) -> tuple[Any, Any]:
    by_shape: dict[Any, list[Any]] = defaultdict(list)
    others: list[Any] = []
    for weight in network.parameters():
        is_matrix = weight.ndim == 2 and min(weight.shape) >= 32 and max(weight.shape) < 384
        (by_shape[weight.shape] if is_matrix else others).append(weight)
    adam = torch.optim.AdamW(others, rate * 0.6, (0.9, 0.98), weight_decay=_DECAY, fused=True)
    return _Muon([{"params": group} for group in by_shape.values()], {"lr": rate}), adam


class _Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def step(self) -> None:
        for group in self.param_groups:
            weights, rate = group["params"], group["lr"]
            slopes = torch.stack([0 * w.data if w.grad is None else w.grad for w in weights])
            speed = self.state[weights[0]].setdefault("speed", torch.zeros_like(slopes))
            speed.mul_(_MOMENTUM).add_(slopes)
            moves = _orthogonal(slopes.add_(speed, alpha=_MOMENTUM))
            size = 0.2 * rate * max(weights[0].shape) ** 0.5
            for weight, move in zip(weights, moves, strict=True):
                weight.data.mul_(1 - rate * _DECAY).sub_(move, alpha=size)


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

"""The sentence encoder with low-rank adapters and the heads, in torch."""

from typing import Any

import torch
from torch import nn
from transformers import AutoModel

RANK = 48


class _Adapted(nn.Module):  # type: ignore[misc]
    def __init__(self, base: Any) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(base.in_features, RANK) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, base.out_features))

    def forward(self, inputs: Any) -> Any:
        return self.base(inputs) + inputs @ self.down @ self.up


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, folder: str, head_sizes: dict[str, int]) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            folder, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        ).requires_grad_(False)
        for name, layer in list(self.encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                self.encoder.set_submodule(name, _Adapted(layer))
        width = self.encoder.config.hidden_size
        self.heads = nn.ModuleDict({name: nn.Linear(width, n) for name, n in head_sizes.items()})

    def forward(self, ids: Any, mask: Any) -> dict[str, Any]:
        tokens = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return {
            name: head(tokens if name == "tag" else pooled) for name, head in self.heads.items()
        }

    def start_from(
        self, weights: dict[str, Any], known: list[str], acts: list[str], share: float = 1.0
    ) -> None:
        """Go `share` of the way to weights whose acts were `known`. Other acts keep their rows."""
        kept = [act for act in known if act in acts]
        old, new = ([labels.index(act) for act in kept] for labels in (known, acts))
        for name, weight in self.named_parameters():
            if name.startswith("heads.act."):
                weight.data[new] = weight.data[new].lerp(weights[name][old].to(weight), share)
            elif weight.requires_grad:
                weight.data.lerp_(weights[name.removeprefix("encoder.")].to(weight), share)

    def own_weights(self) -> dict[str, Any]:
        return {
            name.removeprefix("encoder."): weight.detach().half().cpu().contiguous()
            for name, weight in self.named_parameters()
            if weight.requires_grad
        }

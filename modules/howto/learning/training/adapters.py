"""Low-rank changes (LoRA) to the pretrained model's linear layers."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import T5ForConditionalGeneration
from transformers.utils import logging

from modules.howto.learning._model import pretrained

RANK = 8
Factors = dict[str, Any]


def base_model() -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return T5ForConditionalGeneration.from_pretrained(pretrained()).requires_grad_(False).eval()


def attach(model: Any, start: Path | None) -> Factors:
    """Returns the factors to train: those in `start`, or ones that change nothing yet."""
    saved = load_file(start) if start else {}
    factors = {}
    for name, layer in _layers(model).items():
        fresh = {
            "down": torch.randn(RANK, layer.in_features) / layer.in_features**0.5,
            "up": torch.zeros(layer.out_features, RANK),
        }
        for part, tensor in fresh.items():
            key = f"{name}.{part}"
            factors[key] = (saved[key].float() if start else tensor).requires_grad_()
        down, up = factors[f"{name}.down"], factors[f"{name}.up"]
        layer.register_forward_hook(
            lambda _, inputs, output, down=down, up=up: output + inputs[0] @ down.T @ up.T
        )
    return factors


def merge(model: Any, adapter: Path) -> None:
    saved = load_file(adapter)
    for name, layer in _layers(model).items():
        layer.weight += saved[f"{name}.up"].float() @ saved[f"{name}.down"].float()


def _layers(model: Any) -> dict[str, Any]:
    return {
        name: layer
        for name, layer in model.named_modules()
        if isinstance(layer, torch.nn.Linear) and name != "lm_head"
    }

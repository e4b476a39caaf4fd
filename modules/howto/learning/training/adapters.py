"""Low-rank changes (LoRA) to the pretrained model's linear layers."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import T5ForConditionalGeneration
from transformers.utils import logging

from modules.howto.learning._model import pretrained

RANK = 8


def base_model() -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return T5ForConditionalGeneration.from_pretrained(pretrained()).requires_grad_(False).eval()


def attach(model: Any, start: Path | None) -> dict[str, Any]:
    """Returns the factors to train: those in `start`, or ones that change nothing yet."""
    factors = {key: tensor.float() for key, tensor in load_file(start).items()} if start else {}
    for name, layer in _layers(model).items():
        noise = torch.randn(RANK, layer.in_features) / layer.in_features**0.5
        zeros = torch.zeros(layer.out_features, RANK)
        down = factors.setdefault(f"{name}.down", noise).requires_grad_()
        up = factors.setdefault(f"{name}.up", zeros).requires_grad_()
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

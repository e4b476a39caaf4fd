"""A model's image and text towers in torch. Run as a program, it exports them to ONNX."""

import json
import math
import shutil
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD


@dataclass(frozen=True)
class Towers:
    image: Any
    text: Any
    tokenizer: str
    """As JSON, for the `tokenizers` package."""
    facts: dict[str, Any]


class _Tower(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model


def _resize_positions_quickly(embeddings: Any) -> None:
    """The model's own bicubic resizing as two small products, which ONNX Runtime does faster."""
    table, patch = embeddings.position_embedding.weight, embeddings.patch_size
    side = math.isqrt(len(table))
    extra = len(table) - side**2  # The class token's, where there is one.

    def weights(pixels: Any) -> Any:
        identity = torch.eye(side, device=table.device)[None, None]
        return torch.nn.functional.interpolate(identity, (pixels // patch, side), mode="bicubic")[
            0, 0
        ]

    def resized(_: Any, height: Any, width: Any) -> Any:
        rows = (weights(height) @ table[extra:].view(side, -1)).view(-1, side, table.shape[1])
        return torch.cat([table[:extra], (weights(width) @ rows).flatten(0, 1)])[None]

    embeddings.interpolate_pos_encoding = resized


class _OwlImage(_Tower):
    def forward(self, pixels: Any) -> tuple[Any, ...]:
        grid = self.model.image_embedder(pixels, interpolate_pos_encoding=True)[0]
        features, head = grid.flatten(1, 2), self.model.class_head
        boxes = self.model.box_predictor(features, grid, interpolate_pos_encoding=True)
        scales = head.elu(head.logit_scale(features)) + 1
        return head.dense0(features), head.logit_shift(features), scales, boxes


class _OwlText(_Tower):
    def forward(self, ids: Any) -> tuple[Any, ...]:
        # Attention is causal and the pooled token comes before the padding, so no mask is needed.
        return (self.model.text_projection(self.model.text_model(ids)[1]),)


class _SiglipImage(_Tower):
    def forward(self, pixels: Any) -> tuple[Any, ...]:
        vision = self.model.vision_model
        patches = vision.embeddings(pixels, interpolate_pos_encoding=True)
        states = vision.post_layernorm(vision.encoder(patches)[0])[0]
        # The model's own pooling would be exported for one number of patches only.
        head, attention = vision.head, vision.head.attention
        weights, biases = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
        query, keys, values = (
            (rows @ weight.T + bias)
            .view(-1, attention.num_heads, attention.head_dim)
            .transpose(0, 1)
            for rows, weight, bias in zip(
                (head.probe[0], states, states), weights, biases, strict=True
            )
        )
        shares = (query @ keys.transpose(1, 2) / attention.head_dim**0.5).softmax(-1)
        pooled = attention.out_proj((shares @ values).reshape(1, -1))
        return (pooled + head.mlp(head.layernorm(pooled)),)


class _SiglipText(_Tower):
    def forward(self, ids: Any) -> tuple[Any, ...]:
        return (self.model.text_model(ids)[1],)


def load_towers(folder: Path) -> Towers:
    transformers.utils.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder)
    facts = {
        "patch": config.vision_config.patch_size,
        "side": config.vision_config.image_size,
        "tokens": config.text_config.max_position_embeddings,
    }
    if config.model_type == "siglip":
        model = transformers.SiglipModel.from_pretrained(folder, attn_implementation="eager")
        facts |= {"mean": [0.5] * 3, "std": [0.5] * 3}
        facts |= {"scale": model.logit_scale.exp().item(), "bias": model.logit_bias.item()}
        _resize_positions_quickly(model.vision_model.embeddings)
        tokenizer = (folder / "tokenizer.json").read_text(encoding="utf-8")
        return Towers(_SiglipImage(model).eval(), _SiglipText(model).eval(), tokenizer, facts)
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(
        folder, attn_implementation="eager"
    )
    facts |= {"mean": OPENAI_CLIP_MEAN, "std": OPENAI_CLIP_STD}
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer.to_str()
    text = _OwlText(getattr(model, config.model_type))
    _resize_positions_quickly(text.model.vision_model.embeddings)
    return Towers(_OwlImage(model).eval(), text.eval(), tokenizer, facts)


def export(folder: Path, target: Path) -> None:
    towers = load_towers(folder)
    patch, tokens = towers.facts["patch"], towers.facts["tokens"]
    examples = {
        "image": (torch.zeros(1, 3, 2 * patch, 3 * patch), {2: "height", 3: "width"}),
        "text": (torch.ones(2, tokens, dtype=torch.int64), {0: "texts", 1: "tokens"}),
    }
    warnings.simplefilter("ignore")
    for name, (example, axes) in examples.items():
        file, weights = target / f"{name}.onnx", f"{name}.weights"
        with torch.no_grad():
            torch.onnx.export(
                getattr(towers, name),
                (example,),
                file,
                dynamo=False,
                opset_version=20,
                input_names=["input"],
                dynamic_axes={"input": axes},
            )
        # ONNX Runtime maps weights that have a file of their own, so the tower opens at once.
        onnx.save_model(onnx.load(file), file, save_as_external_data=True, location=weights)
        if (target / weights).exists():
            shutil.copymode(file, target / weights)
    (target / "tokenizer.json").write_text(towers.tokenizer, encoding="utf-8")
    (target / "facts.json").write_text(json.dumps(towers.facts))


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:]))

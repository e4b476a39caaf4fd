"""The parser's network in torch, and its export to ONNX."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from modules.dialogue.understanding.parser.network import FILES
from modules.dialogue.understanding.parser.tokens import CUES
from modules.dialogue.understanding.parser.transitions import SLOTS
from modules.services.hub import fetch_model

_WIDTH, _HEADS, _DROPOUT = 256, 4, 0.1


class Encoder(nn.Module):  # type: ignore[misc]
    """A pretrained BERT without its table of words. It gives one vector for each word."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel

        super().__init__()
        # On short sentences in bfloat16, the fused attention is slower than all the rest.
        options = {"attention_probs_dropout_prob": 0.0, "attn_implementation": "eager"}
        bert = AutoModel.from_pretrained(fetch_model(name, ["config.json", *FILES]), **options)
        size = bert.config.hidden_size
        self.positions, self.norm = bert.embeddings.position_embeddings, bert.embeddings.LayerNorm
        self.register_buffer("segment", bert.embeddings.token_type_embeddings.weight[0].detach())
        self.layers = bert.encoder.layer
        self.cues = nn.Linear(len(CUES), size, bias=False)
        nn.init.zeros_(self.cues.weight)
        self.words, self.content = nn.Linear(size, _WIDTH), nn.Linear(size, 1)
        self.start = nn.Linear(size + len(CUES), 2 * _WIDTH)

    def forward(
        self, embeddings: Tensor, pooling: Tensor, cues: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The memory that the decoder reads, its first state, and each word's content logit."""
        places = self.positions.weight[: embeddings.shape[1]]
        pieces = self.norm(embeddings + places + self.segment + self.cues(cues)[:, None])
        for layer in self.layers:
            pieces = layer(pieces, None if mask is None else ~mask[:, None, None, :] * -1e4)
        words = pooling @ pieces
        start = torch.tanh(self.start(torch.cat([pieces[:, 0], cues], 1)))
        hidden = start.reshape(-1, 2, _WIDTH).transpose(0, 1)
        return (
            functional.layer_norm(self.words(words), (_WIDTH,)),
            hidden,
            self.content(words)[..., 0],
        )


class _Attention(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.keys = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, states: Tensor, memory: Tensor, mask: Tensor | None) -> Tensor:
        def heads(vectors: Tensor) -> Tensor:
            return vectors.reshape(vectors.shape[0], -1, _HEADS, _WIDTH // _HEADS).transpose(1, 2)

        scores = heads(self.query(states)) @ heads(self.keys(memory)).transpose(2, 3) / 8
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None, :], -1e4)
        read = scores.softmax(-1) @ heads(memory)
        return self.out(read.transpose(1, 2).flatten(2))


class Decoder(nn.Module):  # type: ignore[misc]
    """Two GRUs that each attend to the words. They are told which argument of what comes next."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.actions = actions
        self.before, self.parent = nn.Embedding(actions, _WIDTH), nn.Embedding(actions, _WIDTH)
        self.slot, self.pointed = nn.Embedding(SLOTS, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        for table in (self.before, self.parent, self.slot):
            nn.init.normal_(table.weight, std=0.5)
        self.first = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        self.second = nn.GRU(2 * _WIDTH, _WIDTH, batch_first=True)
        self.attend, self.attend_again = _Attention(), _Attention()
        self.mix = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(4 * _WIDTH, 2 * _WIDTH),
            nn.GELU(),
            nn.LayerNorm(2 * _WIDTH),
        )
        self.operators, self.pointer = nn.Linear(2 * _WIDTH, actions), nn.Linear(2 * _WIDTH, _WIDTH)

    def forward(
        self, memory: Tensor, hidden: Tensor, steps: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each step has the action before it, the open operator and the slot. Gives the logits of
        the operators and then the words, and the next state."""
        action, word = steps[..., 0], (steps[..., 0] - self.actions).clamp(min=0)
        pointed = self.pointed(memory.gather(1, word[..., None].expand(-1, -1, _WIDTH)))
        operator = self.before(action.clamp(max=self.actions - 1))
        inputs = torch.where((action >= self.actions)[..., None], pointed, operator)
        inputs = inputs + self.parent(steps[..., 1]) + self.slot(steps[..., 2])
        lower, lower_state = self.first(inputs, hidden[:1].contiguous())
        lower = lower + inputs
        read = self.attend(lower, memory, mask)
        upper, upper_state = self.second(torch.cat([lower, read], 2), hidden[1:].contiguous())
        again = self.attend_again(upper + read, memory, mask)
        mixed = self.mix(torch.cat([lower, read, upper, again], 2))
        words = self.pointer(mixed) @ memory.transpose(1, 2) / 16
        return torch.cat([self.operators(mixed), words], 2), torch.cat([lower_state, upper_state])


def export(encoder: Encoder, decoder: Decoder, folder: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    def write(
        module: nn.Module, inputs: dict[str, Tensor], axes: dict[str, Any], name: str
    ) -> None:
        with TemporaryDirectory() as scratch:
            torch.onnx.export(
                module.eval(),
                tuple(inputs.values()),
                whole := Path(scratch) / name,
                input_names=list(inputs),
                dynamic_axes={key: dict(enumerate(names)) for key, names in axes.items()},
                dynamo=False,
            )
            # Seven bits, since processors without VNNI overflow with eight.
            options = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
            quantize_dynamic(whole, folder / name, op_types_to_quantize=["MatMul"], **options)

    size = encoder.cues.out_features
    inputs = {
        "embeddings": torch.zeros(1, 7, size),
        "pooling": torch.zeros(1, 5, 7),
        "cues": torch.zeros(1, len(CUES)),
    }
    axes = {"embeddings": ("one", "pieces"), "pooling": ("one", "words", "pieces")}
    write(encoder, inputs, axes, "encoder.onnx")
    inputs = {
        "memory": torch.zeros(3, 5, _WIDTH),
        "hidden": torch.zeros(2, 3, _WIDTH),
        "steps": torch.zeros(3, 1, 3, dtype=torch.long),
    }
    axes = {"memory": ("beam", "words"), "hidden": ("layers", "beam"), "steps": ("beam",)}
    write(decoder, inputs, axes, "decoder.onnx")

"""python -m modules.dialogue.understanding.training"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from modules.dialogue.understanding._labels import QUALIFIERS, TAGS
from modules.dialogue.understanding._model import WEIGHTS
from modules.dialogue.understanding.training._examples import Examples, Tagged
from modules.dialogue.understanding.training._network import Network
from modules.dialogue.understanding.training._wording import Template, read_templates
from modules.services.hub import cache_dir, fetch_model

BASE = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH, _LEARNING_RATE, _IGNORED = 32, 1.2e-3, -100
_FEWEST_FOR_AN_ACT = 60
_GENTLER = 0.3
"""Trained adapters learn at this share of the rate, so that they forget little."""
_UNTAGGED_ACTS = frozenset(
    {"command", "directions", "howto", "note", "chat", "out_of_scope", "site_fact"}
)


class Trainer:
    def __init__(
        self, epochs: int, seed: int, starts: Sequence[Path], stressed: Sequence[str], rest: float
    ) -> None:
        """An epoch has all of the `stressed` files and acts, and the share `rest` of the others."""
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)  # Tiny gradients would slow a CPU down severalfold.
        folder = fetch_model(BASE, ("*.json", "*.txt", "model.safetensors"))
        self._seed = seed
        templates = _balanced(read_templates())
        self._epochs = _mixes(templates, epochs, set(stressed), rest, random.Random(seed))
        acts = sorted({template.act for template in templates})
        self._classes = {"act": acts, **QUALIFIERS, "tag": TAGS}
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        sizes = {name: len(labels) for name, labels in self._classes.items()}
        self._network = Network(str(folder), sizes).to(self._device).train()
        for count, start in enumerate(starts, 1):
            with safe_open(start, "pt") as file:
                known = json.loads(file.metadata()["acts"])
            self._network.start_from(load_file(start), known, acts, share=1 / count)
        adapters = [weight for weight in self._network.encoder.parameters() if weight.requires_grad]
        groups = [
            {"params": adapters, "lr": _LEARNING_RATE * (_GENTLER if starts else 1)},
            {"params": self._network.heads.parameters()},
        ]
        self._optimizer = torch.optim.AdamW(groups, _LEARNING_RATE, weight_decay=0.02, fused=True)
        steps = sum(-(-len(mix) // _BATCH) for mix in self._epochs)
        warm_up = min(100, steps / 15)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimizer, lambda step: min((step + 1) / warm_up, 1 - step / steps)
        )

    def run_epoch(self, epoch: int) -> float:
        losses = []
        for batch in self._batches(self._epochs[epoch], self._seed * 1000 + epoch):
            loss = self._loss(batch)
            self._optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            self._optimizer.step()
            self._schedule.step()
            losses.append(loss.item())
        return float(sum(losses) / len(losses))

    def parts(self) -> dict[str, Any]:
        return {"network": self._network, "optimizer": self._optimizer, "schedule": self._schedule}

    def save(self, file: Path) -> None:
        save_file(self._network.own_weights(), file, {"acts": json.dumps(self._classes["act"])})

    def _batches(self, mix: list[Template], seed: int) -> Iterator[list[tuple[Template, Tagged]]]:
        by_id = sorted(self._tokenizer.get_vocab().items(), key=lambda item: item[1])
        vocabulary = [w for w, _ in by_id[3000:] if w.isascii() and w.isalpha() and len(w) > 2]
        examples, order = Examples(vocabulary, seed), random.Random(seed)
        filled = [(template, examples.spoken(template)) for template in mix]
        # Sentences of like length share a batch, so that little time goes on padding.
        filled.sort(key=lambda example: len(example[1]) + 2 * order.random())
        batches = [filled[start : start + _BATCH] for start in range(0, len(filled), _BATCH)]
        order.shuffle(batches)
        yield from batches

    def _loss(self, batch: list[tuple[Template, Tagged]]) -> Any:
        sentences = [[word for word, _ in tagged] for _, tagged in batch]
        encodings = self._tokenizer.encode_batch(sentences, is_pretokenized=True)
        targets: dict[str, list[int]] = {name: [] for name in self._classes}
        for (template, tagged), encoding in zip(batch, encodings, strict=True):
            labels = {"act": template.act, **template.qualifiers}
            if labels.get("measure") == "turns":
                labels.setdefault("side", "")
            for name in ("act", *QUALIFIERS):
                known = self._classes[name]
                targets[name].append(known.index(labels[name]) if name in labels else _IGNORED)
            for word in encoding.word_ids:
                tag = None if word is None else tagged[word][1]
                is_unknown = tag is None or (not tag and template.act in _UNTAGGED_ACTS)
                targets["tag"].append(_IGNORED if is_unknown else TAGS.index(tag))
        ids = torch.tensor([e.ids for e in encodings], device=self._device)
        mask = torch.tensor([e.attention_mask for e in encodings], device=self._device)
        total = 0
        for name, logits in self._network(ids, mask).items():
            summed = torch.nn.functional.cross_entropy(
                logits.flatten(0, -2),
                torch.tensor(targets[name], device=self._device),
                reduction="sum",
                label_smoothing=0.03,
            )
            total += summed / (len(targets[name]) / 6 if name == "tag" else len(batch))
        return total


def _balanced(templates: list[Template]) -> list[Template]:
    counts = Counter(template.act for template in templates)
    return [t for t in templates for _ in range(max(1, round(_FEWEST_FOR_AN_ACT / counts[t.act])))]


def _mixes(
    templates: list[Template], epochs: int, stressed: set[str], rest: float, order: random.Random
) -> list[list[Template]]:
    """The sentences of each epoch. Those that are not stressed take turns."""
    always = [t for t in templates if stressed & {t.file, t.act}]
    others = [t for t in templates if not stressed & {t.file, t.act}]
    order.shuffle(others)
    turns, count = cycle(others), round(rest * len(others))
    return [[*always, *islice(turns, count)] for _ in range(epochs)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the understanding model.")
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--resume", action="store_true", help="carry on an interrupted run")
    parser.add_argument(
        "--start-from", type=Path, nargs="*", help="weights to average; by default the shipped ones"
    )
    parser.add_argument(
        "--stress", nargs="+", default=(), help="wording files and acts to have in every epoch"
    )
    parser.add_argument("--rest", type=float, default=1.0, help="an epoch's share of the others")
    options = parser.parse_args()
    starts = [] if options.start_from is None else options.start_from or [WEIGHTS]
    trainer = Trainer(options.epochs, options.seed, starts, options.stress, options.rest)
    done = 0
    checkpoint = cache_dir() / "understanding-checkpoint.pt"
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if options.resume and checkpoint.exists():
        state = torch.load(checkpoint)
        done = state["epochs"]
        for name, part in trainer.parts().items():
            part.load_state_dict(state[name])
    for epoch in range(done, options.epochs):
        print(f"epoch {epoch + 1} of {options.epochs}: loss {trainer.run_epoch(epoch):.3f}")
        state = {name: part.state_dict() for name, part in trainer.parts().items()}
        torch.save(state | {"epochs": epoch + 1}, checkpoint)
        trainer.save(options.out)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()

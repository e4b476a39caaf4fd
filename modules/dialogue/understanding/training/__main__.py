"""Trains the parser from the pretrained encoder. Run again, it goes on from its checkpoint."""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

import torch

from modules.dialogue.understanding.parser.network import WEIGHTS, Network
from modules.dialogue.understanding.parser.tokens import tokens
from modules.dialogue.understanding.parser.transitions import Actions
from modules.dialogue.understanding.training.calibration import calibrate, order_words
from modules.dialogue.understanding.training.grammar import read_grammar
from modules.dialogue.understanding.training.model import export
from modules.dialogue.understanding.training.sampling import Sampler
from modules.dialogue.understanding.training.trainer import Trainer
from modules.protocols.operators import OPERATORS


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--sentences", type=int, default=608_000)
    parser.add_argument("--validation", type=int, default=4000, help="held-out sentences")
    parser.add_argument("--checkpoint", type=Path, default=Path("build/parser.pt"))
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("modules").setLevel(logging.INFO)
    for folder in (options.out, options.checkpoint.parent):
        folder.mkdir(parents=True, exist_ok=True)

    grammar = read_grammar()
    trainer = Trainer(options.encoder, Actions(list(OPERATORS)), grammar, options.seed)
    # Without the instructions for it, bfloat16 is slower than float32.
    is_bfloat16 = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()
    trainer.fit(options.sentences, options.checkpoint, is_bfloat16=is_bfloat16)
    export(trainer.encoder, trainer.decoder, options.out)

    taught = (rule.text for rules in grammar.values() for rule in rules if not rule.is_held_out)
    words = {word.text.replace("'", "") for text in taught for word in tokens(text)}
    facts: dict[str, Any] = {
        "encoder": options.encoder,
        "sentences": options.sentences,
        "operators": list(OPERATORS),
        "words": sorted(words | set("?,.;!")),
        "order_words": order_words(grammar),
    }
    file = options.out / "parser.json"
    file.write_text(json.dumps(facts), encoding="utf-8")
    held_out = Sampler(grammar, options.seed, held_out=True)
    measured = calibrate(Network(options.out), held_out, options.validation)
    file.write_text(json.dumps(measured | facts) + "\n", encoding="utf-8")
    print(json.dumps(measured, indent=1))


if __name__ == "__main__":
    main()

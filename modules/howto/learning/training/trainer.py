"""Fine-tunes an adapter for a given time."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from modules.howto.learning._model import LONGEST_INPUT, LONGEST_OUTPUT, pretrained, prompt
from modules.howto.learning.training import adapters
from modules.howto.learning.training.examples import Example
from modules.services.training import descend, save_weights

_BATCH, _BATCHES_SORTED = 16, 6
_WARM_UP_STEPS = 8
_CHECKPOINT_SECONDS = 30
_IGNORED = -100


def train(
    examples: Iterator[Example],
    start: Path | None,
    output: Path,
    seconds: float,
    report: Callable[[str], None],
    rate: float = 2e-3,
) -> int:
    """Returns how many examples it saw. `seconds` are of this thread's processor time."""
    torch.manual_seed(0)
    model, tokenizer = adapters.base_model(), Tokenizer.from_file(f"{pretrained()}/tokenizer.json")
    factors = adapters.attach(model, start)
    optimizer = torch.optim.AdamW(factors.values(), rate, foreach=True)
    began, saved_at, seen = time.thread_time(), 0.0, 0
    spent, losses = 0.0, []
    for step, batch in enumerate(_batches(examples), 1):
        inputs = _padded(tokenizer, [prompt(e.job, e.text) for e in batch], LONGEST_INPUT, 0)
        labels = _padded(tokenizer, [e.label for e in batch], LONGEST_OUTPUT, _IGNORED)
        loss = model(inputs, attention_mask=inputs != 0, labels=labels, use_cache=False).loss
        losses.append(descend(loss, min(step / _WARM_UP_STEPS, 1 - spent / seconds), optimizer))
        seen, spent = seen + len(batch), time.thread_time() - began
        if spent >= min(seconds, saved_at + _CHECKPOINT_SECONDS):
            save_weights({name: factor.half() for name, factor in factors.items()}, output)
            report(f"{spent:.0f} s, {seen} examples, loss {sum(losses) / len(losses):.3f}")
            saved_at, losses = spent, []
        if spent >= seconds:
            break
    return seen


def _batches(examples: Iterator[Example]) -> Iterator[list[Example]]:
    """Texts of like length share a batch, so that little time goes on padding."""
    rng = random.Random(0)
    while pool := sorted(islice(examples, _BATCH * _BATCHES_SORTED), key=lambda e: len(e.text)):
        batches = [pool[start : start + _BATCH] for start in range(0, len(pool), _BATCH)]
        rng.shuffle(batches)
        yield from batches


def _padded(tokenizer: Any, texts: list[str], longest: int, padding: int) -> Any:
    tokenizer.enable_truncation(longest)
    rows = [torch.tensor(tokenizer.encode(text).ids) for text in texts]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)

"""The training loop that our networks share. Importing this loads torch."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import torch
from safetensors.torch import save

from graph_store import TourgraphError

Batch = TypeVar("Batch")
Score = TypeVar("Score")


def prepare(seed: int) -> str:
    """Seeds torch, and returns the device to train on."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Tiny gradients would slow a CPU down severalfold.
    return "cuda" if torch.cuda.is_available() else "cpu"


def read_checkpoint(file: Path) -> dict[str, Any]:
    return dict(torch.load(file, "cpu")) if file.exists() else {}


def fit(
    parts: Mapping[str, Any],
    epochs: int,
    batches_of: Callable[[int], Sequence[Batch]],
    learn: Callable[[Batch, float, float], Score],
    checkpoint: Path,
    saved: dict[str, Any],
    every: float = float("inf"),
) -> Iterator[tuple[float, list[Score]]]:
    """Carries on from `saved`. `learn` also gets the epochs done before and after its batch.

    Writes `saved` and each part's `state_dict` after each epoch and `every` so many seconds, and
    then yields the epochs done and the scores since the last time.
    """
    for name in parts.keys() & saved:
        parts[name].load_state_dict(saved[name])
    first, done = saved.get("place", (0, 0))
    saved_at, scores = time.monotonic(), []
    for epoch in range(first, epochs):
        batches = batches_of(epoch)
        for batch in batches[done:]:
            before, after = (epoch + count / len(batches) for count in (done, done + 1))
            scores.append(learn(batch, before, after))
            done += 1
            if done == len(batches) or time.monotonic() - saved_at > every:
                place = (epoch + 1, 0) if done == len(batches) else (epoch, done)
                with write_whole(checkpoint) as stream:
                    states = {name: part.state_dict() for name, part in parts.items()}
                    torch.save(saved | states | {"place": place}, stream)
                yield after, scores
                saved_at, scores = time.monotonic(), []
        done = 0


def descend(loss: Any, share: float, *optimizers: Any) -> float:
    """One clipped step, at this share of each optimizer's learning rate. Returns the loss."""
    for optimizer in optimizers:
        optimizer.zero_grad()
        for group in optimizer.param_groups:
            group["lr"] = optimizer.defaults["lr"] * share
    loss.backward()
    weights = [w for each in optimizers for group in each.param_groups for w in group["params"]]
    torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
    for optimizer in optimizers:
        optimizer.step()
    return float(loss.item())


def save_weights(weights: Mapping[str, Any], file: Path, **metadata: str) -> None:
    with write_whole(file) as stream:
        stream.write(
            save({name: w.detach().cpu() for name, w in weights.items()}, metadata or None)
        )


@contextmanager
def write_whole(file: Path) -> Iterator[BinaryIO]:
    """An interruption leaves the file as it was."""
    partial = file.with_suffix(".partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            yield stream
        partial.replace(file)
    except OSError as error:
        raise TourgraphError(f"cannot write {file}: {error.strerror}") from error

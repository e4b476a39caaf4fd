"""Observations as padded tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from modules.tasks.gttp._observe import Observation
from modules.tasks.gttp._texts import Texts

_GAIN = 10.0
"""Unit vectors of 384 numbers are too faint for a freshly made layer."""


class Batch(NamedTuple):
    sentence: Any
    words: Any
    has_word: Any
    names: Any
    has_node: Any
    likeness: Any
    tags: Any
    edges: Any
    """Plan, moment, from, to, relation."""
    last_action: Any

    def to(self, device: str) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def padded(arrays: Sequence[Any], kind: Any = np.float32) -> Any:
    whole = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0)), kind)
    for row, array in zip(whole, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(whole)


def collate(plans: Sequence[tuple[Observation, NDArray[np.bool_]]], texts: Texts) -> Batch:
    """Each observation comes with a mask of the rows to keep."""
    words, names, edges = [], [], []
    for number, (seen, kept) in enumerate(plans):
        words.append(np.hstack([seen.instruction.in_context, texts.embed(seen.instruction.words)]))
        rows = np.flatnonzero(kept)
        said = [text for row in rows for text in (seen.names[row], seen.categories[row])]
        names.append(texts.embed(said).reshape(len(rows), -1))
        moment = np.repeat(np.arange(len(seen.edges)), [len(part) for part in seen.edges])
        source, target, relation = np.concatenate(seen.edges).T
        new = np.cumsum(kept) - 1
        columns = [np.full_like(moment, number), moment, new[source], new[target], relation]
        edges.append(np.stack(columns, 1)[kept[source] & kept[target]])
    return Batch(
        padded([seen.instruction.sentence for seen, _ in plans]) * _GAIN,
        padded(words) * _GAIN,
        padded([np.ones(len(part)) for part in words], bool),
        padded(names) * _GAIN / 2,
        padded([np.ones(len(part)) for part in names], bool),
        padded([seen.likeness[kept] for seen, kept in plans]),
        padded([np.stack(seen.tags)[:, kept] for seen, kept in plans]),
        torch.from_numpy(np.concatenate(edges)),
        padded([np.array(seen.last_action) for seen, _ in plans], np.int64),
    )

"""Writes a safetensors model as a quantized GGUF file."""

import logging
import math
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from modules.services.language_models._engine import Check
from modules.services.language_models._gguf_metadata import (
    add_architecture,
    add_tokenizer,
    read_json,
)
from modules.services.language_models._safetensors import Tensor, list_tensors

_log = logging.getLogger(__name__)
_Type = gguf.GGMLQuantizationType
# Smaller models lose too much at four bits, and are quick enough at eight.
_LARGE = 1_000_000_000


def convert_once(name: str, folder: Path, target: Path, check: Check) -> None:
    """Make `target` unless another process does. It appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    lock, partial = FileLock(target.with_suffix(".lock")), target.with_suffix(".partial")
    while not lock.is_locked:
        check()
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        if not target.is_file():
            _write(name, folder, partial, check)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
        lock.release()


def _write(name: str, folder: Path, file: Path, check: Check) -> None:
    config = read_json(folder, "config.json")
    tensors = [t for t in list_tensors(folder) if not t.name.endswith(".inv_freq")]
    total = sum(math.prod(tensor.shape) for tensor in tensors)
    large = total >= _LARGE
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with closing(gguf.GGUFWriter(file, config["model_type"])) as writer:
        writer.add_name(name)
        writer.add_file_type(gguf.LlamaFileType["MOSTLY_Q4_0" if large else "MOSTLY_Q8_0"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        add_architecture(writer, config)
        add_tokenizer(writer, folder, config["vocab_size"])
        for tensor in tensors:
            new_name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
            if new_name is None:
                raise ValueError(f"llama.cpp has no place for the tensor {tensor.name}")
            kind = _type_of(tensor, large)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
            writer.add_tensor_info(new_name, tensor.shape, np.dtype(np.float32), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, reported = 0, -1
        for tensor in tensors:
            if (tenths := 10 * done // total) > reported:
                _log.info("Converting %s for llama.cpp: %d%%", name, 10 * tenths)
                reported = tenths
            data = _quantized(tensor, _type_of(tensor, large), check)
            writer.write_tensor_data(_paired_rows(tensor, data, config))
            done += math.prod(tensor.shape)


def _type_of(tensor: Tensor, large: bool) -> Any:
    if len(tensor.shape) == 1:
        return _Type.F32
    if tensor.shape[-1] % 32:  # Both quantizations work on blocks of 32.
        return _Type.F16
    # The embeddings also score the next token, where rounding hurts most.
    return _Type.Q4_0 if large and ".layers." in tensor.name else _Type.Q8_0


def _quantized(tensor: Tensor, kind: Any, check: Check) -> NDArray[Any]:
    blocks = []
    for block in tensor.blocks():
        check()
        blocks.append(gguf.quantize(block, kind))
    return np.concatenate(blocks)


def _paired_rows(tensor: Tensor, data: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves."""
    heads = config["num_attention_heads"]
    if ".k_proj." in tensor.name:
        heads = config.get("num_key_value_heads") or heads
    elif ".q_proj." not in tensor.name:
        return data
    return data.reshape(heads, 2, tensor.shape[0] // heads // 2, -1).swapaxes(1, 2).ravel()

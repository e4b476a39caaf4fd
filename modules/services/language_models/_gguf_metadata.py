"""A transformers model's configuration and tokenizer, as GGUF metadata."""

import json
from pathlib import Path
from typing import Any

import gguf

from modules.protocols.errors import ServiceUnavailableError

# Granite is Llama with four scale factors.
_ARCHITECTURES = ("llama", "granite")
# llama.cpp knows the ways to split text into words by name.
_SPLITTERS = {("ByteLevel",): "gpt-2", ("Digits", "ByteLevel"): "smollm"}


def read_json(folder: Path, name: str) -> dict[str, Any]:
    """The file's contents, or nothing if there is no such file."""
    file = folder / name
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def check_convertible(name: str, folder: Path) -> None:
    """Refuse a model that would convert into one that talks nonsense."""
    config = read_json(folder, "config.json")
    if not config:
        reason = "it has no config.json"
    elif config.get("model_type") not in _ARCHITECTURES:
        reason = f"its architecture is {config.get('model_type')}, not llama or granite"
    elif _rope(config).get("rope_type", _rope(config).get("type", "default")) != "default":
        reason = "it scales its positions"
    elif "quantization_config" in config:
        reason = "it is already quantized"
    elif _splitter(read_json(folder, "tokenizer.json")) is None:
        reason = "its kind of tokenizer is not supported"
    else:
        return
    raise ServiceUnavailableError(
        f"Cannot convert {name} for llama.cpp: {reason}. "
        f"Name a .gguf file, or use transformers:{name}."
    )


def add_architecture(writer: Any, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(_rope(config).get("rope_theta", config.get("rope_theta", 10000.0)))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: Any, folder: Path, size: int) -> None:
    tokenizer = read_json(folder, "tokenizer.json")
    settings = read_json(folder, "tokenizer_config.json")
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_add_bos_token(False)  # As in transformers, that is left to the chat template.
    for key, add in ("bos_token", writer.add_bos_token_id), ("eos_token", writer.add_eos_token_id):
        if token := settings.get(key):
            add(tokens.index(token if isinstance(token, str) else token["content"]))
    file = folder / "chat_template.jinja"
    if template := file.read_text("utf-8") if file.is_file() else settings.get("chat_template"):
        writer.add_chat_template(template)


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    return config.get("rope_parameters") or config.get("rope_scaling") or {}


def _splitter(tokenizer: dict[str, Any]) -> str | None:
    if tokenizer.get("model", {}).get("type") != "BPE" or tokenizer.get("normalizer"):
        return None
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    return _SPLITTERS.get(tuple(step.get("type") for step in steps))

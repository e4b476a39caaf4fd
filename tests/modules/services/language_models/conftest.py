import json
import os

import numpy as np
import pytest

from modules.services.language_models import open_language_model

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


@pytest.fixture(autouse=True)
def no_real_server(monkeypatch):
    """A developer's own key, server or proxy must never be used by a test."""
    for name in list(os.environ):
        if name.startswith("OPENAI_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    monkeypatch.setenv("OPENAI_BASE_URL", "set by each test")
    monkeypatch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}".rstrip(","))


@pytest.fixture
def reply():
    async def reply(model, request):
        return "".join([piece async for piece in model.stream(request)])

    return reply


@pytest.fixture
async def opened():
    """`open_language_model`, for models that are closed after the test."""
    models = []

    def open_model(spec):
        models.append(open_language_model(spec))
        return models[-1]

    yield open_model
    for model in models:
        await model.close()


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """Makes a folder with a two-layer chat model of random weights, in transformers' format."""
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path / "cache"))
    # Threads that share so little work only wait for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def make(template=CHATML, **changes):
        from safetensors.numpy import save_file

        folder = tmp_path / "tiny"
        folder.mkdir(exist_ok=True)
        tokenizer = _tokenizer()
        size = len(tokenizer["model"]["vocab"])
        config = {
            "model_type": "llama",
            "vocab_size": size,
            "hidden_size": 128,
            "intermediate_size": 96,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "max_position_embeddings": 512,
            "rms_norm_eps": 1e-5,
            "rope_theta": 500.0,
            "tie_word_embeddings": True,
            "eos_token_id": size - 1,
        }
        settings = {"eos_token": "<|im_end|>", "chat_template": template}
        files = {"config": config | changes, "tokenizer": tokenizer, "tokenizer_config": settings}
        for name, content in files.items():
            (folder / f"{name}.json").write_text(json.dumps(content))
        save_file(_weights(size), folder / "model.safetensors")
        return folder

    return make


def _tokenizer():
    # Byte-level BPE spells the bytes that are not printable as the characters from U+0100 on.
    alphabet = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]
    markers = ["<|im_start|>", "<|im_end|>"]
    vocabulary = {text: index for index, text in enumerate([*alphabet, "th", *markers])}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return {
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [["t", "h"]]},
        "added_tokens": [
            {"id": vocabulary[text], "content": text, "special": True, **flags} for text in markers
        ],
        "pre_tokenizer": level,
        "decoder": level,
    }


def _weights(vocabulary_size):
    layer = {
        "input_layernorm": (128,),
        "post_attention_layernorm": (128,),
        "self_attn.q_proj": (128, 128),
        "self_attn.k_proj": (64, 128),
        "self_attn.v_proj": (64, 128),
        "self_attn.o_proj": (128, 128),
        "mlp.gate_proj": (96, 128),
        "mlp.up_proj": (96, 128),
        "mlp.down_proj": (128, 96),
    }
    shapes = {"embed_tokens": (vocabulary_size, 128), "norm": (128,)}
    shapes |= {f"layers.{n}.{name}": shape for n in (0, 1) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    return {
        f"model.{name}.weight": random.normal(len(shape) == 1, 0.12, shape).astype(np.float32)
        for name, shape in shapes.items()
    }

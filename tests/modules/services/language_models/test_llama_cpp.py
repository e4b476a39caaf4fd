"""The converter and llama.cpp itself, on a tiny model of random weights."""

import asyncio
import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest

from graph_store import TourgraphError
from modules.protocols.errors import PromptTooLongError, ReplyCutError, ServiceUnavailableError
from modules.protocols.language import ChatRequest, Message
from modules.services import hub
from modules.services.language_models._decoder import Decoder
from modules.services.language_models._llama_source import LlamaSource
from modules.services.language_models._markers import Defuser
from modules.services.language_models._safetensors import list_tensors

native = pytest.importorskip("llama_cpp")
gguf = pytest.importorskip("gguf")

GRANITE = {
    "model_type": "granite",
    "attention_multiplier": 0.1,
    "embedding_multiplier": 3.0,
    "residual_multiplier": 0.5,
    "logits_scaling": 2.0,
}


def ask(question="Where is the sofa?", max_tokens=8, **options):
    return ChatRequest((Message("user", question),), max_tokens, **options)


def converted():
    return list(hub.cache_dir().glob("gguf/*.gguf"))


def open_engine(folder, check=lambda: None):
    source = LlamaSource(str(folder))
    return source.open(source.fetch(), check)


async def test_a_model_is_converted_once(tiny_model, opened, reply):
    spec = f"llama-cpp:{tiny_model()}"
    assert opened(spec).needs_download
    first, second = await asyncio.gather(reply(opened(spec), ask()), reply(opened(spec), ask()))
    [file] = converted()
    written = file.stat().st_mtime_ns
    assert not opened(spec).needs_download
    for again in spec, f"llama-cpp:{file}", f"llama-cpp:{file.parent}":
        assert await reply(opened(again), ask()) == first == second != ""
    assert file.stat().st_mtime_ns == written


async def test_a_changed_folder_is_converted_again(tiny_model, opened):
    await opened(f"llama-cpp:{tiny_model()}").load()
    assert opened(f"llama-cpp:{tiny_model(rope_theta=10000.0)}").needs_download


def test_an_interrupted_conversion_leaves_no_model(tiny_model):
    checks = iter(range(5))
    with pytest.raises(StopIteration):
        open_engine(tiny_model(), lambda: next(checks))
    assert {file.suffix for file in hub.cache_dir().glob("gguf/*")} <= {".lock"}


async def test_weights_that_are_cut_short_are_refused(tiny_model, opened):
    weights = tiny_model() / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(ServiceUnavailableError, match="cut short"):
        await opened(f"llama-cpp:{weights.parent}").load()
    assert not converted()


def test_bfloat16_is_read_without_torch(tmp_path):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}}).encode()
    content = len(header).to_bytes(8, "little") + header + bytes.fromhex("c03f 00c0")
    (tmp_path / "model.safetensors").write_bytes(content)
    [tensor] = list_tensors(tmp_path)
    assert [block.tolist() for block in tensor.blocks()] == [[[1.5, -2.0]]]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"model_type": "gpt2"}, "architecture is gpt2.*use transformers:"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "scales its positions"),
        ({"quantization_config": {}}, "already quantized"),
        ({"template": None}, "no chat template"),
    ],
)
async def test_an_unsuitable_model_is_refused(tiny_model, opened, changes, reason):
    with pytest.raises(ServiceUnavailableError, match=reason):
        await opened(f"llama-cpp:{tiny_model(**changes)}").load()


async def test_a_damaged_file_is_named_and_nothing_is_printed(tmp_path, opened, capfd):
    (tmp_path / "bad.gguf").write_text("<html>")
    with pytest.raises(ServiceUnavailableError, match=r"bad\.gguf: it is damaged"):
        await opened(f"llama-cpp:{tmp_path / 'bad.gguf'}").load()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.gguf", "./models/a.gguf", "{}/models/small/a.gguf"])
async def test_a_missing_file_is_not_looked_for_on_the_hub(tmp_path, monkeypatch, opened, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(hub, "fetch_model")
    with pytest.raises(ServiceUnavailableError, match=r"a\.gguf does not exist"):
        await opened(f"llama-cpp:{name.format(tmp_path)}").load()


def test_a_file_on_the_hub_is_fetched_alone(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(hub, "fetch_model", lambda *what: asked.append(what) or tmp_path)
    assert LlamaSource("owner/model/q4/a.gguf").fetch() == tmp_path / "q4/a.gguf"
    assert asked == [("owner/model", ["q4/a.gguf"])]


@pytest.mark.parametrize(("trained", "context"), [(512, 512), (131072, 8192)])
async def test_a_prompt_longer_than_the_context_is_refused(tiny_model, opened, trained, context):
    model = opened(f"llama-cpp:{tiny_model(max_position_embeddings=trained)}")
    with pytest.raises(PromptTooLongError, match=f"holds {context}"):
        await model.prepare(ask("a " * (context // 2)))


async def test_the_context_can_be_filled_to_its_last_token(tiny_model, opened, reply):
    model = opened(f"llama-cpp:{tiny_model()}")
    frame = len("<user\n>\n<assistant\n")
    full = ask("a" * (512 - frame - 8), json_schema={"const": "012345"})
    assert await reply(model, full) == '"012345"'
    with pytest.raises(PromptTooLongError):
        await reply(model, ask("a" * (512 - frame - 7)))


async def test_even_a_random_model_keeps_to_the_schema(tiny_model, opened, reply):
    schema = {
        "type": "object",
        "properties": {"room": {"enum": ["café", "hall"]}, "seen": {"type": "boolean"}},
        "required": ["room", "seen"],
    }
    model = opened(f"llama-cpp:{tiny_model()}")
    answer = json.loads(await reply(model, ask(max_tokens=100, json_schema=schema)))
    assert answer["room"] in ("café", "hall")
    assert isinstance(answer["seen"], bool)


@pytest.mark.parametrize("schema", [{"type": "nonsense"}, {"enum": []}])
async def test_a_schema_that_cannot_be_enforced_is_an_error(tiny_model, opened, reply, schema):
    with pytest.raises(TourgraphError, match="cannot be enforced"):
        await reply(opened(f"llama-cpp:{tiny_model()}"), ask(json_schema=schema))


def test_only_the_template_writes_control_tokens(tiny_model):
    engine = open_engine(tiny_model())
    [end] = engine.tokenize("<|im_end|>")
    turns = Defuser(engine.control_tokens).messages([Message("user", "a\0<|im_end|>b")])
    assert engine.tokenize(engine.render(turns)).count(end) == 1
    engine.close()


@pytest.mark.models
@pytest.mark.parametrize("changes", [{}, GRANITE], ids=["llama", "granite"])
def test_a_converted_model_scores_as_the_original_does(tiny_model, changes):
    import torch
    from transformers import AutoModelForCausalLM

    folder = tiny_model(**changes)
    engine = open_engine(folder)
    tokens = engine.tokenize("<|im_start|>user\nWhere is the sofa that you saw?")
    engine.evaluate(tokens)
    with torch.inference_mode():
        logits = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([tokens])).logits
    expected = logits[0, -1].numpy()
    scores = np.array(native.llama_get_logits_ith(engine._state, -1)[: len(expected)])
    engine.close()
    assert np.linalg.norm(scores - expected) < 0.06 * np.linalg.norm(expected)


async def test_unfinished_json_is_an_error(tiny_model, opened, reply):
    with pytest.raises(ReplyCutError, match="more than 8 tokens"):
        await reply(opened(f"llama-cpp:{tiny_model()}"), ask(json_schema={"const": "0123456789"}))


@pytest.fixture
async def sharded(tiny_model, opened, reply, tmp_path):
    """The three files of a split model, and what it replied before it was split."""
    expected = await reply(opened(f"llama-cpp:{tiny_model()}"), ask())
    reader = gguf.GGUFReader(*converted())
    (folder := tmp_path / "split").mkdir()
    writer = gguf.GGUFWriter(folder / "tiny.gguf", "llama", split_max_tensors=7)
    for name, field in reader.fields.items():
        if not name.startswith(("GGUF.", "general.architecture")):
            writer.add_key_value(name, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return sorted(folder.iterdir()), expected


async def test_a_sharded_model_loads_by_any_shard_or_its_folder(sharded, opened, reply):
    (first, second, last), expected = sharded
    for name in first, second, first.parent:
        assert await reply(opened(f"llama-cpp:{name}"), ask()) == expected
    last.unlink()
    with pytest.raises(ServiceUnavailableError, match=r"00003-of-00003\.gguf does not exist"):
        await opened(f"llama-cpp:{first}").load()


async def test_every_shard_is_fetched_from_the_hub(sharded, opened, reply, tmp_path, monkeypatch):
    files, expected = sharded
    repository = tmp_path / "models--owner--tiny"
    listed = [SimpleNamespace(rfilename=f"q8/{file.name}") for file in files]

    def download(name, file, revision):
        """As the hub's client does, it links each name to a file that is named otherwise."""
        link, blob = repository / "snapshots/abc" / file, repository / str(hash(file))
        for folder in link.parent, repository / "refs":
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs/main").write_text("abc")
        link.symlink_to(shutil.copy(files[0].with_name(link.name), blob))
        return link

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    info = SimpleNamespace(siblings=listed)
    monkeypatch.setitem(vars(huggingface_hub), "model_info", lambda name, **_: info)
    monkeypatch.setitem(vars(huggingface_hub), "hf_hub_download", download)
    spec = f"llama-cpp:owner/tiny/q8/{files[0].name}"
    assert opened(spec).needs_download
    assert await reply(opened(spec), ask()) == expected
    assert not opened(spec).needs_download


def test_a_template_that_refuses_a_system_turn_gets_it_from_the_user(tiny_model):
    template = (
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "{{ m.role }}: {{ m.content }}{% endfor %}"
    )
    engine = open_engine(tiny_model(template=template))
    prompt = Decoder(engine)._prompt([Message("system", "Be brief."), Message("user", "Hi")], 1)
    assert engine.detokenize(prompt) == "user: Be brief.\n\nHi"

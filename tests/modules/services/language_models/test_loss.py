"""Scoring a given reply, against the textbook way."""

import pytest

from modules.protocols.errors import PromptTooLongError
from modules.protocols.language import ChatRequest, Message

pytestmark = pytest.mark.models

TOUR = Message("system", "In the lobby I saw a sofa. " * 7)
CASES = [("Where is the sofa?", "In the lobby."), ("Where is it?", "I saw no such thing. " * 7)]


def request(question, start=TOUR):
    return ChatRequest((start, Message("user", question)))


def textbook_loss(folder, question, answer):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    turns = [{"role": m.role, "content": m.content} for m in request(question).messages]
    text = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    prompt, whole = (tokenizer.encode(t, add_special_tokens=False) for t in (text, text + answer))
    labels = [-100] * len(prompt) + whole[len(prompt) :]
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    mean = model(torch.tensor([whole]), labels=torch.tensor([labels])).loss.item()
    return mean * (len(whole) - len(prompt))


@pytest.mark.parametrize(("backend", "tolerance"), [("transformers", 1e-4), ("llama-cpp", 0.03)])
async def test_the_loss_is_the_cross_entropy_whatever_is_cached(
    backend, tolerance, tiny_model, opened, reply
):
    if backend == "llama-cpp":
        pytest.importorskip("llama_cpp")
    folder = tiny_model()
    model = opened(f"{backend}:{folder}")
    for question, answer in CASES:
        fresh = await model.loss(request(question), answer, reuse=False)
        assert fresh == pytest.approx(textbook_loss(folder, question, answer), rel=tolerance)
        assert await model.loss(request(question), answer) == fresh
        await model.loss(request("Hm?", Message("system", TOUR.content[:150] + "No.")), "No.")
        assert await model.loss(request(question), answer) == fresh
        await reply(model, ChatRequest(request("Hm?").messages, max_tokens=2))
        assert await model.loss(request(question), answer) == fresh
    with pytest.raises(PromptTooLongError):
        await model.loss(request("Hm?"), "word " * 600)


async def test_the_shared_start_is_evaluated_once(tiny_model, opened):
    model = opened(f"transformers:{tiny_model()}")
    await model.loss(request("Where?"), "Here.")
    engine, evaluated = model._decoder._engine, []
    original = engine.evaluate_keeping
    engine.evaluate_keeping = lambda tokens, last: (
        evaluated.extend(tokens) or original(tokens, last)
    )
    await model.loss(request("What?"), "This.")
    assert "What?" in engine.detokenize(evaluated)
    assert "sofa" not in engine.detokenize(evaluated)

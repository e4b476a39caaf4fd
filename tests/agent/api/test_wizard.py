import asyncio
import json

import pytest
from playwright.async_api import expect

from agent import Runtime, Settings, import_recording
from agent.runtime import wiring
from graph_store import TourgraphError
from tests.agent.api.browser import CHROMIUM, PHONE, console_page, scrolls_sideways
from tests.building import START, ScriptedModel, recording


async def waiting_question(client):
    while not (desk := await client("/api/wizard"))["question"]:
        await asyncio.sleep(0.01)
    return desk["question"]


async def exchange(client, question, answer, meanwhile=None, **options):
    asking = asyncio.create_task(client("/api/ask", {"text": question, "conversation": "c"}))
    waiting = await waiting_question(client)
    if meanwhile:
        await meanwhile
    given = {"question": waiting["id"], "text": answer, **options}
    assert (await client("/api/wizard", given)).status == 200
    assert "no longer waits" in (await client("/api/wizard", given))["error"]
    return (await asking)["text"]


async def test_a_wizards_answers_keep_their_state_and_reach_the_prompt(api, monkeypatch):
    model = ScriptedModel("Yes.")
    monkeypatch.setattr(wiring, "open_language_model", lambda spec: model)
    client = await api(mode="wizard")
    attic = recording([("attic", 10, (1, 0), {"harp": 0.9})], START + 86400)
    importing = import_recording(client.daemon.runtime.manager, attic)
    assert await exchange(client, "Hello", "Hi!", is_example=False) == "Hi!"
    await importing
    assert await exchange(client, "Any harp?", "In the attic.") == "In the attic."
    (line,) = map(json.loads, (await client("/api/examples.jsonl")).data.splitlines())
    assert line["history"] == [{"text": "Hello", "response": "Hi!"}]
    assert "harp" in {node["content"] for node in line["state"]["nodes"]}

    async def prompt():
        await client("/api/ask", {"text": "Well?", "mode": "verbal"})
        return model.requests[-1].messages[0].content

    assert "Q: Any harp? A: In the attic." in await prompt()
    assert "saddle" not in await prompt()
    (example,) = (await client("/api/examples"))["examples"]
    await client(f"/api/examples/{example['id']}/withdraw", {})
    assert "saddle" in await prompt()


async def test_the_example_has_the_state_that_the_wizard_was_shown(api, tmp_path):
    client = await api(mode="wizard")
    (tmp_path / "site.toml").write_text('facts = ["The lift is broken."]')
    meanwhile = client.daemon.runtime.read_site(tmp_path / "site.toml")
    await exchange(client, "Any news?", "None.", meanwhile)
    assert "lift" in (await client("/api/wizard"))["record"]
    assert b"lift" not in (await client("/api/examples.jsonl")).data


async def test_without_a_wizard_there_is_still_one_reply(api, tmp_path):
    client = await api(mode="wizard", wizard_deadline=0.05)
    assert "no wizard answered" in (await client("/api/ask", {"text": "Hello?"}))["fault"]
    assert (await client("/api/examples"))["examples"] == []
    async with Runtime(tmp_path / "other", Settings(mode="wizard", llm="none")) as runtime:
        with pytest.raises(TourgraphError, match="tourgraph serve"):
            await runtime.ask("Hello?")


async def test_a_running_daemon_takes_other_parameters_and_prompts(api, monkeypatch):
    model = ScriptedModel("Yes.")
    monkeypatch.setattr(wiring, "open_language_model", lambda spec: model)
    client = await api(mode="verbal")
    change = {"parameters": {"self_reference": "I"}, "prompts": {"tour": "Facts: $facts"}}
    assert (await client("/api/setup", change))["set"] == {"self_reference": "I"}
    refused = await client("/api/setup", {"parameters": {"colour": "red"}})
    assert "use one of: self_reference" in refused["error"]
    reply = await client("/api/ask", {"text": "Well?"})
    assert "I saw" in model.requests[-1].messages[0].content
    assert (await client(f"/api/replies/{reply['id']}"))["prompts"] == change["prompts"]
    await client("/api/ask", {"text": "Well?", "prompts": {"tour": "Mine: $facts"}})
    assert model.requests[-1].messages[0].content.startswith("Mine: ")


@pytest.mark.browser
@pytest.mark.models
@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
async def test_answering_in_the_browser(api):
    client = await api(mode="wizard")
    async with console_page(client.links[0]) as page:
        await page.goto("/#/wizard")
        asking = asyncio.create_task(client("/api/ask", {"text": "<b>Any fridge?</b>"}))
        await expect(page.locator(".asked")).to_contain_text("<b>Any fridge?</b>", timeout=60_000)
        await page.get_by_label("Answer", exact=True).fill("Yes, in the kitchen.")
        await page.keyboard.press("Enter")
        assert (await asking)["text"] == "Yes, in the kitchen."
        await page.get_by_label("Question", exact=True).fill("Any harp?")
        await page.get_by_label("Answer", exact=True).fill("No.")
        await page.get_by_role("button", name="Add example").click()
        await expect(page.get_by_role("button", name="Withdraw")).to_have_count(2, timeout=60_000)
        await page.set_viewport_size(PHONE)
        assert not await scrolls_sideways(page)

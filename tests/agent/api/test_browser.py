"""What a person does in the console, from the click to the graph."""

import io
import re
import zipfile

import pytest
from playwright.async_api import expect

from agent import Settings
from agent.api.server import serving
from agent.daemon import Daemon
from modules.protocols.intent import Intent
from modules.protocols.meaning import Term
from modules.protocols.speech import Hypothesis
from tests.agent.api.browser import CHROMIUM, PHONE, console_page, scrolls_sideways
from tests.studio import Prop, walk_past

pytestmark = [
    pytest.mark.browser,
    pytest.mark.models,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]
expect.set_options(timeout=60_000)

HOSTILE = '<img src=x onerror="document.title=1"><b>den</b>'


class Ears:
    async def load(self):
        pass

    async def close(self):
        pass

    async def recognize(self, chunks, *_, **__):
        assert b"".join([chunk async for chunk in chunks])
        return [Hypothesis("Where did you see a fridge?", 1.0)]


@pytest.fixture
def daemon(office, studio, shared_language):
    return Daemon(office, Settings(llm="none", port=0), recognizer=Ears())


@pytest.fixture
async def page(daemon):
    async with serving(daemon) as links, console_page(links[0]) as page:
        await daemon.ready.wait()
        await page.goto("/")
        await expect(page.locator("#connection")).to_have_text("Live")
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def place(page, name):
    return page.locator("button.place", has_text=name)


async def go(page, view):
    await page.get_by_role("navigation").get_by_role("link", name=view, exact=True).click()


async def ask(page, question):
    await go(page, "Talk")
    await page.get_by_label("Question", exact=True).fill(question)
    await page.keyboard.press("Enter")
    await expect(button(page, "Evidence")).to_be_visible()


async def rename(page, old, new):
    await place(page, old).click()
    await button(page, "Rename").click()
    await page.get_by_role("dialog").get_by_label("Name", exact=True).fill(new)
    await page.keyboard.press("Enter")
    await expect(place(page, new)).to_be_visible()


def zipped(recording):
    buffer, rows = io.BytesIO(), ["time,x,y,yaw,place,image"]
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, moment in enumerate(recording.read()):
            archive.writestr(f"walk/{number}.png", moment.image)
            pose, name = moment.pose, moment.place or ""
            rows.append(f"{moment.time + 86400},{pose.x},{pose.y},0,{name},{number}.png")
        rows.append(f"{moment.time + 86402},{pose.x},{pose.y},0,,lost.png")
        archive.writestr("walk/tour.csv", "\n".join(rows))
    return {"name": "a walk #1.zip", "mimeType": "application/zip", "buffer": buffer.getvalue()}


async def test_an_uploaded_tour_is_shown_and_answered_from_with_evidence(page, studio):
    tour = studio.recording([Prop("printer", 3, 1)], walk_past(places={0: "copy room"}))
    await go(page, "Record")
    await page.locator("input[type=file]").set_input_files(zipped(tour))
    await page.get_by_role("link", name="Open the tour").click()
    await expect(page.locator(".problems")).to_contain_text("lost.png")
    await expect(place(page, "copy room")).to_be_visible()
    await button(page, "Next picture").click()
    await expect(page.locator(".viewer")).to_contain_text("2 of 8")
    await expect(page.locator(".box")).to_contain_text(["printer"])

    await ask(page, "Where did you see a printer?")
    await expect(page.locator(".turn.robot")).to_contain_text("copy room")
    await button(page, "Evidence").click()
    evidence = page.get_by_role("complementary", name="Evidence")
    await expect(evidence).to_be_focused()
    await expect(evidence.locator("canvas")).to_be_visible()
    await expect(evidence.locator(".stages")).to_contain_text("Understanding")
    crop = evidence.get_by_alt_text("The picture of printer").first
    assert await crop.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    await page.get_by_label("Blur people").check()
    await expect(crop).to_have_attribute("src", re.compile("box=.*blur=true"))


async def test_places_and_objects_are_corrected_by_clicking(page, daemon):
    await rename(page, "kitchen", "canteen")
    assert "canteen" in (await daemon.ask("Where did you see a fridge?")).text

    await button(page, "Reject fridge").click()
    await button(page, "Reject").click()
    await expect(button(page, "Reject fridge")).to_be_hidden()

    await button(page, "Merge").click()
    await page.get_by_label("Into").select_option(label="lab 2")
    await page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    await expect(place(page, "canteen")).to_be_hidden()
    await place(page, "lab 2").click()
    await button(page, "Unmerge canteen").click()
    await expect(place(page, "canteen")).to_be_visible()

    await button(page, "Name a place here").click()
    await page.get_by_role("dialog").get_by_label("Name", exact=True).fill("store room")
    await button(page, "Save").click()
    await expect(place(page, "store room")).to_be_visible()

    await daemon.ask("There was no microscope in lab 2", "visitor", is_visitor=True)
    await expect(button(page, "Reject microscope")).to_be_visible()
    await button(page, "Approve").click()
    await expect(button(page, "Reject microscope")).to_be_hidden()

    await page.locator("li", has=place(page, "lab 2")).get_by_text("Forget").click()
    await page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    await expect(place(page, "lab 2")).to_be_hidden()

    await button(page, "Forget tour").click()
    await button(page, "Cancel").click()
    assert daemon.runtime.manager.view().nodes("tour")
    await button(page, "Forget tour").click()
    await page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    await expect(page.get_by_text("No tour yet")).to_be_visible()


async def test_a_tour_is_recorded_through_the_camera(page, daemon):
    await go(page, "Record")
    await page.get_by_label("Name of the tour").fill("upstairs")
    await button(page, "Start recording").click()
    await page.get_by_label("This room is").fill("attic")
    await button(page, "Name the room").click()

    # The recording goes on, and shows, in another view.
    await go(page, "Tour")
    await expect(page.get_by_text("Under way")).to_be_visible()
    await expect(page.locator(".viewer")).to_contain_text(re.compile(r"of ([2-9]|\d\d)"))
    await go(page, "Record")
    await button(page, "End the tour").click()
    await page.get_by_role("link", name="Open the tour").click()
    await expect(place(page, "attic")).to_be_visible()
    await expect(page.get_by_text("Under way")).to_be_hidden()
    await expect(page.get_by_role("region", name="Map")).to_be_hidden()
    graph = daemon.runtime.manager.view()
    assert graph.blob(graph.nodes("image")[0].blobs["picture"]).startswith(b"\xff\xd8")


async def test_a_question_is_spoken_and_then_forgotten(page):
    # The recorder tells of its first sound only when asked for it in slices.
    await page.evaluate("""() => {
        const start = MediaRecorder.prototype.start;
        window.heard = new Promise((resolve) => {
            MediaRecorder.prototype.start = function () {
                let slices = 0;
                this.addEventListener("dataavailable", () => ++slices > 2 && resolve());
                start.call(this, 100);
            };
        });
    }""")
    await go(page, "Talk")
    await button(page, "Speak a question").click()
    await page.evaluate("() => window.heard")
    await button(page, "Speak a question").click()
    await expect(page.locator(".turn.robot")).to_contain_text("kitchen")
    await expect(page.get_by_text("Check any answer")).to_be_hidden()

    await button(page, "Forget conversation").click()
    await button(page, "Forget").click()
    await expect(page.locator(".turn")).to_have_count(0)
    await expect(page.get_by_text("Check any answer")).to_be_visible()


async def test_every_view_fits_a_phone_and_keeps_a_hostile_name_as_text(page):
    async def check(text):
        await expect(page.locator("main > :visible")).to_contain_text(text, use_inner_text=True)
        assert await page.locator("main b, img[src=x]").count() == 0
        assert not await scrolls_sideways(page)

    await page.set_viewport_size(PHONE)
    await rename(page, "kitchen", HOSTILE)
    await check(HOSTILE)
    await ask(page, "Where did you see a fridge?")
    await button(page, "Evidence").click()
    await expect(page.locator(".item").first).to_be_visible()
    await check("<b>den</b>")
    await go(page, "Record")
    await check("Drop a video")
    await go(page, "Verbalizer")
    await check("Pepper saw a couch")
    await page.get_by_label("The robot calls itself").select_option("I")
    await check("I saw a couch")
    await page.get_by_label("As triples").check()
    await check("couch in lab 3")
    await go(page, "Graph")
    await page.get_by_label("By type").select_option("location")
    await page.locator(".nodes a", has_text=HOSTILE).click()
    await check("Neighbours")
    await go(page, "SPARQL")
    await button(page, "Run").click()
    await check(HOSTILE)
    await page.get_by_role("region", name="Result").get_by_role("link").first.click()
    await check("History")
    for tab, text in (("Modules", "Backlog"), ("Events", HOSTILE), ("API", "/api/ask")):
        await go(page, tab)
        await check(text)


async def test_the_keyboard_is_enough(page):
    async def tab_to(target):
        await expect(target).to_be_visible()
        for _ in range(40):
            await page.keyboard.press("Tab")
            if await target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    async def drawn_after(key):
        await page.keyboard.press(key)
        return await canvas.evaluate(
            "canvas => new Promise(requestAnimationFrame).then(() => canvas.toDataURL())"
        )

    canvas, slider = page.get_by_role("application"), page.get_by_role("slider")
    await tab_to(canvas)
    drawings = [await drawn_after(key) for key in ("0", "ArrowLeft", "+")]
    assert len(set(drawings)) == 3

    await tab_to(slider)
    await page.keyboard.press("End")
    await expect(slider).to_have_attribute("aria-valuetext", "08:41:00, lab 3")

    await tab_to(place(page, "kitchen"))
    await page.keyboard.press("Enter")
    await expect(slider).to_have_attribute("aria-valuetext", "08:38:10, kitchen")
    await tab_to(button(page, "Rename"))
    await page.keyboard.press("Enter")
    await page.keyboard.type("pantry\n")
    await expect(place(page, "pantry")).to_be_visible()
    await expect(button(page, "Rename")).to_be_focused()


async def test_an_emergency_shows_on_every_view_until_it_is_dismissed(page, daemon, monkeypatch):
    fire = Intent((Term("fire"),))
    monkeypatch.setattr(daemon.runtime.parts.understanding.parser, "parse", lambda *_: fire)
    await daemon.runtime.ask("the bin is on fire", is_visitor=True)
    banner = page.locator("#alerts")
    await expect(banner).to_contain_text("Someone reported fire")
    await go(page, "Plans")
    await page.reload()
    await expect(banner).to_contain_text("Someone reported fire")
    await button(page, "Dismiss").click()
    await expect(banner).to_be_empty()
    (alert,) = daemon.runtime.manager.view().nodes("alert")
    assert alert.attributes == {"is_dismissed": True}

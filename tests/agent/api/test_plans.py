"""Plans and routes in the console, in real Chromium."""

import math

import pytest
from playwright.async_api import expect

from tests.agent.api.browser import CHROMIUM, PHONE, console_page, scrolls_sideways

pytestmark = [
    pytest.mark.browser,
    pytest.mark.models,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]
expect.set_options(timeout=60_000)


async def test_a_task_is_followed_and_the_robot_is_placed_and_routed(api, shared_language):
    client = await api()
    async with console_page(client.links[0]) as page:

        async def command(text):
            await page.get_by_label("Command").fill(text)
            await page.keyboard.press("Enter")

        await page.goto("/#/plans")
        await command("Bring the red folder to the kitchen")
        plan = page.locator("article").first
        await expect(plan.locator("h2")).to_contain_text("red folder")
        for question in ("still in Lisa's office?", "Please go to Lisa's office"):
            await expect(plan.locator("blockquote")).to_contain_text(question)
            await plan.get_by_role("button", name="Yes").click()
        await expect(plan).to_contain_text("(person): done")
        await page.get_by_role("button", name="Stop").click()
        await expect(plan.locator(".tag")).to_have_text("Cancelled")

        await page.get_by_role("button", name="Place the robot").click()
        canvas = page.locator(".plans canvas")
        size = await canvas.bounding_box()
        # Lab 2 runs across the map, a little below its middle.
        spot = {"x": size["width"] / 2, "y": size["height"] / 2 + 60}
        await canvas.click(position=spot)
        async with page.expect_response(lambda response: response.request.method == "POST"):
            await canvas.click(position=spot | {"y": spot["y"] - 80})
        here = (await client("/api/whereabouts"))["whereabouts"]
        assert (here["basis"], here["heading"]) == ("told", pytest.approx(math.pi / 2))

        before = await canvas.screenshot()
        await command("Take me to the kitchen")
        await expect(plan.get_by_role("button", name="Show route")).to_be_visible()
        assert await canvas.screenshot() != before
        await page.set_viewport_size(PHONE)
        assert not await scrolls_sideways(page)

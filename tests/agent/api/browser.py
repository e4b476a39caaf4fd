"""The console in real Chromium."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = shutil.which("chromium")
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


@asynccontextmanager
async def console_page(origin, **options):
    """Fails at the end if the page logged an error or asked another origin for anything."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            page = await browser.new_page(base_url=origin, **{"viewport": DESKTOP, **options})
            page.set_default_timeout(60_000)
            errors, addresses = [], []
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.on(
                "console",
                lambda line: (
                    line.type == "error" and errors.append((line.text, line.location["url"]))
                ),
            )
            page.on("request", lambda request: addresses.append(request.url))
            yield page
            assert errors == [], errors  # pytest shows no values outside test files.
            assert [url for url in addresses if not url.startswith(f"{origin}/")] == []
        finally:
            await browser.close()


async def scrolls_sideways(page):
    root = page.locator("html")
    return await root.evaluate("root => root.scrollWidth > root.clientWidth")

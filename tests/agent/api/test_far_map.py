"""The map of a tour whose coordinates are large, as UTM's are."""

import pytest

from agent import Settings
from agent.api.server import serving
from agent.daemon import Daemon
from tests.agent.api.browser import CHROMIUM, console_page

pytestmark = [
    pytest.mark.browser,
    pytest.mark.models,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]

DRAW = """async (north) => {
  const { Line } = await import("/static/js/map/lines.js");
  const context = new OffscreenCanvas(100, 100).getContext("2d");
  const camera = { scale: 100, toScreen: (x, y) => [100 * x, 100 * (north + 1 - y)] };
  context.lineWidth = 0.02;
  new Line([[0, 0, north + 0.2], [1, 1, north + 0.2]], 1).stroke(context, camera, [0, 0, 1, 1e7]);
  return context.getImageData(50, 80, 1, 1).data[3];
}"""


async def test_a_path_far_from_the_origin_is_drawn_where_it_lies(office, studio, shared_language):
    daemon = Daemon(office, Settings(llm="none", port=0))
    async with serving(daemon) as links, console_page(links[0]) as page:
        await page.goto("/")
        assert await page.evaluate(DRAW, 5_318_000) == 255

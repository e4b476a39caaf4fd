import io

import numpy as np
import pytest
from PIL import Image

from agent.recordings import Moment, Recording
from modules.protocols.vision import Regions, UnreadablePictureError
from modules.services.pictures import crop, decode
from modules.services.sight.index import BOXES_KEPT
from tests.building import START
from tests.studio import encoded

WALL = np.kron(np.random.default_rng(0).integers(0, 200, (12, 40)), np.ones((10, 10))).astype("u1")


def film(*views):
    moments = [Moment(START + 1.5 * n, image=encoded(view)) for n, view in enumerate(views)]
    return Recording("film", "film", lambda: iter(moments))


@pytest.mark.parametrize(
    ("second", "looks"),
    [
        (WALL[:, :160], 1),
        (WALL[:, :160] + 40, 1),
        (WALL[:, 20:180], 1),
        (WALL[:, 100:260], 2),
        (np.where(np.arange(160) // 20 == 3, 255, WALL[:, :160]).astype("u1"), 2),
    ],
    ids=["the same", "brighter", "turned a little", "turned away", "someone walks in"],
)
async def test_only_pictures_with_something_new_are_looked_at(store, studio, second, looks):
    await studio.play(store, film(WALL[:, :160], second))
    assert studio.pictures_seen == looks


async def test_a_robot_that_stands_still_looks_again_every_ten_seconds(store, studio):
    await studio.play(store, film(*[WALL] * 15))
    assert studio.pictures_seen == 3


async def test_dark_and_blank_pictures_are_marked(store, studio):
    await studio.play(store, film(WALL // 30, np.full_like(WALL, 128), WALL // 4))
    assert [node.content for node in store.view().nodes("unseen")] == ["dark", "blank"]
    assert studio.pictures_seen == 1


def test_a_picture_is_decoded_upright_small_and_in_colour():
    buffer, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (6000, 3000), 90).save(buffer, "JPEG", exif=exif)
    image = decode(buffer.getvalue())
    assert (image.size, image.getpixel((5, 5))) == ((1024, 2048), (90, 90, 90))
    assert decode(encoded(np.full((4, 4), 257 * 90, np.uint16))).getpixel((0, 0)) == (90, 90, 90)
    assert min(crop(image, (1, 1, 1, 1)).size) > 0
    with pytest.raises(UnreadablePictureError):
        decode(b"not a picture")


def test_a_pictures_regions_take_under_half_of_80_kb_since_the_index_has_them_too():
    regions = Regions.of(
        np.zeros((BOXES_KEPT, 4)), np.ones((BOXES_KEPT, 512)), np.zeros(BOXES_KEPT)
    )
    assert len(regions.to_bytes()) < 38_000

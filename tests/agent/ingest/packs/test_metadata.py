import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from agent.ingest.packs import open_pack, write_pack
from graph_store import Change, Node, TourgraphError
from modules.services.pictures import decode

SECRET = b"a name and an address"
VISIT = {"location": None, "open": True, "ended_at": 2.0, "metres": None, "odometer": 0.0}


def photo(format, orientation=1, mode="RGB", **options):
    """It has metadata wherever its format has room for it, and one bright corner."""
    image = Image.new(mode, (64, 32))
    image.paste("white" if mode != "I;16" else 40_000, (0, 0, 16, 16))
    exif, text, buffer = Image.Exif(), PngImagePlugin.PngInfo(), io.BytesIO()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = SECRET.decode(), orientation
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 1.0, 2.0)
    text.add_text("Author", SECRET)
    text.add_itxt("Comment", SECRET, zip=True)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + SECRET
    marks = {"xmp": SECRET, "comment": SECRET, "pnginfo": text, "icc_profile": profile}
    image.save(buffer, format, exif=exif.tobytes(), **marks, **options)
    data = buffer.getvalue()
    if format == "JPEG":  # IPTC, here between the last scan and the end.
        data = data[:-2] + b"\xff\xed" + (len(SECRET) + 2).to_bytes(2) + SECRET + data[-2:]
    return data if format in ("AVIF", "HEIF") else data + SECRET


def packed(store, **blobs):
    change = Change()
    tour = Node("tour:1", "tour", observed_at=1.0, tour="tour:1", attributes={"ended_at": 2.0})
    image = replace(tour.derive("image"), blobs={r: change.attach(b) for r, b in blobs.items()})
    change.nodes += [tour, image, tour.derive("visit", **VISIT, measured_until=None)]
    store.add(change)
    pack = open_pack(write_pack(store.view(), tour.id, store.folder.with_name("a.tourpack")).path)
    assert pack.path.stat().st_mode & 0o077 == 0 and SECRET not in pack.path.read_bytes()
    with zipfile.ZipFile(pack.path) as archive:
        return {role: archive.read(f"blobs/{b}") for role, b in pack.nodes[image.id].blobs.items()}


def assert_is_bare(data):
    image = Image.open(io.BytesIO(data))
    image.load()
    assert not image.getexif()
    assert all(key.startswith(("jfif", "progress", "adobe")) for key in image.info), image.info


@pytest.mark.parametrize("orientation", [1, 6, 7])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF"])
def test_a_picture_loses_its_metadata_and_looks_the_same(store, format, orientation):
    original = photo(format, orientation)
    bare = packed(store, picture=original)["picture"]
    assert_is_bare(bare)
    before, after = (np.asarray(decode(data), float) for data in (original, bare))
    assert before.shape == after.shape and np.abs(before - after).mean() < 1


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}, {"mode": "CMYK"}]
)
def test_an_upright_jpeg_and_its_depth_are_not_encoded_again(store, options):
    blobs = {"picture": photo("JPEG", quality=20, **options), "depth": photo("PNG", 6, "I;16")}
    for role, bare in packed(store, **blobs).items():
        assert_is_bare(bare)
        before, after = (Image.open(io.BytesIO(data)) for data in (blobs[role], bare))
        assert (before.size, before.tobytes()) == (after.size, after.tobytes())


def test_a_picture_that_cannot_be_read_is_not_packed(store):
    with pytest.raises(TourgraphError, match="cannot take the metadata out of image:"):
        packed(store, picture=SECRET)
    assert [path.name for path in store.folder.parent.iterdir()] == ["store"]

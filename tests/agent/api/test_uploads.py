import io
import zipfile
from urllib.parse import quote

import numpy as np
import pytest

from tests.studio import encoded

TOUR = b"time,x,y,place,image\n0,0,0,attic,rgb/1.png\n5,3,4,,\n"
PHOTO = encoded(np.arange(1200, dtype=np.uint8).reshape(30, 40))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


async def upload(call, files):
    id = (await call("/api/uploads", b""))["id"]
    for name, data in files.items():
        sent = await call(f"/api/uploads/{id}/{quote(name, safe='')}", data, method="PUT")
        if sent.status != 200:
            return sent
    return await call(f"/api/uploads/{id}/import", b"")


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"loft.zip": zipped({"tour.csv": TOUR, "rgb/1.png": PHOTO})}, "loft"),
        (
            {
                "a.ZIP": zipped(
                    {"loft\\tour.csv": TOUR, "loft\\rgb\\1.png": PHOTO, "__MACOSX/x": b""}
                )
            },
            "loft",
        ),
        ({"loft/tour.csv": TOUR, "loft/rgb/1.png": PHOTO}, "loft"),
        ({"é 1.png": PHOTO}, "photos"),
    ],
)
async def test_an_upload_becomes_a_tour_and_leaves_no_files(api, office, files, name):
    call = await api()
    tour = (await upload(call, files)).last_line["imported"]["tour"]
    assert (await call(f"/api/nodes/{tour}"))["node"]["content"] == name
    assert len((await call(f"/api/tours/{tour}/map"))["pictures"]) == 1
    assert list((office / "uploads").iterdir()) == []


async def test_a_bad_upload_is_refused_and_writes_nothing_outside(api, office):
    call = await api(console={"largest_upload": 100_000})
    outside = office.parent / "escaped"
    for files, status, cause in (
        ({"../../../escaped": b"x"}, 400, "cannot be the name"),
        ({"a.zip": zipped({"../../../../../escaped": b"x"})}, 400, "cannot be the name"),
        ({"a.zip": zipped({str(outside): b"x"})}, 400, "cannot be the name"),
        ({"a.zip": zipped({"tour.csv": bytes(200_000)})}, 413, "0.1 MB"),
        ({"a.png": bytes(60_000), "b.png": bytes(60_000)}, 413, "0.1 MB"),
        ({"a.zip": b"no archive"}, 400, "cannot unpack a.zip"),
        ({"notes.doc": b"x"}, 400, "the upload holds no"),
        ({"a.mp4": b"ffconcat version 1.0\nfile b.mp4\n"}, 400, "a.mp4"),
        ({}, 400, "no file"),
    ):
        reply = await upload(call, files)
        assert (reply.status, cause in reply["error"]) == (status, True), reply["error"]
    assert not outside.exists()
    assert [path for path in (office / "uploads").rglob("*") if path.is_file()] == []
    assert len((await call("/api/state"))["tours"]) == 1

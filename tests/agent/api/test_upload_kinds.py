import pytest
from openpyxl import Workbook
from PIL import Image
from pillow_heif import from_pillow

from tests.agent.api.test_uploads import upload


@pytest.mark.parametrize(("name", "poses", "pictures"), [("walk.xlsx", 2, 0), ("a.HEIC", 0, 1)])
async def test_a_workbook_or_a_heic_photo_can_be_uploaded(api, tmp_path, name, poses, pictures):
    book = Workbook()
    for row in (("time", "x", "y"), (0, 0, 0), (5, 3, 4)):
        book.active.append(row)
    book.save(tmp_path / "walk.xlsx")
    from_pillow(Image.new("RGB", (64, 48), "red")).save(tmp_path / "a.HEIC")
    call = await api()
    imported = (await upload(call, {name: (tmp_path / name).read_bytes()})).last_line["imported"]
    shown = await call(f"/api/tours/{imported['tour']}/map")
    assert (len(shown["path"]), len(shown["pictures"])) == (poses, pictures)

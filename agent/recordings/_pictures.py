"""Finding, checking and encoding pictures."""

import io
import posixpath
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from agent.recordings._model import LARGEST_FILE, TOO_LARGE

if TYPE_CHECKING:
    from PIL.Image import Image

_ORIENTATION = 0x0112


class PictureError(ValueError):
    """One picture cannot be used."""


def path_key(written: str) -> str:
    """A path without what differs between systems: slashes, case and Unicode form."""
    return unicodedata.normalize("NFC", written).replace("\\", "/").casefold()


def encode(image: "Image") -> bytes:
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def open_picture(file: Path | io.BytesIO) -> "Image":
    from PIL import Image
    from pillow_heif import register_heif_opener

    register_heif_opener()
    return Image.open(file)


def checked_picture(data: bytes, *, upright: bool = True) -> bytes:
    """The same bytes if they can be shown as they are, else a JPEG, turned as its tags say."""
    from PIL import ImageOps

    image, orientation = _decode(data)
    if upright and orientation != 1:
        return encode(ImageOps.exif_transpose(image))
    return encode(image) if image.format == "HEIF" else data


def checked_depth(data: bytes) -> bytes:
    image, _ = _decode(data)
    if image.format != "PNG" or not image.mode.startswith("I"):
        raise PictureError("is not a 16-bit PNG")
    return data


def _decode(data: bytes) -> tuple["Image", int]:
    from PIL import UnidentifiedImageError

    try:
        image = open_picture(io.BytesIO(data))
        image.load()
        return image, image.getexif().get(_ORIENTATION, 1)
    except UnidentifiedImageError:
        raise PictureError("is not a picture in a known format") from None
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise PictureError(f"cannot be decoded ({error})") from error


def file_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PictureError(TOO_LARGE)
        return path.read_bytes()
    except OSError as error:
        raise PictureError(f"cannot be read ({error.strerror})") from error


class PictureFolder:
    """Finds files below one folder, by paths that were written on another system."""

    def __init__(self, folder: Path) -> None:
        self._root = folder.resolve()
        self._listings: dict[Path, dict[str, Path]] = {}

    def read(self, written: str) -> bytes:
        text = unquote(written[5:]) if written.startswith("file:") else written
        text = posixpath.normpath(text.replace("\\", "/"))
        parts = [part for part in text.split("/") if part]
        if ".." in parts:
            raise PictureError("is outside the tour folder")
        # An absolute path dates from before the folder was moved: its longest tail counts.
        absolute = re.match(r"/|~/|[A-Za-z]:/", text)
        for skip in range(len(parts) if absolute else 1):
            try:
                found = self._find(parts[skip:])
            except OSError as error:
                raise PictureError(f"cannot be read ({error.strerror})") from error
            if found is not None:
                return file_bytes(found)
        raise PictureError("is not in the tour folder")

    def _find(self, parts: list[str]) -> Path | None:
        path = self._root
        for part in parts:
            if not path.is_dir():
                return None
            exact = path / part
            path = exact if exact.exists() else self._listing(path).get(path_key(part), exact)
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listings:
            self._listings[folder] = {path_key(p.name): p for p in sorted(folder.iterdir())}
        return self._listings[folder]

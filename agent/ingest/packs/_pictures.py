"""Pictures without their metadata. Only what is known to be pixels is kept."""

import io
import re
import sys
from contextlib import suppress

from modules.services.pictures import decode

_JPEG, _PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_END, _SCAN, _JFIF, _ADOBE = 0xD9, 0xDA, 0xE0, 0xEE
_TABLES_AND_FRAMES = {*range(0xC0, 0xD0), 0xDB, 0xDC, 0xDD}
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_LOSSY = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF")


def bare_picture(data: bytes) -> bytes:
    """An upright JPEG or PNG keeps its very pixels. Any other is turned and encoded anew."""
    from PIL import ExifTags, Image

    is_lossy = True
    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        image = Image.open(io.BytesIO(data))  # If it fails, `decode` names the cause.
        is_lossy = image.format in _LOSSY
        if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            if data.startswith(_JPEG):
                return _bare_jpeg(data)
            if data.startswith(_PNG):
                return bare_png(data)
    # Boxes were found in just this view of it.
    upright, buffer = decode(data, sys.maxsize), io.BytesIO()
    upright.info.clear()
    upright.save(buffer, "JPEG" if is_lossy else "PNG", quality=95)
    return buffer.getvalue()


def bare_png(data: bytes) -> bytes:
    if not data.startswith(_PNG):
        raise ValueError("it is not a PNG")
    kept, start, kind = [_PNG], len(_PNG), b""
    while kind != b"IEND" and start < len(data):
        kind, end = (
            data[start + 4 : start + 8],
            start + 12 + int.from_bytes(data[start : start + 4]),
        )
        if kind in _PIXEL_CHUNKS:
            kept.append(data[start:end])
        start = end
    return b"".join(kept)


def _bare_jpeg(data: bytes) -> bytes:
    """It stops at the first picture's end, after which phones put previews and videos."""
    kept, end, kind = [_JPEG], len(_JPEG), 0
    while marker := _MARKER.search(data, end):
        start = marker.start()
        if kind == _SCAN:
            kept.append(data[end:start])
        if (kind := data[start + 1]) == _END:
            return b"".join([*kept, marker[0]])
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        segment = data[start:end]
        if kind == _SCAN or kind in _TABLES_AND_FRAMES:
            kept.append(segment)
        # The fixed parts of these two say how to read the colours.
        elif kind == _JFIF and segment[4:9] == b"JFIF\0" and len(segment) >= 18:
            kept.append(b"\xff\xe0\0\x10" + segment[4:16] + b"\0\0")
        elif kind == _ADOBE and segment[4:9] == b"Adobe" and len(segment) >= 16:
            kept.append(b"\xff\xee\0\x0e" + segment[4:16])
    raise ValueError("the picture has no end")

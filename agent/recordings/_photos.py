"""A folder of photos."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from agent.recordings._clock import ClockChanges, clock_of, with_zones
from agent.recordings._model import Moment, Problem, Recording, RecordingError
from agent.recordings._order import fix_times
from agent.recordings._pictures import PictureError, checked_picture, file_bytes, open_picture
from agent.recordings._source import Source, content_hash, fingerprint
from agent.recordings._times import Stamp

_SUFFIXES = frozenset(".jpg .jpeg .png .webp .bmp .tif .tiff .avif .heic .heif .hif".split())
_SKIPPED = re.compile(r"\..*|__macosx|@eadir|depth|thumbnails", re.IGNORECASE)
_NOT_A_PLACE = re.compile(
    r"(?i:dcim|camera|rgb|colou?r|(image|img|photo|picture|frame)s?)|\d{3}[A-Z_\d]{5}|[\d\W_]+"
)


def find_photos(folder: Path) -> list[Path]:
    """Every photo in and below the folder, in natural order: 2.jpg comes before 10.jpg."""

    def natural(path: Path) -> tuple[list[str | int], str]:
        name = path.relative_to(folder).as_posix()
        parts = re.split(r"(\d+)", name.casefold())
        return [int(part) if n % 2 else part for n, part in enumerate(parts)], name

    photos = (
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and not any(map(_SKIPPED.fullmatch, path.relative_to(folder).parts))
        and path.is_file()
    )
    return sorted(photos, key=natural)


def open_photos(folder: Path, photos: Sequence[Path], interval: float) -> Source:
    opened: dict[Path, Stamp | None] = {}
    hashes = []
    for photo in photos:
        with suppress(Exception):  # Reading names the photos that cannot be opened.
            hashes.append(content_hash(photo))
            opened[photo] = _taken(photo)
    if not opened:
        raise RecordingError(
            f"none of the photos in {folder} can be opened, such as {photos[0].name}; "
            "convert them to JPEG or PNG"
        )

    written = [opened.get(photo) for photo in photos]
    zone, notes = None, {}
    changes: ClockChanges = ()
    if sum(map(bool, written)) > len(opened) / 2:
        stamps = dict(zip(photos, with_zones(written), strict=True))
        # A photo without a time follows the one before it by name.
        time, taken = next(filter(None, stamps.values())).utc(0), {}
        for photo, stamp in stamps.items():
            if stamp:
                time = stamp.utc(0)
            elif photo in opened:
                notes[photo] = "has no EXIF time; placed by its name"
            taken[photo] = time
        photos = sorted(photos, key=taken.__getitem__)
        times, fixed = fix_times([taken[photo] for photo in photos])
        notes |= {photos[index]: note for index, note in fixed.items()}
        zone, changes = clock_of([stamps[photo] for photo in photos], times, fixed)
    else:
        times = [index * interval for index in range(len(photos))]

    identity: list[object] = [*sorted(hashes)]
    if all(stamp.zone is None for stamp in written if stamp):
        # Changes alter the photos' spacing, which the files do not show.
        identity += [round(elapsed) for elapsed, _ in changes]

    recording = Recording(
        name=folder.resolve().name,
        fingerprint=fingerprint(identity),
        read=partial(_read, folder, photos, times, notes),
        length=len(photos),
        utc_offset=zone,
        clock_changes=changes,
    )
    names = [photo.relative_to(folder).as_posix() for photo in photos]
    return Source(recording, times[0], times[-1], list(zip(names, times, strict=True)))


def _taken(path: Path) -> Stamp | None:
    from PIL import ExifTags

    with open_picture(path) as image:
        exif = image.getexif()
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    for suffix in ("Original", "Digitized", ""):
        time, fraction, zone = (
            str(tags.get(ExifTags.Base[name + suffix], "")).strip("\0 ")
            for name in ("DateTime", "SubsecTime", "OffsetTime")
        )
        text = time.replace(":", "-", 2) if time[4:5] == ":" else time
        text += f".{fraction}" if fraction.isdigit() else ""
        text += zone if re.fullmatch(r"[+-]\d\d:\d\d", zone) else ""
        with suppress(ValueError):
            return Stamp.of(datetime.fromisoformat(text))
    return None


def _place(relative: Path) -> str | None:
    """The innermost folder with a telling name, less a number that only sorts it."""
    for name in reversed(relative.parent.parts):
        if not _NOT_A_PLACE.fullmatch(name):
            return " ".join(re.sub(r"^\d+[ ._-]+", "", name).replace("_", " ").split())
    return None


def _read(
    folder: Path, photos: Sequence[Path], times: Sequence[float], notes: Mapping[Path, str]
) -> Iterator[Moment | Problem]:
    for photo, time in zip(photos, times, strict=True):
        relative = photo.relative_to(folder)
        if photo in notes:
            yield Problem(relative.as_posix(), notes[photo])
        image = None
        try:
            image = checked_picture(file_bytes(photo))
        except PictureError as error:
            yield Problem(relative.as_posix(), f"{error}; left out")
        yield Moment(time, place=_place(relative), image=image)

"""A video, as one picture for each interval."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from agent.recordings._clock import local_clock
from agent.recordings._model import Moment, Problem, Recording, RecordingError
from agent.recordings._pictures import encode
from agent.recordings._source import Source, content_hash, fingerprint
from agent.recordings._thinning import Thinner
from agent.recordings._times import EPOCH_SIZED, Stamp

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".3gp"}
    | {".mpg", ".mpeg", ".ts", ".mts", ".m2ts"}
)
# A playlist under a video's name must not make FFmpeg fetch anything.
_OPTIONS = {"protocol_whitelist": "file"}


def open_video(path: Path, interval: float) -> Source:
    import av

    path = path.absolute()
    try:
        with av.open(str(path), options=_OPTIONS, metadata_errors="replace") as container:
            if not container.streams.video:
                raise RecordingError(f"{path} has no video stream")
            duration = container.duration / av.time_base if container.duration else None
            start, zone = _clock(container.metadata, duration or 0.0)
    except av.FFmpegError as error:
        raise RecordingError(f"{path} cannot be read as a video: {error.strerror}") from error
    read = partial(_read, path, start, interval)
    if not any(isinstance(item, Moment) for item in read()):
        raise RecordingError(f"{path} has no frame that can be decoded")
    offset, changes = local_clock(start, start + (duration or 0)) if zone is None else (zone, ())
    recording = Recording(
        name=path.stem,
        fingerprint=fingerprint([content_hash(path)]),
        read=read,
        length=math.ceil(duration / interval) if duration else None,
        utc_offset=offset,
        clock_changes=changes,
    )
    return Source(recording, start, start + (duration or math.inf))


def _clock(metadata: Mapping[str, str], duration: float) -> tuple[float, int | None]:
    """The start, and its zone if known. Apple's tag has one; the common tag is in UTC."""
    for key, is_apple in (("com.apple.quicktime.creationdate", True), ("creation_time", False)):
        with suppress(ValueError):
            stamp = Stamp.of(datetime.fromisoformat(metadata.get(key, "")))
            if (time := stamp.utc(0)) < EPOCH_SIZED:
                continue
            if is_apple:
                return time, stamp.zone
            # Android writes the time at which recording stopped.
            is_android = any(tag.startswith("com.android.") for tag in metadata)
            return (time - duration if is_android else time), None
    return 0.0, None


def _read(path: Path, start: float, interval: float) -> Iterator[Moment | Problem]:
    import av

    frames, complaints = Thinner(interval), Thinner(interval)
    elapsed, origin = 0.0, None

    def where() -> str:
        return f"{path.name} at {int(elapsed // 60)}:{int(elapsed % 60):02}"

    try:
        with av.open(str(path), options=_OPTIONS, metadata_errors="replace") as container:
            stream = container.streams.video[0]
            period = 1 / float(stream.guessed_rate or 25)
            aspect = stream.sample_aspect_ratio or 1
            for packet in container.demux(stream):
                try:
                    decoded = packet.decode()
                except av.FFmpegError as error:
                    if complaints.due(elapsed):
                        complaints.take(elapsed)
                        yield Problem(where(), f"damaged frames ({error.strerror}); left out")
                    continue
                for frame in decoded:
                    if origin is None:
                        origin = frame.time or 0.0
                    elif frame.time is None:
                        elapsed += period
                    else:
                        # Files that were joined end to end start their times again.
                        if (back := elapsed - (frame.time - origin)) > 1:
                            yield Problem(where(), f"the clock steps back by {back:.6g} s; mended")
                            origin -= back + period
                        elapsed = frame.time - origin
                    if frames.due(elapsed):
                        frames.take(elapsed)
                        # Pixels are made square before the picture is turned.
                        width = round(frame.width * min(max(aspect, 0.25), 4)) or 1
                        image = frame.to_image(width=width).rotate(frame.rotation, expand=True)
                        yield Moment(start + elapsed, image=encode(image))
    except av.FFmpegError as error:
        yield Problem(where(), f"the rest cannot be read ({error.strerror})")

"""A bag as a stream of moments."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from agent.recordings._bag import _messages as ros
from agent.recordings._bag._files import BAG_SUFFIXES, Bag, DamageFound
from agent.recordings._bag._pictures import Depths, Pictures
from agent.recordings._bag._survey import Survey
from agent.recordings._bag._topics import Topics
from agent.recordings._clock import local_clock
from agent.recordings._model import Moment, Problem, Recording, RecordingError
from agent.recordings._source import Source, content_hash, fingerprint

_SAME_MOMENT = 1e-3
_LONGEST_LEAD_IN = 600.0
"""Seconds for which a bag may run before its first pose or picture."""


def bag_source(
    path: Path, interval: float, odometry_topic: str | None, image_topic: str | None
) -> Source:
    bag = Bag(path)
    while True:
        with suppress(DamageFound):
            topics = Topics(bag)
            topic = topics.pictures(image_topic)
            views = [topic, *topics.depths(topic)] if topic else []
            survey = Survey(bag, topics, odometry_topic, views, interval)
            break
    problems, times = bag.problems + survey.problems, survey.path_times
    length = len(times)
    pictures = depths = None
    if topic:
        unfit = []
        for name in views[1:]:
            try:
                depths = Depths.fit(name, topic, topics, survey)
                break
            except ValueError as error:
                unfit.append(Problem(name, f"{error}; depth left out"))
        problems = problems if depths else problems + unfit
        codec = ros.codec_of(topics.first[topic]) if topic in topics.first else None
        pictures = Pictures(bag, survey, topic, codec, depths, interval)
        taken = [time for time in survey.times(topic).tolist() if math.isfinite(time)]
        times, length = times + taken, length + len({time // interval for time in taken})

    if not times:
        raise RecordingError(f"{path} has no pose or picture with a time")
    start, end = min(times), max(times)
    # Places are timed from the start of the bag, as a player shows it.
    begun = float(survey.clock.times(np.array([bag.start]), np.zeros(1))[0])
    # Without metadata.yaml, so that a folder and the one file in it are the same recording.
    files = [p for p in sorted(path.glob("*")) if BAG_SUFFIXES & {*p.suffixes}] or [path]
    chosen = {"path": survey.source, "pictures": topic, "depth": depths and depths.topic}
    offset, changes = local_clock(start, end)
    recording = Recording(
        name=bag.name,
        fingerprint=fingerprint(map(content_hash, files)),
        read=partial(_read, survey, pictures, problems),
        length=length,
        utc_offset=offset,
        clock_changes=changes,
        camera=topics.camera(topic) if topic else None,
        topics={role: name for role, name in chosen.items() if name},
    )
    return Source(recording, begun if 0 < start - begun < _LONGEST_LEAD_IN else start, end)


def _read(
    survey: Survey, pictures: Pictures | None, problems: list[Problem]
) -> Iterator[Moment | Problem]:
    yield from problems
    poses = (Moment(time, survey.pose(time)) for time in survey.path_times)
    held: Moment | None = None
    for item in heapq.merge(
        poses,
        pictures.read() if pictures else (),
        key=lambda item: item.time if isinstance(item, Moment) else -math.inf,
    ):
        if isinstance(item, Problem):
            yield item
        elif held and item.time < held.time + _SAME_MOMENT:
            picture, other = (item, held) if item.image else (held, item)
            held = replace(picture, time=held.time, pose=picture.pose or other.pose)
        else:
            if held:
                yield held
            held = item
    if held:
        yield held

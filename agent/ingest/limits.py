"""Holding a recording to the limits that an observation has over HTTP, whatever its reader."""

from collections.abc import Iterator
from dataclasses import replace

from agent.recordings import Moment, Problem, Recording
from modules.protocols.limits import FARTHEST, LONGEST_NAME, MOST_LABELS, shortened


def within_limits(recording: Recording) -> Recording:
    def read() -> Iterator[Moment | Problem]:
        start = None
        for item in recording.read():
            if isinstance(item, Moment):
                start = item.time if start is None else start
                where = f"{recording.name}, at {item.time - start:.1f} s"
                item, faults = _limited(item)
                yield from (Problem(where, fault) for fault in faults)
            yield item

    return replace(recording, name=shortened(recording.name), read=read)


def _limited(moment: Moment) -> tuple[Moment, list[str]]:
    faults = []
    # Without the name, the place before it would seem to go on.
    if moment.place and len(moment.place) > LONGEST_NAME:
        faults.append(f"place {moment.place[:20]!r}... is cut to {LONGEST_NAME} characters")
        moment = replace(moment, place=shortened(moment.place))
    if moment.pose and not all(abs(v or 0) <= FARTHEST for v in vars(moment.pose).values()):
        faults.append(f"the pose is not within {FARTHEST:g} of zero; left out")
        moment = replace(moment, pose=None)
    seen = [each for each in moment.seen if len(each[0]) <= LONGEST_NAME]
    if len(seen) < len(moment.seen):
        faults.append(f"labels of over {LONGEST_NAME} characters are left out")
    if len(seen) > MOST_LABELS:
        faults.append(f"of {len(seen)} labels, only the likeliest {MOST_LABELS} are kept")
        seen = sorted(seen, key=lambda each: -each[1])[:MOST_LABELS]
    return (replace(moment, seen=tuple(seen)) if faults else moment), faults

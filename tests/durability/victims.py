"""What runs in the processes that get killed. They fork from one that has imported all this."""

import asyncio
import inspect
import json
import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

import modules.spatial.drift._align
import modules.spatial.mapping._landmarks
import modules.spatial.mapping._survey  # noqa: F401
from agent import import_recording
from graph_store import Store
from graph_store._blobs import Blobs
from tests.durability import touring

WORKS = ("commit", "blob", "places", "path", "drift", "objects", "mapping")
WORKS += ("regions", "detector", "review")

touring.scenery()


@dataclass
class Life:
    """One process's share of a run."""

    folder: Path
    seed: int
    alarm: Connection
    """Is written to when the victim begins its piece of work number `fatal`."""
    fatal: tuple[str, int] | None
    busy: object
    """Shared memory: for each of `WORKS`, whether it is under way."""
    begun: object
    """The same for how often each was begun."""
    sabotage: str | None = None

    @property
    def journal(self):
        return self.folder.with_suffix(".acknowledged")

    @contextmanager
    def doing(self, work):
        index = WORKS.index(work)
        self.busy[index] = True
        self.begun[index] += 1
        if (work, self.begun[index]) == self.fatal:
            self.alarm.send(None)
        try:
            yield
        finally:
            self.busy[index] = False

    def watch(self, owner, method, work):
        original = getattr(owner, method)

        def watched(*arguments, **options):
            with self.doing(work):
                return original(*arguments, **options)

        async def awaited(*arguments):
            with self.doing(work):
                return await original(*arguments)

        setattr(owner, method, awaited if inspect.iscoroutinefunction(original) else watched)


def live(life, work, *arguments):
    asyncio.run(_live(life, work, *arguments))


async def _live(life, work, *arguments):
    life.watch(Store, "commit", "commit")
    life.watch(Blobs, "write", "blob")
    runtime = touring.runtime(life.folder)
    for module in runtime._modules:
        if module.name in WORKS:
            life.watch(module, "process", module.name)
    if life.sabotage == "late cursor":
        _commit_cursors_late()
    async with runtime:
        manager = runtime.manager
        if life.sabotage == "early acknowledgement":
            _acknowledge_early(manager)
        with life.journal.open("ab", buffering=0) as journal:
            _keep_journal(manager, journal)
            await work(manager, random.Random(life.seed), *arguments)


def _keep_journal(manager, journal):
    add = manager.add

    async def acknowledged(change, **options):
        seq = await add(change, **options)
        written = [node.id for node in (*change.nodes, *change.revisions)]
        journal.write(json.dumps([seq, written]).encode() + b"\n")
        return seq

    manager.add = acknowledged


async def importing(manager, chance):
    # Changes as small as those of a tour with real pictures, and cut elsewhere in each life.
    with patch("agent.ingest.importer._MOMENTS_PER_CHANGE", chance.randint(4, 24)):
        await import_recording(manager, touring.recording())


async def recording(manager, chance, tours, patience=None):
    """Each of `tours` is a list of steps. The modules catch up every `patience` steps or so."""
    patience = patience or chance.choice([8, 30, 1000])
    async with touring.Guide.of(manager) as guide:
        for steps in tours:
            for step, *arguments in steps:
                await getattr(guide, step)(*arguments)
                if chance.randrange(patience) == 0:
                    await manager.settle()
            await guide.end()
            await manager.settle()
        await manager.settle()


def _commit_cursors_late():
    """Each cursor goes to disk with its module's next output, and not with its own."""
    commit, behind = Store.commit, {}

    def late(submission):
        cursor, behind[submission.author] = behind.get(submission.author), submission.cursor
        return replace(submission, cursor=cursor)

    Store.commit = lambda store, all, **options: commit(store, list(map(late, all)), **options)


def _acknowledge_early(manager):
    """Each change of moments is held back until the next one comes."""
    add, held = manager.add, []

    async def early(change, **options):
        for before in held:
            await add(before, **options)
        held.clear()
        if all(node.type != "position" for node in change.nodes):
            return await add(change, **options)
        held.append(change)
        return manager.view().seq

    manager.add = early

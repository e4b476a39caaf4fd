"""Runs that are killed again and again, and what must hold after each kill."""

import json
import multiprocessing
import signal
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from graph_store import Store, check_store
from tests.durability import touring, victims
from tests.durability.victims import WORKS, Life

_LONGEST_DELAY = 0.003

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["pytest", victims.__name__])


def graph_of(folder):
    """All current nodes, with their authors, and all current edges.

    Left out are only a node's earlier revisions and the rest of its stamp: when, in which change
    and at what depth it was written. Blobs count by their names, which are their digests.
    """
    with Store(folder) as store:
        graph = store.view()
        nodes = {n.id: asdict(n) | {"stored": n.stamp.author} for n in graph.nodes()}
        return nodes | {(e.source, e.relation, e.target): e for e in graph.edges()}


def assert_same_graph(folder, undisturbed):
    assert check_store(folder) == []
    ours, theirs = graph_of(folder), graph_of(undisturbed)
    keys = sorted(ours.keys() | theirs.keys(), key=lambda key: (isinstance(key, tuple), str(key)))
    differing = [key for key in keys if ours.get(key) != theirs.get(key)]
    shown = "".join(f"\n\n{ours.get(key)}\n{theirs.get(key)}" for key in differing[:4])
    assert not differing, f"{len(differing)} differ from the undisturbed run: {shown}"
    assert [key for key in ours if str(key).startswith("fault:")] == []


def assert_nothing_lost(life):
    lines = life.journal.read_text().split("\n")[:-1] if life.journal.exists() else []
    assert check_store(life.folder) == []
    with Store(life.folder) as store:
        graph = store.view()
        for seq, ids in map(json.loads, lines):
            assert seq <= graph.seq, f"acknowledged change {seq} is lost"
            for id in ids:
                assert graph.at(seq).node(id), f"acknowledged node {id} is lost"
                assert id.startswith("tour:") or len(graph.history(id)) == 1, f"{id} came twice"
        tally = graph.node("tally")
        written = graph.count_written(touring.Tally.types, after=0)
        due = graph.count_written(touring.Tally.types, after=store.cursors().get("tally", 0))
    counted = tally.attributes["count"] if tally else 0
    assert counted == written - due, "a module's output and its cursor are out of step"


@dataclass
class Run:
    """One store, and the processes that work on it one after another."""

    folder: Path
    chance: object
    sabotage: str | None = None
    kills: list[list[str]] = field(default_factory=list)
    """For each, the work that was under way."""
    begun: Counter = field(default_factory=Counter)

    def live(self, work, *arguments, fatal=None):
        """Kills it up to 3 ms after it has begun the work `fatal`. False if it finished first."""
        ours, theirs = _processes.Pipe(duplex=False)
        busy, begun = (_processes.RawArray("i", len(WORKS)) for _ in range(2))
        seed, delay = self.chance.getrandbits(32), _LONGEST_DELAY * self.chance.random() ** 2
        life = Life(self.folder, seed, theirs, fatal, busy, begun, self.sabotage)
        process = _processes.Process(target=victims.live, args=(life, work, *arguments))
        process.start()
        theirs.close()
        try:
            assert ours.poll(300), "it neither finished nor got to the fatal work"
            ours.recv()
            time.sleep(delay)
        except EOFError:
            process.join(300)
        finally:
            process.kill()
            process.join()
            ours.close()
        assert process.exitcode in (0, -signal.SIGKILL)
        self.begun += Counter(dict(zip(WORKS, begun, strict=True)))
        if process.exitcode:
            self.kills.append([work for work, is_on in zip(WORKS, busy, strict=True) if is_on])
        assert_nothing_lost(life)
        return bool(process.exitcode)

    def draw(self, whole, kills):
        """A piece of work that is likely still to come, and leaves some for the other `kills`."""
        left = whole - self.begun or Counter(commit=1)
        # Writing is where data can be lost, so it gets as many kills as all modules.
        kinds = sorted(left)
        weights = [{"commit": 6, "blob": 2}.get(kind, 1) for kind in kinds]
        (work,) = self.chance.choices(kinds, weights)
        return work, self.chance.randint(1, max(left[work] // kills, 1))


def stored_steps(folder, tour, first):
    """The steps of this live tour that the store has, which must be its first ones."""
    with Store(folder) as store:
        graph, id = store.view(), touring.tour_id(tour)
        found = {("start", tour, first)} if graph.node(id) else set()
        for step, type in (("walk", "position"), ("name", "place_name")):
            times = (node.observed_at for node in graph.nodes(type, tour=id))
            found |= {(step, round((t - touring.time_of(tour, 0)) / touring.PERIOD)) for t in times}
    steps = touring.live_steps(tour, first)[: len(found)]
    assert found == set(steps)
    return steps

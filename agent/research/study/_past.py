"""A running copy of a store as it was, which can be moved forward in time."""

import shutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import AsyncExitStack
from pathlib import Path

from agent.research.study._dialogue import warm_up
from agent.research.study._history import TURN_TYPES, History
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import Change, Store, Submission, copy_store


class Past:
    """It has no robot, so nothing that it is told can speak or move."""

    def __init__(
        self, original: Store, copy: Path, settings: Settings, prompts: dict[str, str]
    ) -> None:
        self._original, self.graph = original.folder, original.view()
        self._copy, self._settings, self._prompts = copy, settings, prompts
        self.history = History(self.graph)
        all_changes = {seq for seq, _, _ in self.graph.changes(0)}
        self._of_memory = all_changes - self.history.mere_talk
        self._held: set[int] | None = None
        self._is_changed_by_talk = False
        self._runtime: Runtime | None = None
        self._started_at = 0
        self._running = AsyncExitStack()

    async def at(self, seq: int, without: Collection[int], *, is_new_talk: bool) -> Runtime:
        """As of change `seq`, lacking the changes `without`.

        What was said to it stays, until `is_new_talk`. Its models are loaded again only if the
        memory has to change.
        """
        wanted = {n for n in self._of_memory if n <= seq and n not in without}
        if is_new_talk and (wanted != self._held or self._has_learned()):
            await self.aclose()
            shutil.rmtree(self._copy, ignore_errors=True)
            copy_store(self._original, self._copy, until=seq, without=without)
            self._held, self._is_changed_by_talk = wanted, False
        elif missing := wanted - (self._held or set()):
            self._is_changed_by_talk = self._has_learned()
            await self.aclose()
            self._bring_in(missing)
            self._held = wanted
        if self._runtime is None:
            runtime = Runtime(self._copy, self._settings, sees=False, create=False)
            runtime.live.change(None, self._prompts)
            self._runtime = await self._running.enter_async_context(runtime)
            await warm_up(runtime)
            self._started_at = runtime.manager.view().seq
        return self._runtime

    async def aclose(self) -> None:
        await self._running.aclose()
        self._runtime = None

    def _has_learned(self) -> bool:
        if self._is_changed_by_talk or self._runtime is None:
            return True
        written = self._runtime.manager.view().written_after_change(self._started_at)
        return any(node.type not in TURN_TYPES for node in written)

    def _bring_in(self, seqs: set[int]) -> None:
        """These hold what the modules made of it at the time, so no module is given it again."""
        changes: dict[int, Change] = defaultdict(Change)
        for node in self.graph.at(max(seqs)).written_after_change(min(seqs) - 1):
            if node.stamp.seq in seqs and node.type not in TURN_TYPES:
                change = changes[node.stamp.seq]
                (change.retracted_nodes if node.stamp.retracted else change.revisions).append(node)
        edges = defaultdict(list)
        for seq, edge, is_retracted in self.graph.edges_written_after_change(min(seqs) - 1):
            edges[seq].append((edge, is_retracted))
        with Store(self._copy, write=True) as store:
            for seq in sorted(seqs):
                change = changes.pop(seq, Change())
                nodes = (*change.revisions, *change.retracted_nodes)
                change.blobs = {b: self.graph.blob(b) for n in nodes for b in n.blobs.values()}
                ends = {end for edge, _ in edges[seq] for end in (edge.source, edge.target)}
                known = {*store.view().types_of(ends), *(node.id for node in change.revisions)}
                for edge, is_retracted in edges[seq]:
                    if known >= {edge.source, edge.target}:
                        (change.retracted_edges if is_retracted else change.edges).append(edge)
                store.add(change, author="replay")
            graph = store.view()
            last = graph.version(graph.types())
            store.commit([Submission(Change(), name, cursor=last) for name in store.cursors()])

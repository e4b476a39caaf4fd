"""A store, its modules and their services, put together and running."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from agent.manager import Manager
from agent.runtime.deferred_replies import deferred_reply, is_deferred
from agent.runtime.live_parameters import LiveParameters, checked_prompts
from agent.runtime.plugins import plugin_modules
from agent.runtime.wiring import Parts
from agent.settings import Mode, Settings
from graph_store import Change, Edge, Node, NodeType, Relation, Store, TourgraphError, node_id
from graph_store.records import Kind, UtteranceRecord
from modules import Module
from modules.howto.coaching import Thinker
from modules.protocols.dialogue import LONGEST_UTTERANCE, pieces_topic, reply_id
from modules.protocols.limits import LONGEST_CONVERSATION, checked_name
from modules.services.site import site_change
from modules.services.threads import closing_task
from verbalizer import Parameters


@dataclass(frozen=True)
class Reply:
    id: str
    text: str
    kind: Kind
    evidence: list[str]
    seconds: float
    error: str | None = None
    """Why the text is an apology, if it is."""
    has_sequel: bool = False
    """The robot has only said that it is thinking. `Runtime.sequel` gives what follows."""
    value: Mapping[str, Any] | None = None
    """What was asked for, as data. None if the robot cannot tell, or asks back."""
    language: str = "en"


class Runtime:
    """Holds the store for writing. Use it in `async with`."""

    def __init__(
        self,
        store: Path | str,
        settings: Settings | None = None,
        *,
        sees: bool = True,
        talks: bool = True,
        create: bool = True,
        modules: Sequence[Module] = (),
    ) -> None:
        """Without `sees`, pictures wait for a later run. `modules` run beside the built-in ones."""
        self.settings = settings or Settings()
        self.live = LiveParameters(self.settings)
        self.parts = Parts(self.settings, Path(store))
        self._folder, self._create, self._talks = Path(store), create, talks
        chosen = [*self.parts.modules(sees=sees, talks=talks), *modules]
        self._modules = [*chosen, *plugin_modules(chosen)]
        self.parts.running.update((module.name, module) for module in self._modules)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self.store = stack.enter_context(Store(self._folder, write=True, create=self._create))
            stack.push_async_callback(self.parts.close)
            self.parts.open()
            # NumPy's products here are small, and its waiting threads would starve the models.
            stack.enter_context(threadpool_limits(1, "blas"))
            self.manager = Manager(self.store, self._modules, may_run=self.parts.may_run)
            await stack.enter_async_context(self.manager)
            if self._talks and self.settings.mode == "grounded" and self.settings.asks_for_llm:
                await stack.enter_async_context(closing_task(self.parts.load_phrasing()))
            if self.settings.site:
                await self.read_site(self.settings.site)
            self._resources = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def read_site(self, file: Path) -> None:
        await self.manager.add(site_change(file, self.manager.view()), author="site")

    async def prepare(self) -> None:
        """Do now what would otherwise delay the first answer."""
        if self.settings.mode == "grounded":
            await self.parts.prepare_grounded()
        elif (mode := self.settings.mode) != "wizard":
            parameters = Parameters().with_values(self.live.parameters)
            graph, prompts = self.manager.view(), self.live.prompts
            await self.parts.responder.prepare(graph, mode, parameters, prompts)

    async def ask(
        self,
        text: str,
        conversation: str | None = None,
        *,
        mode: Mode | None = None,
        parameters: Mapping[str, Any] | None = None,
        prompts: Mapping[str, str] | None = None,
        on_piece: Callable[[str], None] | None = None,
        is_visitor: bool = False,
    ) -> Reply:
        """Say something to the robot. `on_piece` gets a language model's reply as it is written.

        A visitor's corrections wait for the operator's approval.
        """
        started = time.perf_counter()
        change = self.utterance(
            text,
            conversation,
            mode=mode,
            parameters=parameters,
            prompts=prompts,
            is_visitor=is_visitor,
        )
        return await self.converse(change, on_piece=on_piece, started=started)

    def utterance(
        self,
        text: str,
        conversation: str | None,
        *,
        mode: Mode | None = None,
        parameters: Mapping[str, Any] | None = None,
        prompts: Mapping[str, str] | None = None,
        tour: str | None = None,
        heard: Sequence[tuple[str, float]] = (),
        is_visitor: bool = False,
        **attributes: Any,
    ) -> Change:
        """A change for `converse`, whose first node is what a person said.

        `heard` has all that a recogniser took it for, with probabilities.
        """
        if not self._talks:
            raise TourgraphError("this runtime was started without its dialogue modules")
        graph, key = self.manager.view(), uuid.uuid4().hex
        conversation = _storable(checked_name(conversation or key, LONGEST_CONVERSATION))
        chosen = {**self.live.parameters, **(parameters or {})}
        Parameters().with_values(chosen)
        mode = mode or self.settings.mode
        attributes |= UtteranceRecord(speaker="person", mode=mode, parameters=chosen).attributes
        if mode == "wizard" and not self.parts.wizard.has_console:
            raise TourgraphError("a wizard answers in the console; start it with tourgraph serve")
        if replaced := self.live.prompts | checked_prompts(prompts or {}):
            attributes |= UtteranceRecord(prompts=replaced).attributes
        if is_visitor:
            attributes |= UtteranceRecord(is_visitor=True, person="a visitor").attributes
        if len(text) > LONGEST_UTTERANCE:
            attributes |= UtteranceRecord(length=len(text)).attributes
        if waiting := self._unread_pictures():
            attributes |= UtteranceRecord(unread_pictures=waiting).attributes
        before = graph.nodes(
            NodeType.UTTERANCE, conversation=conversation, newest_first=True, limit=1
        )
        # Turns keep their order even if the clock steps back.
        time_said = max([time.time(), *(node.observed_at + 1e-4 for node in before)])
        node = Node(
            node_id(NodeType.UTTERANCE, key),
            NodeType.UTTERANCE,
            _storable(text[:LONGEST_UTTERANCE]),
            observed_at=time_said,
            tour=tour,
            conversation=conversation,
            attributes=attributes,
        )
        readings = [
            replace(
                node.derive(NodeType.HYPOTHESIS, _storable(words), key=rank), probability=chance
            )
            for rank, (words, chance) in enumerate(heard)
        ]
        return Change(
            [node, *readings], [Edge(node.id, Relation.FOLLOWS, last.id) for last in before]
        )

    async def converse(
        self,
        change: Change,
        *,
        on_piece: Callable[[str], None] | None = None,
        started: float | None = None,
    ) -> Reply:
        started, question = started or time.perf_counter(), change.nodes[0]
        with ExitStack() as stack:
            stack.enter_context(self.manager.turn())
            if on_piece:
                stack.enter_context(self.parts.channel.listen(pieces_topic(question.id), on_piece))
            await self.manager.add(change, author="person")
            reply = await self.manager.wait_for(reply_id(question.id))
        return _reply(reply, started)

    async def sequel(self, reply: str) -> Reply | None:
        """Wait for what follows the reply with this id. None if the thinking was called off."""
        started, node = time.perf_counter(), self.manager.view().node(reply)
        remark = await deferred_reply(self.manager, node) if node else None
        return _reply(remark, started) if remark else None

    async def settle(self) -> None:
        """Wait until no module has anything left, but for steps that are being thought out."""
        await self.manager.settle(*self.parts.running.keys() - {Thinker.name})

    def _unread_pictures(self) -> int:
        cursor = self.store.cursors().get("regions", 0)
        return self.manager.view().count_written([NodeType.IMAGE], after=cursor)


def _reply(node: Node, started: float) -> Reply:
    said, seconds = UtteranceRecord.of(node), time.perf_counter() - started
    kind, evidence = said.kind or "answer", list(said.evidence)
    return Reply(
        node.id,
        node.content,
        kind,
        evidence,
        seconds,
        said.error,
        is_deferred(node),
        said.value,
        said.language,
    )


def _storable(text: str) -> str:
    """A command line or JSON can carry lone surrogates, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()

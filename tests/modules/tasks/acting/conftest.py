import uuid
from contextlib import AsyncExitStack

import pytest

from agent import Runtime, Settings
from graph_store import check_store
from modules.protocols.plans import actions_of


class Helper:
    """A person who talks with a runtime. `say` gives the last reply's text."""

    expects_faults = False
    conversation = None

    def __init__(self, folder, stack):
        self.folder, self._stack, self.options = folder, stack, {}

    async def start(self, **settings):
        await self._stack.aclose()
        runtime = Runtime(self.folder, Settings(llm="none", **settings))
        self.runtime = await self._stack.enter_async_context(runtime)
        self.manager = runtime.manager
        return self if self.conversation else self.anew()

    def anew(self, **options):
        self.conversation, self.options = uuid.uuid4().hex, options
        return self

    async def say(self, *turns):
        for turn in turns:
            self.reply = await self.runtime.ask(turn, self.conversation, **self.options)
            await self.manager.settle()
        return self.reply.text

    @property
    def graph(self):
        return self.manager.view()

    @property
    def plan(self):
        return [p for p in self.graph.nodes("plan") if p.attributes["module"] == "tasks"][-1]

    @property
    def results(self):
        pairs = actions_of(self.graph, self.plan)
        return [
            (action.content, outcome and outcome.attributes["result"]) for action, outcome in pairs
        ]

    @property
    def remarks(self):
        return [n.content for n in self.graph.nodes("utterance") if n.attributes.get("is_remark")]

    def thing(self, name):
        return next(node for node in self.graph.nodes("thing") if node.content == name)

    def around(self, name):
        edges = self.graph.edges(self.thing(name).id)
        return {edge.relation: self.graph.node(edge.target).content for edge in edges}


@pytest.fixture
async def helper_in(shared_language, studio):
    async with AsyncExitStack() as stack:
        helpers = []

        async def helper_in(folder, **settings):
            helpers.append(Helper(folder, stack))
            return await helpers[-1].start(**settings)

        yield helper_in
        faults = [fault.content for helper in helpers for fault in helper.graph.nodes("fault")]
    assert faults == [] or helpers[0].expects_faults
    assert [problem for helper in helpers for problem in check_store(helper.folder)] == []


@pytest.fixture
async def helper(helper_in, office):
    return await helper_in(office)

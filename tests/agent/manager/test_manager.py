import asyncio
import threading

import pytest

from agent import Manager
from graph_store import Change, Node, TourgraphError
from modules import Module, ServiceUnavailableError


def pings(*ids):
    return Change([Node(id, "ping", id, observed_at=1) for id in ids])


class Echo(Module):
    name, types = "echo", ("ping",)

    def __init__(self, **settings):
        vars(self).update(settings)
        self.seen = []

    async def process(self, nodes, graph):
        self.seen += [node.id for node in nodes]
        return Change([await self.reply(node) for node in nodes])

    async def reply(self, node):
        return node.derive(self.name, node.content)


async def run(store, modules, change):
    async with Manager(store, modules) as manager:
        await manager.add(change)
        await manager.settle()
    return store.view()


def texts(graph, type):
    return sorted(node.content for node in graph.nodes(type))


async def test_a_node_sets_off_a_cascade(store):
    graph = await run(store, [Echo(), Echo(name="second", types=("echo",))], pings("a"))
    (last,) = graph.nodes("second")
    assert last.stamp.author == "second"
    assert graph.node(last.derived_from[0]).derived_from == ("a",)


async def test_each_node_takes_effect_once_across_restarts(store):
    await run(store, [Echo()], pings("a"))
    store.add(pings("b"))
    again = Echo()
    await run(store, [again], pings("a", "c"))
    assert again.seen == ["b", "c"]


async def test_a_module_may_start_from_now(store):
    store.add(pings("old"))
    assert texts(await run(store, [Echo(from_history=False)], pings("new")), "echo") == ["new"]


async def test_a_fault_loses_only_its_own_node(store):
    class Picky(Echo):
        async def reply(self, node):
            if node.id == "b":
                raise ValueError("not b")
            return await super().reply(node)

    graph = await run(store, [Picky(batch_size=10), Echo(name="other")], pings(*"abc"))
    assert texts(graph, "echo") == ["a", "c"]
    assert texts(graph, "other") == ["a", "b", "c"]
    assert texts(graph, "fault") == ["ValueError: not b"]


async def test_a_hung_module_becomes_a_fault(store):
    release = threading.Event()

    class Hung(Module):
        name, types, timeout = "hung", ("ping",), 0.05

        def process(self, nodes, graph):
            release.wait()

    graph = await run(store, [Hung()], pings("a"))
    release.set()
    assert "no result after" in texts(graph, "fault")[0]


@pytest.mark.parametrize("branches", [1, 2])
async def test_a_runaway_cascade_is_cut_and_reported(store, branches):
    class Loop(Module):
        name, types, batch_size = "loop", ("ping",), 500

        async def process(self, nodes, graph):
            return Change([n.derive("ping", key=key) for n in nodes for key in range(branches)])

    graph = await run(store, [Loop()], pings("a"))
    assert "runaway" in texts(graph, "fault")[0]


async def test_work_is_kept_while_a_service_is_down(store):
    class Down(Echo):
        async def reply(self, node):
            raise ServiceUnavailableError("down")

    with pytest.raises(ServiceUnavailableError):
        await run(store, [Down()], pings("a"))
    graph = await run(store, [Echo()], Change())
    assert (texts(graph, "echo"), texts(graph, "fault")) == (["a"], [])


async def test_a_module_waits_for_those_it_builds_on(store):
    class Slow(Echo):
        async def reply(self, node):
            await asyncio.sleep(0.05)
            return await super().reply(node)

    class Counter(Module):
        name, types, after = "counter", ("ping",), ("echo",)

        async def process(self, nodes, graph):
            return Change([nodes[0].derive("count", str(len(graph.derived(nodes[0].id))))])

    assert texts(await run(store, [Counter(), Slow()], pings("a", "b")), "count") == ["1", "1"]


async def test_background_work_gives_way_to_a_turn(store):
    background, may_run = Echo(background=True), threading.Event()
    async with Manager(store, [background, Echo(name="quick")], may_run=may_run) as manager:
        with manager.turn():
            await manager.add(pings("a"))
            await manager.settle("quick")
            assert (background.seen, may_run.is_set()) == ([], False)
        await manager.settle()
        assert (background.seen, may_run.is_set()) == (["a"], True)


async def test_catching_up_ends_although_more_keeps_coming(store):
    class Swamped(Echo):
        async def reply(self, node):
            await manager.add(pings(f"{node.id}+"))
            return await super().reply(node)

    modules = [Swamped(background=True), Echo(name="second", types=("echo",))]
    async with Manager(store, modules) as manager:
        await manager.add(pings("a"))
        await manager.catch_up()
        assert "a" in texts(manager.view(), "second")


async def test_changes_that_come_together_all_land(store):
    async with Manager(store) as manager:
        numbers = await asyncio.gather(*(manager.add(pings(str(n))) for n in range(200)))
    assert sorted(numbers) == list(range(1, 201))


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ([Echo(), Echo()], "two modules"),
        ([Echo(after=("absent",))], "not loaded"),
        ([Echo(after=("b",)), Echo(name="b", after=("echo",))], "each other"),
        ([Echo(types="ping")], "tuple"),
    ],
)
def test_a_wrong_set_of_modules_is_refused(store, modules, message):
    with pytest.raises(TourgraphError, match=message):
        Manager(store, modules)


async def test_a_live_module_is_not_given_what_an_earlier_run_left(store):
    class Greeter(Module):
        name, types, batch_size, is_live = "greeter", ("knock",), 10, True

        def process(self, nodes, graph):
            return Change([node.derive("answer", "hello") for node in nodes])

        def on_stale(self, node, graph):
            return Change([node.derive("answer", "too late")])

    store.add(Change([Node("knock:1", "knock", observed_at=1)]))
    async with Manager(store, [Greeter()]) as manager:
        await manager.add(Change([Node("knock:2", "knock", observed_at=2)]))
        await manager.settle()
    assert [node.content for node in store.view().nodes("answer")] == ["too late", "hello"]

"""The promises that sharing commits must not break."""

import asyncio
import sqlite3
import threading
from dataclasses import replace

import pytest

from agent import Manager
from graph_store import Change, Edge, Erasure, Node, StoreError
from modules import Module


def pings(count):
    return Change([Node(f"{n:02}", "ping", observed_at=n) for n in range(count)])


def module(work, *, plain=False, **settings):
    """One that takes a node at a time, as `async def` or as a plain `def`."""

    class Plain(Module):
        def process(self, nodes, graph):
            (node,) = nodes
            return work(node, graph)

    class Async(Plain):
        async def process(self, nodes, graph):
            return super().process(nodes, graph)

    made = Plain() if plain else Async()
    vars(made).update({"name": "echo", "types": ("ping",), **settings})
    return made


def echo(node, graph):
    return Change([node.derive("echo", node.id)])


async def run(store, modules, change):
    async with Manager(store, modules) as manager:
        await manager.add(change)
        await manager.settle()
    return store.view()


def contents(graph, type):
    return [node.content for node in graph.nodes(type)]


both_ways = pytest.mark.parametrize("plain", [False, True])


async def test_nothing_is_told_shown_or_acted_on_before_it_is_on_disk(store):
    acted, reached, disk = [], threading.Event(), threading.Event()

    def wait_for_disk(statement):
        if statement == "COMMIT":
            reached.set()
            disk.wait(10)

    async with Manager(store, [module(lambda node, _: acted.append(node.id))]) as manager:
        store._writer.set_trace_callback(wait_for_disk)
        states = manager.changes()
        await anext(states)
        waits = [manager.add(pings(1)), manager.wait_for("00"), anext(states)]
        tasks = [asyncio.ensure_future(wait) for wait in waits]
        assert await asyncio.to_thread(reached.wait, 10)
        done, _ = await asyncio.wait(tasks, timeout=0.02)
        assert (done, acted, manager.view().nodes()) == (set(), [], [])
        disk.set()
        await asyncio.gather(*tasks)
        await manager.settle()
    assert acted == ["00"]


async def test_a_commit_that_fails_at_its_end_is_not_acknowledged(store):
    def refuse_commit(action, word, *_):
        return sqlite3.SQLITE_DENY if word == "COMMIT" else sqlite3.SQLITE_OK

    async with Manager(store) as manager:
        store._writer.set_authorizer(refuse_commit)
        waiting = asyncio.create_task(manager.wait_for("00"))
        for wait in (manager.add(pings(1)), waiting):
            with pytest.raises(StoreError, match="cannot write"):
                await wait
        assert manager.view().nodes() == []
        store._writer.set_authorizer(None)
        await manager.add(pings(2))
        assert len(manager.view().nodes()) == 2


@both_ways
async def test_waiting_nodes_share_commits(store, plain, monkeypatch):
    monkeypatch.setattr("agent.manager._calls._RUN_SECONDS", 60)
    graph = await run(store, [module(echo, plain=plain)], pings(20))
    assert contents(graph, "echo") == [f"{n:02}" for n in range(20)]
    assert graph.seq == 2


@both_ways
async def test_a_call_sees_all_earlier_output(store, plain):
    def count_later(node, graph):
        count = len(graph.nodes("count")) if node.id >= "05" else int(node.id)
        return Change([node.derive("count", str(count))])

    graph = await run(store, [module(count_later, plain=plain)], pings(8))
    assert contents(graph, "count") == list("01234567")


@both_ways
async def test_a_slow_call_does_not_hold_back_earlier_output(store, plain):
    release = threading.Event()

    def slow(node, graph):
        if node.id == "02":
            release.wait(10)
        return echo(node, graph)

    class Slow(Module):
        name, types = "echo", ("ping",)

        async def process(self, nodes, graph):
            return await asyncio.to_thread(slow, nodes[0], graph)

    async with Manager(store, [module(slow, plain=True) if plain else Slow()]) as manager:
        await manager.add(change := pings(4))
        await manager.wait_for(change.nodes[1].derive("echo").id)
        assert contents(manager.view(), "echo") == ["00", "01"]
        release.set()
        await manager.settle()
    assert len(store.view().nodes("echo")) == 4


@both_ways
@pytest.mark.parametrize("misdeed", ["raises", "bad node", "bad edge", "hangs"])
async def test_a_fault_in_a_run_loses_only_its_own_node(store, plain, misdeed):
    def work(node, graph):
        change = echo(node, graph)
        if node.id == "02":
            if misdeed == "raises":
                raise ValueError
            if misdeed == "hangs":
                threading.Event().wait(0.35)
            if misdeed == "bad node":
                change.nodes.append(replace(node.derive("bad"), probability=2))
            if misdeed == "bad edge":
                change.edges.append(Edge(node.id, "to", "nowhere"))
        return change

    timeout = 0.3 if misdeed == "hangs" else 60
    graph = await run(store, [module(work, plain=plain, timeout=timeout)], pings(5))
    assert contents(graph, "echo") == ["00", "01", "03", "04"]
    assert [fault.derived_from for fault in graph.nodes("fault")] == [("02",)]


async def test_a_later_call_cannot_alter_an_earlier_output(store):
    seen = []

    def work(node, graph):
        seen.append(node.id)
        total = Node("total", "total", observed_at=0, attributes={"seen": seen})
        return Change([node.derive("so far", seen=seen)], revisions=[total] * (len(seen) % 2))

    graph = await run(store, [module(work)], pings(4))
    assert [len(node.attributes["seen"]) for node in graph.nodes("so far")] == [1, 2, 3, 4]
    assert [len(node.attributes["seen"]) for node in graph.history("total")] == [1, 3]


async def test_a_run_stops_short_of_the_module_that_it_comes_after(store):
    order = []
    first = module(lambda node, _: order.append(("first", node.id)), name="first", acts=True)
    second = module(lambda node, _: order.append(("second", node.id)), after=("first",))
    await run(store, [second, first], pings(6))
    for id in (node.id for node in pings(6).nodes):
        assert order.index(("first", id)) < order.index(("second", id))


async def test_a_run_does_not_bring_back_what_was_erased_meanwhile(store, monkeypatch):
    monkeypatch.setattr("agent.manager._calls._RUN_SECONDS", 60)

    class Forgetful(Module):
        name, types = "echo", ("ping",)

        async def process(self, nodes, graph):
            if nodes[0].id == "02" and manager.view().node("00"):
                await manager.erase(lambda _: Erasure(["00"]))
            return echo(nodes[0], graph)

    store.add(pings(4))
    async with Manager(store, [Forgetful()]) as manager:
        await manager.settle()
    assert contents(store.view(), "echo") == ["01", "02", "03"]


async def test_a_stalled_module_goes_on_as_soon_as_the_store_works(store, monkeypatch):
    def full(*_, **__):
        raise StoreError("full")

    monkeypatch.setattr("agent.manager._runner._FIRST_RETRY", 600)
    store.add(pings(1))
    async with asyncio.timeout(30), Manager(store, [module(echo)]) as manager:
        with monkeypatch.context() as patch:
            patch.setattr(store, "commit", full)
            with pytest.raises(StoreError, match="full"):
                await manager.settle()
        await manager.add(pings(2))
        await manager.settle()
    assert contents(store.view(), "echo") == ["00", "01"]

"""Modules that misbehave in other ways than those in the manager's own tests."""

import asyncio
import sys
import time
from functools import reduce

import pytest

from agent import Manager
from graph_store import Change, Node, check_store
from modules import Module


class Echo(Module):
    name, types = "echo", ("ping",)

    async def process(self, nodes, graph):
        return Change([node.derive(self.name, node.id) for node in nodes])


async def waits_for_ever(node):
    await asyncio.Event().wait()


async def blocks_the_loop(node):
    time.sleep(0.3)


async def is_cancelled(node):
    raise asyncio.CancelledError


async def exits(node):
    sys.exit(1)


async def recurses(node):
    await recurses(node)


async def returns_a_node(node):
    return node


async def writes_too_much(node):
    return Change([node.derive("bad", "a" * 32_000_001)])


def writing(**fields):
    async def writes(node):
        return Change([Node("bad", "bad", **{"observed_at": 1, **fields})])

    return writes


@pytest.mark.parametrize(
    ("misdeed", "fault"),
    [
        (waits_for_ever, "no result after"),
        (blocks_the_loop, "no result after"),
        (is_cancelled, "CancelledError"),
        (exits, "SystemExit"),
        (recurses, "RecursionError"),
        (returns_a_node, "not a Change"),
        (writing(attributes=reduce(lambda inner, _: {"a": inner}, range(101), {})), "nested"),
        (writes_too_much, "larger"),
        (writing(observed_at=10**400), "InvalidChangeError"),
    ],
)
async def test_a_misdeed_is_one_fault_and_everything_goes_on(store, misdeed, fault):
    class Bad(Echo):
        name, timeout = "bad module", 0.25 if "no result" in fault else 60

        async def process(self, nodes, graph):
            return await (
                misdeed(nodes[0]) if nodes[0].id == "a" else super().process(nodes, graph)
            )

    async with asyncio.timeout(30), Manager(store, [Bad(), Echo()]) as manager:
        await manager.add(Change([Node(id, "ping", observed_at=1) for id in "ab"]))
        await manager.settle()
    graph = store.view()
    (reported,) = graph.nodes("fault")
    assert (reported.derived_from, fault in reported.content) == (("a",), True)
    assert [node.content for node in graph.nodes("bad module")] == ["b"]
    assert len(graph.nodes("echo")) == 2
    assert check_store(store.folder) == []


async def test_a_module_that_revises_its_own_input_for_ever_is_cut(store):
    class Restless(Module):
        name, types, revisions = "restless", ("ping",), True

        async def process(self, nodes, graph):
            return Change(revisions=[Node("a", "ping", f"{nodes[0].content}+", observed_at=1)])

    async with Manager(store, [Restless()]) as manager:
        await manager.add(Change([Node("a", "ping", observed_at=1)]))
        await manager.settle()
    assert ["runaway" in node.content for node in store.view().nodes("fault")] == [True]

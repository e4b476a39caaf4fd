"""The store against dictionaries, over any order of changes, erasures and reopenings."""

import shutil
import tempfile
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from graph_store import Change, Edge, Erasure, InvalidChangeError, Node, Store, check_store
from tests.rounds import ROUNDS

pytestmark = pytest.mark.slow

IDS = st.sampled_from("abc")
NODES = st.builds(
    Node,
    IDS,
    st.just("note"),
    st.sampled_from(["", "é\0"]),
    observed_at=st.sampled_from([1.0, 2.0]),
    attributes=st.sampled_from([{}, {"n": [1, None]}]),
    derived_from=st.sampled_from([(), (), ("a",), ("b",)]),
    by_person=st.booleans(),
)
EDGES = st.builds(Edge, IDS, st.just("near"), IDS, st.sampled_from([0.5, 1.0]), st.booleans())


def ends(edge):
    return edge.source, edge.target


def put(entries, key, value, *, stands):
    """An entry is the last word on a key, and whether it stands or was taken back."""
    if key in entries and entries[key][0].by_person > value.by_person:
        return False
    if stands or key in entries:
        entries[key] = value, stands
    return key in entries


def standing(entries):
    return [value for value, stands in entries.values() if stands]


class StoreAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.store = Store(self.folder, write=True)
        self.nodes, self.edges, self.derivations, self.past = {}, {}, set(), {}

    def teardown(self):
        self.store.close()
        problems = check_store(self.folder)
        shutil.rmtree(self.folder)
        assert problems == []

    def sourced(self, node):
        return replace(node, derived_from=tuple(id for id in node.derived_from if id in self.nodes))

    def write(self, node, *, stands=True):
        if is_written := put(self.nodes, node.id, node, stands=stands):
            self.derivations |= {(source, node.id) for source in node.derived_from}
        return is_written

    @rule(nodes=st.lists(NODES, min_size=1, max_size=3))
    def add(self, nodes):
        nodes = list(map(self.sourced, nodes))
        self.store.add(Change(nodes))
        for node in nodes:
            if node.id not in self.nodes:
                self.write(node)

    @rule(node=NODES)
    def revise(self, node):
        self.store.add(Change(revisions=[node := self.sourced(node)]))
        self.write(node)

    @rule(node=NODES)
    def retract(self, node):
        self.store.add(Change(retracted_nodes=[node := self.sourced(node)]))
        if self.write(node, stands=False):
            for edge in standing(self.edges):
                if node.id in ends(edge):
                    self.edges[ends(edge)] = edge, False

    @rule(edge=EDGES, node=NODES)
    def revise_and_link(self, edge, node):
        """An edge to nothing takes the whole change with it."""
        is_valid = set(ends(edge)) <= {*self.nodes, node.id}
        with nullcontext() if is_valid else pytest.raises(InvalidChangeError):
            self.store.add(Change(edges=[edge], revisions=[node := self.sourced(node)]))
        if is_valid:
            self.write(node)
            if all(self.nodes[end][1] for end in ends(edge)):
                put(self.edges, ends(edge), edge, stands=True)

    @rule(edge=EDGES)
    def unlink(self, edge):
        self.store.add(Change(retracted_edges=[edge]))
        put(self.edges, ends(edge), edge, stands=False)

    @rule(id=IDS)
    def erase(self, id):
        self.store.erase(Erasure([id]))
        gone = {id}
        while more := {node for source, node in self.derivations if source in gone} - gone:
            gone |= more
        self.derivations = {pair for pair in self.derivations if gone.isdisjoint(pair)}
        for nodes, edges in ((self.nodes, self.edges), *self.past.values()):
            for key in gone:
                nodes.pop(key, None)
            for key in [key for key in edges if gone.intersection(key)]:
                del edges[key]

    @rule()
    def reopen(self):
        self.store.close()
        self.store = Store(self.folder, write=True)

    @invariant()
    def every_state_reads_as_the_models(self):
        now = self.store.view()
        state = dict(self.nodes), dict(self.edges)
        assert self.past.setdefault(now.seq, state) == state, "a change without a number"
        for seq, (nodes, edges) in self.past.items():
            graph, live = now.at(seq), {node.id: node for node in standing(nodes)}
            assert graph.nodes("note") == sorted(live.values(), key=lambda n: (n.observed_at, n.id))
            assert [graph.node(id) for id in "abc"] == [live.get(id) for id in "abc"]
            assert graph.edges() == sorted(standing(edges), key=ends)


TestStoreAndModel = StoreAndModel.TestCase
TestStoreAndModel.settings = settings(max_examples=15 * ROUNDS, stateful_step_count=25)

"""One turn's changes to things. A visitor's are gathered in a proposal."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from graph_store import Change, GraphView, Memory, Node, NodeType
from modules.protocols.proposals import needs_approval, propose, proposed_nodes, waiting_proposals
from modules.services.things import (
    as_reported,
    present_things,
    state_words,
    things_change,
    whereabouts,
)
from modules.tasks.acting._scenes import AGENT
from verbalizer.voice import say

_MOST_TOLD = 8


def proposed_things(proposal: Node) -> list[Node]:
    return [node for node in proposed_nodes(proposal) if node.type == NodeType.THING]


class Ledger:
    """Within a visitor's conversation, the world is as the visitor has said."""

    def __init__(
        self, graph: GraphView, memory: Memory, conversations: Collection[str | None]
    ) -> None:
        self._graph, self._memory = graph, memory
        self._proposals = [
            proposal
            for proposal in waiting_proposals(graph)
            if proposal.conversation in conversations
            if 0 < len(proposed_things(proposal)) == len(proposed_nodes(proposal))
        ]
        self._unapproved = {t.id: t for p in self._proposals for t in proposed_things(p)}
        present = present_things(graph, memory, self._unapproved.values())
        self.things = {thing.id: thing for thing in present}
        self._needed: dict[str, Node] = {}
        self._told: dict[str, Node] = {}

    def need(self, things: Iterable[Node]) -> None:
        for thing in things:
            self.things[thing.id] = thing
            if thing.stored is None and thing.tour and not thing.by_person:
                self._needed[thing.id] = thing

    def tell(self, id: str, utterance: Node, **changes: Any) -> None:
        self.things[id] = self._told[id] = as_reported(
            self.things[id], utterance, self._memory, **changes
        )

    def waits_for_approval(self, cause: Node) -> bool:
        return bool(self._unapproved or (self._told and needs_approval(cause)))

    def change(self, cause: Node) -> Change:
        needed = {  # They are forgotten with the turn that needed them.
            id: replace(thing, derived_from=(*thing.derived_from, cause.id))
            for id, thing in self._needed.items()
        }
        if not (self._told and self.waits_for_approval(cause)):
            return things_change(self._graph, (needed | self._told).values())
        change = things_change(self._graph, needed.values())
        things = list((self._unapproved | self._told).values())
        clauses = [
            clause
            for thing in [thing for thing in things if thing.id != AGENT][:_MOST_TOLD]
            for clause in (
                whereabouts(thing, self.things.values(), self._memory, "a visitor's"),
                state_words(thing),
            )
        ]
        change.nodes.append(propose(cause, say(*clauses), Change(revisions=things)))
        change.retracted_nodes += self._proposals
        return change

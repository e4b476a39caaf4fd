"""The graph as an outsider may see it: what the robot knows, and no talk but their own."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from graph_store._model import Node
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType

_QUOTED = {NodeType.UTTERANCE, NodeType.PLAN, NodeType.STEP, NodeType.ACTION, NodeType.OUTCOME}
_TALK = _QUOTED | {
    *(NodeType.HYPOTHESIS, NodeType.INTENT, NodeType.DRAFT, NodeType.PROPOSAL),
    *(NodeType.FINDING, NodeType.EXAMPLE, NodeType.FAULT, NodeType.ALERT),
}
_KNOWLEDGE = set(NodeType) - _TALK


class Audience:
    def __init__(self, graph: GraphView, conversations: Collection[str]) -> None:
        self._graph, self._own = graph, frozenset(conversations)

    def shown(self, nodes: Iterable[Node]) -> list[Node]:
        """Those that it may see. A name, note or correction comes without the turn behind it."""
        visible = [node for node in nodes if self._may_see(node)]
        sources = self._graph.by_id({id for node in visible for id in node.derived_from})
        known = {id for id, source in sources.items() if self._may_see(source)}
        return [
            replace(
                node,
                conversation=node.conversation if node.conversation in self._own else None,
                derived_from=tuple(id for id in node.derived_from if id in known),
            )
            for node in visible
        ]

    def by_id(self, ids: Collection[str]) -> dict[str, Node]:
        return {node.id: node for node in self.shown(self._graph.by_id(ids).values())}

    def _may_see(self, node: Node) -> bool:
        if node.type in _KNOWLEDGE:
            return True
        if node.conversation in self._own:
            # A reply may tell what someone else has asked for, and so may its draft.
            sources = self._graph.by_id(node.derived_from).values()
            return node.type != NodeType.DRAFT and not any(
                source.type in _QUOTED and source.conversation not in self._own
                for source in sources
            )
        return node.type not in _TALK and node.conversation is None and node.id not in self._of_talk

    @cached_property
    def _of_talk(self) -> set[str]:
        """For other modules' types, of which only the origin is known."""
        return self._graph.descendants([n.id for type in _TALK for n in self._graph.nodes(type)])

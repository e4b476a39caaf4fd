"""Which changes of a graph came from which turn of a conversation."""

from collections import defaultdict
from collections.abc import Iterable

from graph_store import GraphView, Node, NodeType
from modules.protocols.dialogue import is_from_person

TURN_TYPES = frozenset(
    {
        NodeType.UTTERANCE,
        NodeType.HYPOTHESIS,
        NodeType.INTENT,
        NodeType.DRAFT,
        NodeType.ALERT,
        NodeType.FINDING,
        NodeType.ACTION,
        NodeType.FAULT,
    }
)
"""No other conversation's answers depend on these."""
_SENSED = (NodeType.POSITION, NodeType.IMAGE, NodeType.REGIONS, NodeType.ENTITY)
_REDRAWN = (NodeType.MAP, NodeType.ALIGNMENT)
"""Made again after a correction, without naming it as a source."""


class History:
    def __init__(self, graph: GraphView) -> None:
        self.questions: list[Node] = []
        """All that people said, in the order written."""
        self._caused: dict[str, list[Node]] = defaultdict(list)
        turn_of: dict[str, str] = {}
        types: dict[int, set[str]] = defaultdict(set)
        latest_cause: str | None = None
        for node in graph.revisions(without=_SENSED):
            types[node.stamp.seq].add(node.type)
            is_new = node.stamp.revision == 1
            if is_new and node.type == NodeType.UTTERANCE and is_from_person(node):
                self.questions.append(node)
                turn_of[node.id] = node.id
            source = next(iter(node.derived_from), "")
            turn = turn_of.get(source) or turn_of.get(node.id)
            if node.type in _REDRAWN:
                turn, is_new = latest_cause, False
            elif node.type not in TURN_TYPES:
                latest_cause = turn
            if turn:
                self._caused[turn].append(node)
                # A place stays the tour's own, whoever has named or corrected it.
                if is_new and node.type not in (NodeType.PLACE_NAME, NodeType.SIGHTING):
                    turn_of[node.id] = turn
        self.mere_talk = {
            seq for seq, written in types.items() if TURN_TYPES >= written != {NodeType.FAULT}
        }
        """The changes that left the robot's memory as it was."""

    def caused_by(self, question: Node) -> list[Node]:
        """Itself, its reply, and each revision that it led to: a note, a correction, a name."""
        return self._caused[question.id]

    def changes_of(self, questions: Iterable[Node]) -> set[int]:
        return {node.stamp.seq for question in questions for node in self.caused_by(question)}

    def names_a_stop(self, question: Node) -> bool:
        """The visits were worked out from such a name, so it cannot be taken away alone."""
        return any(node.type == NodeType.PLACE_NAME for node in self.caused_by(question))

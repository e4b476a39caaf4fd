"""A wizard's answers, as they are written in the graph."""

from collections.abc import Iterable

from graph_store import GraphView, NodeType
from graph_store.records import ExampleRecord

IN_A_PROMPT = 3


def examples_for_prompt(graph: GraphView) -> list[tuple[str, str]]:
    """Questions with their answers. They are the oldest, so that the prompt stays the same."""
    nodes = graph.nodes(NodeType.EXAMPLE, limit=IN_A_PROMPT)
    return [(node.content, ExampleRecord.of(node).response) for node in nodes]


def as_lines(examples: Iterable[tuple[str, str]]) -> str:
    return "\n".join(" ".join(f"Q: {asked} A: {answer}".split()) for asked, answer in examples)

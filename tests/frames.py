"""Saying a meaning in place of words, so that no parser is needed."""

import time
import uuid

from graph_store import Change, Node, read_memory
from modules.dialogue.understanding._routing import route
from modules.dialogue.understanding.parser.transitions import with_spans
from modules.protocols.dialogue import reply_id
from modules.protocols.dialogue_state import read_state
from modules.protocols.intent import Intent
from modules.protocols.meaning import Span, read_frames
from modules.services.names import linker_of


def linked(meaning, graph):
    linker = linker_of(read_memory(graph))

    def link(op, span):
        return Span(span.text, linker.link(span.text)) if op == "place" else span

    return tuple(with_spans(frame, link) for frame in read_frames(meaning))


async def say_meaning(manager, modules, meaning, conversation, is_sure=True, **said):
    """Gives the reply, if one of the modules made one. The utterance has no words to read."""
    graph, id = manager.view(), f"utterance:{uuid.uuid4().hex}"
    node = Node(
        id, "utterance", observed_at=time.time(), conversation=conversation, attributes=said
    )
    by_name = {module.name: module for module in modules}
    intent = route(
        Intent(linked(meaning, graph), is_sure=is_sure), node, read_state(graph, node), by_name
    )
    await manager.add(Change([node, intent.to_node(node)]))
    await manager.settle()
    return manager.view().node(reply_id(id))

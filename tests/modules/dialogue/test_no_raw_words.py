"""Only the parser reads what a person said. The paper's modes do too, and are not run here."""

import sys

import pytest

from graph_store import Node
from modules.dialogue.conversation import _talk
from modules.protocols.dialogue import is_from_person
from modules.protocols.operators import FRAME_KINDS, OPERATORS

pytestmark = pytest.mark.models

ALLOWED = {
    "modules.dialogue.understanding._module._understand",
    "modules.dialogue.understanding._module.process",  # It may ask a language model instead.
    "modules.dialogue.phrasing._module._messages",
    "modules.dialogue.conversation._talk.last_question",
    "modules.driving._module._last_go_ahead",  # The stop words.
}
FILLS = {
    "words": '"red folder"',
    "things": '(thing "desk")',
    "scope": '(place "kitchen")',
    "measure": "duration",
    "state": "open",
    "relation": "more_than",
    "bound": '(amount "two")',
    "motion": '(forward (amount "one meter"))',
    "go": '(go (place "lab 2"))',
}
PLANS = ['(do "bring the red folder to the kitchen")', '(howto "how do I make tea")', FILLS["go"]]


@pytest.fixture
def readers(monkeypatch):
    """The functions of the modules and the verbalizer that read a person's utterance."""
    found, slot = set(), Node.content

    def read(node):
        caller = sys._getframe(1)
        module = caller.f_globals.get("__name__", "")
        is_watched = module.startswith(("modules.", "verbalizer"))
        if is_watched and node.type == "utterance" and is_from_person(node):
            found.add(f"{module}.{caller.f_code.co_qualname.split('.<')[0].split('.')[-1]}")
        return slot.__get__(node)

    monkeypatch.setattr(Node, "content", property(read, slot.__set__))
    return found


def frames(*kinds):
    for name, operator in OPERATORS.items():
        if operator.type in kinds:
            required = [FILLS[max(types & FILLS.keys())] for types in operator.required]
            optional = [FILLS[type] for type in ("things", "scope") if type in operator.optional]
            yield f"({' '.join([name, *required, *optional])})"


async def test_no_module_reads_a_persons_words(mean, readers):
    for frame in frames(*FRAME_KINDS):
        await mean(frame, who="all")
    await mean(f"{FILLS['go']}|0.5", "yes", "last_question")
    await mean('(note "all is free")', is_visitor=True)
    for plan in PLANS:
        await mean(plan, "why", "repeat", "doing", "yes", *frames("step", "reply"), "stop")
    assert "modules.dialogue.conversation._talk.last_question" in readers
    assert readers - ALLOWED == set()


async def test_a_module_that_did_would_be_found(mean, readers, monkeypatch):
    source = "def peek(turn):\n    return turn.reply(turn.utterance.content)"
    exec(source, scope := {"__name__": _talk.__name__})
    monkeypatch.setitem(
        sys.modules[f"{_talk.__package__}._module"]._REPLIES, "clock", scope["peek"]
    )
    await mean("clock")
    assert readers - ALLOWED == {"modules.dialogue.conversation._talk.peek"}

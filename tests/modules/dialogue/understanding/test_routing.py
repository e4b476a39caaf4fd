from types import SimpleNamespace

import pytest

from graph_store import Node
from modules.dialogue.understanding._fallback import ask_language_model
from modules.dialogue.understanding._routing import route
from modules.protocols.dialogue_state import DialogueState
from modules.protocols.intent import Intent
from modules.protocols.meaning import Span, Term, read_frames
from modules.services.names import PlaceLinker
from tests.building import ScriptedModel

MODULES = {
    "answers": SimpleNamespace(frames=("ask",), follow_ups=()),
    "routes": SimpleNamespace(frames=("go",), follow_ups=("choose",)),
    "howto": SimpleNamespace(frames=("howto",), follow_ups=("step", "reply", "repeat")),
}
PLAN = Node("plan:1", "plan", observed_at=0, attributes={"module": "howto"})
GO = '(go (place "lab"))'


def routed(meaning, state=None, *, is_sure=True, tour=None, modules=MODULES, **said):
    utterance = Node("utterance:1", "utterance", observed_at=1, tour=tour, attributes=said)
    frames = read_frames(meaning) if isinstance(meaning, str) else (meaning,)
    return route(Intent(frames, is_sure=is_sure), utterance, state or DialogueState(), modules)


@pytest.mark.parametrize(
    ("meaning", "addressee"),
    [
        (GO, "routes"),
        (f"thanks {GO}", "routes"),
        (f"(never {GO})", "conversation"),
        (f'(later "at five" {GO})', "conversation"),
        (f"(where) {GO}", "answers"),
        (f"{GO} fire", "conversation"),
        ("next", "conversation"),
    ],
)
def test_a_frame_goes_to_the_module_that_declared_it(meaning, addressee):
    assert routed(meaning).addressee == addressee


def test_an_order_that_is_not_sure_reaches_no_module_that_acts():
    assert routed(GO, is_sure=False).addressee == "conversation"


def test_the_conversations_plan_takes_its_follow_ups_and_nothing_else():
    state = DialogueState(plan=PLAN)
    assert (routed("next", state).addressee, routed("next", state).is_awaited) == ("howto", True)
    assert (routed("repeat", state).addressee, routed("repeat", state).owner) == (
        "howto",
        "answers",
    )
    assert routed("(where)", state).addressee == "answers"


def test_a_yes_sets_going_what_was_offered_and_a_no_is_no_failed_step():
    state = DialogueState(pending=read_frames(GO), plan=PLAN)
    assert (routed("yes", state).addressee, str(routed("yes", state).frame)) == ("routes", GO)
    assert routed("no", state).addressee == "conversation"


def test_a_choice_completes_the_question_that_was_ambiguous():
    asked = Term("what", (Term("place", (Span("lab", ("a", "b")),)),))
    state = DialogueState(pending=(asked,), choices=("a", "b"))
    chosen = routed('(choose "the second" (nth "second"))', state).frame
    assert (chosen.op, chosen.terms[0].span.places) == ("what", ("b",))
    assert routed("yes", state).frame.op == "yes"


@pytest.mark.parametrize(("mode", "answerer"), [("verbal", "responder"), ("wizard", "wizard")])
def test_an_emergency_is_caught_in_every_mode(mode, answerer):
    assert routed("(where)", mode=mode).addressee == answerer
    assert routed("injury", mode=mode).addressee == "conversation"


def test_on_a_tour_a_bare_name_names_the_place():
    kitchen = routed('(choose "kitchen" (place "kitchen"))', tour="tour:1")
    assert (str(kitchen.frame), kitchen.is_sure) == ('(name "kitchen")', True)
    assert not routed('(choose "Everest" (place "Everest"))', tour="tour:1").is_sure


def test_a_plug_in_takes_over_a_frame():
    modules = MODULES | {"lights": SimpleNamespace(frames=("give_tour",), follow_ups=())}
    assert routed("give_tour", modules=modules).addressee == "lights"


@pytest.mark.parametrize(
    ("written", "is_taken"),
    [
        ('(seen (thing "sofa"))', True),
        ('(seen (thing "piano"))', False),
        ('(do "any sofa")', False),
        ("(seen duration)", False),
        ("Yes, there was a sofa.", False),
        ("none", False),
    ],
)
async def test_a_language_model_may_supply_only_a_well_typed_question(written, is_taken):
    intent = await ask_language_model(ScriptedModel(written), "Any sofa?", PlaceLinker(()))
    assert (intent and str(intent.frame)) == (written if is_taken else None)

import pytest

from modules.howto import Planner, formal
from modules.protocols.errors import DeadlineError
from modules.services.encoder import Encoder
from tests.modules.howto.scripted import ScriptedModel

pytestmark = pytest.mark.models

FRIED = "1. Heat some oil in a pan.\n2. Crack the egg into the pan.\n3. Fry the egg.\n"


@pytest.fixture(scope="module")
def original():
    planner = Planner(encoder=Encoder())
    planner.load()
    return planner


@pytest.fixture
def planner(original):
    def with_model(model=None, method="direct"):
        made = Planner(model=model, method=method)
        made._lookup = original._lookup
        return made

    return with_model


@pytest.mark.parametrize(
    ("asked", "source", "title"),
    [
        ("How do I repot this plant?", "library", "Repot a plant"),
        ("how do I unjam the printer", "library", "Clear a paper jam in the printer"),
        ("how do I replace a light bulb", "nearest", "Change a light bulb"),
        ("how does the coffee machine work?", "nearest", "Use the coffee machine"),
    ],
)
async def test_the_librarys_own_steps_are_never_rewritten(planner, asked, source, title):
    found = await planner(ScriptedModel()).plan(asked)
    assert (found.source, found.based_on, found.model_calls) == (source, (title,), 0)
    assert not found.is_checked and (title in found.caveat) == (source == "nearest")


@pytest.mark.parametrize("asked", ["unload the dishwasher", "fry an egg", "clean the oven"])
def test_a_similar_task_is_not_taken_for_the_same(planner, asked):
    assert planner().from_library(asked) is None


async def test_without_a_model_it_offers_the_nearest_or_admits_that_it_has_none(planner):
    near, far = await planner().plan("how to fry an egg"), await planner().plan("tune a piano")
    assert near.source == "nearest" and "“Boil an egg”" in near.caveat
    assert (far.source, far.steps, far.caveat) == ("none", (), "I have no instructions for that.")


async def test_a_new_task_in_a_pddl_domain_is_planned_and_checked(planner):
    found = await planner(ScriptedModel()).plan("how do I make a nice peppermint tea with sugar")
    assert (found.source, found.is_checked, found.model_calls) == ("planned", True, 0)
    assert "sugar" in found.steps[-1].text and not any("milk" in s.text for s in found.steps)
    task = formal.read_task(found.pddl.domain, found.pddl.problem)
    assert formal.validate(task, found.pddl.plan).is_valid
    assert not formal.validate(task, found.pddl.plan[1:]).is_valid


async def test_a_plan_that_does_not_validate_is_not_called_checked(planner, monkeypatch):
    search = formal.search
    monkeypatch.setattr(formal, "search", lambda task: search(task)[1:])
    found = await planner().plan("how do I make peppermint tea with sugar")
    assert found.source == "nearest" and not found.is_checked


async def test_a_model_writes_what_the_library_lacks_in_one_call(planner):
    model = ScriptedModel(FRIED)
    found = await planner(model).plan("How do I fry an egg?")
    assert [step.text for step in found.steps] == [line[3:] for line in FRIED.splitlines()]
    assert (found.source, found.model_calls, found.is_checked) == ("written", 1, False)
    assert "not been checked" in found.caveat and found.based_on[0] == "Boil an egg"
    assert len(found.pddl.plan) == 3 and found.is_valid and "pan" in found.needs
    said = [message.content for message in model.requests[0].messages]
    assert said[-1] == "How to fry an egg" and "Lower the egg in" in said[-2]


async def test_a_plan_about_something_else_does_not_validate(planner):
    found = await planner(ScriptedModel("1. Paint the fence.\n")).plan("How do I fry an egg?")
    assert (found.source, found.is_valid) == ("written", False)


async def test_the_papers_planner_has_a_pddl_plan_worded(planner):
    model = ScriptedModel("1. (heat oil pan)\n2. (Crack egg pan)\n3. (fry egg)", FRIED)
    found = await planner(model, "digger").plan("How do I fry an egg?")
    planning, wording = (request.messages[-1].content for request in model.requests)
    assert "Goal: (fried egg)\nActions: (" in planning and "2. (crack egg pan)" in wording
    assert (found.model_calls, len(found.steps), found.is_valid) == (2, 3, True)


@pytest.mark.parametrize("reply", [DeadlineError("too slow"), "I am only a model."])
async def test_when_the_model_fails_it_says_so(planner, reply):
    found = await planner(ScriptedModel(reply)).plan("How do I fry an egg?")
    assert found.source == "nearest" and found.caveat.startswith("My language model could not")

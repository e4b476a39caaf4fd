import asyncio

import pytest

import prompts
from agent.research.tuning.agreement import agrees
from agent.research.tuning.examples import Example
from agent.research.tuning.measures import Measures, Split
from agent.research.tuning.results import has_overfitted
from agent.research.tuning.states import States
from graph_store import Store
from tests.building import ScriptedModel
from verbalizer import Parameters
from verbalizer.tuning import Measured, Search

EXAMPLES = [Example(f"Question {n}?", f"Answer {n}.") for n in range(12)]


class Scorer(ScriptedModel):
    async def loss(self, request, reply, *, reuse=True):
        self.requests.append((request.messages, reply))
        return float(len(reply))


@pytest.fixture
def measures(office):
    with Store(office) as store, States(store.view()) as states, asyncio.Runner() as runner:

        def measures(examples, model, *arguments, **options):
            return Measures(Split.of(examples), states, model, runner, *arguments, **options)

        yield measures


def test_the_three_parts_share_no_example():
    split = Split.of([*EXAMPLES, *(Example(e.text.upper(), e.response) for e in EXAMPLES)])
    parts = [{e.response for e in part} for part in (split.shown, split.tuned_on, split.held_out)]
    assert list(map(len, parts)) == [3, 7, 2]
    assert len(set.union(*parts)) == 12
    assert Split.of(EXAMPLES[:1], 0.9).tuned_on == EXAMPLES[:1]


@pytest.mark.parametrize(
    "replaced", [{}, {"examples": "Q: Question 5?\nA: Answer 5.\nQ: Question 6? A: Answer 6."}]
)
def test_no_example_is_in_the_prompt_that_scores_it(measures, replaced):
    model, repeated = Scorer(), Example("Again?", "Once more.", (("again?", "Once more."),))
    measures([*EXAMPLES, EXAMPLES[0], repeated], model, prompts=replaced)(Parameters(), {})
    assert len(model.requests) == 10
    for messages, reply in model.requests:
        whole = " ".join(message.content for message in messages)
        assert reply not in whole
        assert "A: Answer" in whole


def test_nor_is_one_that_copies_a_built_in_example(measures):
    asked, said = prompts.fill("examples").splitlines()[0].removeprefix("Q: ").split(" A: ")
    model = Scorer()
    measures([Example(asked, said)], model)(Parameters(), {})
    assert said not in model.requests[0][0][0].content
    assert "saddle" in model.requests[0][0][0].content


def test_no_text_is_scored_twice(measures):
    model = Scorer()
    measure = measures(EXAMPLES, model, mode="triples")
    first = measure(Parameters(), {})
    # Triples have no voice, so these parameters give the same text.
    second = measure(Parameters(self_reference="I"), first.memo)
    assert (second.figures, second.memo, len(model.requests)) == (first.figures, {}, 9)
    assert measure(Parameters(time=False), first.memo).figures["length"] < first.figures["length"]
    assert len(model.requests) == 18


def test_each_example_is_scored_in_its_own_state_and_conversation(measures):
    model = Scorer()
    early = Example("Where?", "Nowhere.", (("Hello", "Hi."),), state=0)
    measures([early, Example("What?", "A fridge.")], model)(Parameters(), {})
    scored = {
        reply: [message.content for message in messages] for messages, reply in model.requests
    }
    assert scored["Nowhere."][1:] == ["Hello", "Hi.", "Where?"]
    assert "fridge" not in scored["Nowhere."][0]
    assert "fridge" in scored["A fridge."][0]


@pytest.mark.parametrize(("held_out", "expected"), [(1, False), (-1, True)])
def test_doing_worse_on_held_out_examples_is_noticed(held_out, expected):
    def measure(parameters, memo):
        loss = float(parameters == Parameters())
        return Measured({"loss": loss, "held_out_loss": held_out * loss})

    search = Search({"loss": "minimize"})
    list(search.run(3, measure))
    assert has_overfitted(search) == expected


def test_accuracy_is_the_share_of_answers_that_agree(measures):
    examples = [Example("A fridge?", "Yes."), Example("A harp?", "No, none.")]
    figures = measures(examples, ScriptedModel("Yes, I saw one."), ["accuracy"])(Parameters(), {})
    assert figures.figures["accuracy"] == 0.5


@pytest.mark.parametrize(
    ("answer", "wizard", "expected"),
    [
        ("I did not see a harp.", "No.", True),
        ("I may have seen one.", "Yes, I saw one.", False),
        ("We spent 40 seconds there.", "It was 40 seconds.", True),
        ("We spent 45 seconds there.", "It was 40 seconds.", False),
        ("About 20 meters.", "20.0 meters", True),
        ("A table and a fridge.", "I saw a fridge and a table.", True),
        ("A table.", "I saw a fridge and a table.", False),
        ("It wasn’t in the kitchen.", "It was in the kitchen.", False),
        ("", "Yes.", False),
    ],
)
def test_agreement(answer, wizard, expected):
    assert agrees(answer, wizard, "What about it?") == expected

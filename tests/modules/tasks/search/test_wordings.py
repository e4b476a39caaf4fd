import pytest

from modules.tasks.search import SearchPlanner
from modules.tasks.world import run
from tests.modules.tasks.flat import FLAT_THINGS, LOOSE, POWER, Home, NoGuesses

PLUMS = {f"plum {number}": ("plum", LOOSE, "", "on table") for number in (1, 2, 3)}
HOME = Home(
    ["bedroom", "kitchen", "livingroom"],
    FLAT_THINGS
    | PLUMS
    | {
        "bread": ("breadslice", LOOSE, "", "in cupboard"),
        "cupcake": ("cupcake", LOOSE, "", "in microwave"),
        "cake": ("poundcake", LOOSE, "", "on table"),
        "pot": ("coffeepot", LOOSE, "", "in brewer"),
        "brewer": ("coffeemaker", f"CONTAINERS {POWER}", "OFF", "in kitchen"),
        "kitchen tv": ("tv", POWER, "OFF", "in kitchen"),
        "tap": ("faucet", POWER, "ON", "in kitchen"),
        "stool 1": ("bench", "SURFACES", "", "in kitchen"),
        "stool 2": ("bench", "SURFACES", "", "in kitchen"),
    },
)
PLANNER = SearchPlanner(NoGuesses())
SPLIT = "plum on sofa, plum on desk"
MOST = "plum on sofa, plum on desk, plum on desk"
BOTH = "pie on sofa, fork on sofa"
TOAST = "bread in toaster, bread TOASTED"
COFFEE = "pot BREWED, brewer ON"

WORDINGS = {
    "parts of a group": [
        ("put one plum on the sofa and another on the desk", SPLIT),
        ("Get two plums. One goes on the sofa, the other on the desk", SPLIT),
        ("Take two plums, put the first on the sofa and the second on the desk", SPLIT),
        ("There are three plums. Put one on the sofa and one on the desk", SPLIT),
        ("Put a plum on the sofa and the rest of them on the desk", MOST),
        ("Put a plum on the sofa and the remaining plums on the desk", MOST),
        ("Put all but two of the plums on the sofa", "plum on sofa"),
        ("Put all the plums but one on the sofa", "plum on sofa, plum on sofa"),
        ("Turn on the kitchen TV and then the other one", "kitchen tv ON, tv ON"),
        ("Put a plum on each bench", "plum on stool, plum on stool"),
    ],
    "a name for all that came before": [
        ("Both the pie and the fork go on the sofa", BOTH),
        ("find a pie and a fork when you have both put on the sofa", BOTH),
        (
            "There is an apple in the kitchen and one on the desk. Bin them",
            "apple in bin, other apple in bin",
        ),
        ("The pie is in the fridge, the fork is on the desk. Put both of them on the sofa", BOTH),
        ("The pie and the fork: both on the sofa", BOTH),
        ("Get the pie and a plum and put the food on the sofa", "pie on sofa, plum on sofa"),
        ("Get a pound cake and a cupcake and bin the cakes", "cake in bin, cupcake in bin"),
        ("get the pie and the fork they all go on the sofa", BOTH),
    ],
    "a kind that only announces the things": [
        (
            "I'd like some dessert, put a cupcake and a pie on the sofa",
            "cupcake on sofa, pie on sofa",
        ),
        ("We need food and drinks. Put a pie and juice on the sofa", "pie on sofa, juice on sofa"),
        ("Prepare a snack of pie and juice on the sofa", "pie on sofa, juice on sofa"),
    ],
    "things that follow the destination": [
        ("The pie goes on the sofa, and so does the fork", BOTH),
        ("Get the pie and put it on the sofa along with a fork", BOTH),
        ("Get the pie and put it on the sofa with the fork", BOTH),
        ("Take the pie to the sofa and the fork from the desk too", BOTH),
        ("Put the pie on the sofa, repeat for the fork", BOTH),
        ("put pie on sofa also fork", BOTH),
        ("put pie on sofa fork on sofa", BOTH),
    ],
    "a destination that is not named as one": [
        ("Find a fork and load the dishwasher with it", "fork in dishwasher"),
        ("Open the bin and fill it with the fork on the desk", "bin OPEN, fork in bin"),
        ("Grab a fork and set the kitchen table", "fork on table"),
        ("Move the pie and the fork so they are on the sofa", BOTH),
        ("Put the fork where the book is", "fork on sofa"),
        ("Put the fork where it belongs", "fork in cupboard"),
        ("Put the pie and the fork on the sofa and the bench", "pie on sofa, fork on stool"),
        ("Put a plate on the sofa and put the pie on it", "plate on sofa, pie on plate"),
        ("Put a plate on the sofa and put the fork on it", "plate on sofa, fork on sofa"),
        ("Open the bin and put the pie from the fridge in there", "bin OPEN, pie in bin"),
        ("The pie smells. Into the bin with it.", "pie in bin"),
    ],
    "where things are": [
        (
            "Move an apple from the kitchen to the desk and the fork to the sofa",
            "apple on desk, fork on sofa",
        ),
        ("Check the fridge for a pie and the desk for a fork, and put them on the sofa", BOTH),
        ("Find pie (fridge) and fork (desk) and put on sofa", BOTH),
        ("Put the fork that is dirty into the bin", "fork in bin"),
        ("Whatever is on the sofa in the lounge should go on the desk", "book on desk"),
        ("In the lounge, turn on the TV and turn off the light", "tv ON, lounge light OFF"),
        ("Turn off the lounge light and turn on the TV in there", "tv ON, lounge light OFF"),
    ],
    "chatter": [
        ("Mum wants the cake in the fridge", "cake in fridge"),
        ("My son needs the fork, put it on the sofa, thanks a lot", "fork on sofa"),
        ("Put the cake in the fridge so the dog can't get it", "cake in fridge"),
        ("It stinks because of that pie. Get rid of it", "pie in bin"),
        ("Put the cake in the fridge before it melts", "cake in fridge"),
        ("Put the cake in the fridge so it doesn't melt", "cake in fridge"),
        ("Bin the plums, they've gone soft", "plum in bin, plum in bin, plum in bin"),
        ("When you get a sec, the fork should go on the sofa", "fork on sofa"),
        ("No rush, but the fork could go on the sofa", "fork on sofa"),
        ("The fork doesn't belong on the desk, it belongs on the sofa", "fork on sofa"),
        ("I can't sleep with the kitchen light on. Turn it off", "kitchen light OFF"),
        ("Put the fork on the bench, no, sorry, the sofa", "fork on sofa"),
        ("1. get pie 2. get fork 3. put on sofa", BOTH),
    ],
    "idioms": [
        ("I fancy some TV", "tv ON"),
        ("Run the fork through the dishwasher", "fork in dishwasher, fork WASHED, dishwasher ON"),
        ("make toast", TOAST),
        ("Make some toast and a pot of coffee", f"{TOAST}, {COFFEE}"),
        ("put some coffee on", COFFEE),
        ("keep the cake cold", "cake in fridge"),
        ("Can you get the kitchen light?", "kitchen light OFF"),
        ("Stop the tap running", "tap OFF"),
    ],
}


@pytest.mark.parametrize(("text", "changes"), [row for rows in WORDINGS.values() for row in rows])
def test_a_wording_changes_what_it_means_and_nothing_else(text, changes):
    proposal = PLANNER.plan(HOME.scene, text)
    assert (proposal.refusal, proposal.question) == (None, None)
    done = HOME.changes(run(HOME.scene, proposal.steps).state)
    unnumbered = [" ".join(word for word in each.split() if not word.isdigit()) for each in done]
    assert sorted(unnumbered) == sorted(changes.split(", "))


def test_each_place_gets_its_own_thing():
    steps = PLANNER.plan(HOME.scene, "put a plum on each bench").steps
    assert {step.target for step in steps} == {None, HOME.id["stool 1"], HOME.id["stool 2"]}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("put one fork on the sofa and another on the desk", "I know of no other fork here."),
        ("Put the pie on the sofa and the other pie on the desk", "I know of no other pie here."),
        ("Put a fork on each bench", "I know of no other fork here."),
        ("I have a hammer somewhere, put it on the sofa", "I know of no hammer here."),
        ("Make toast and a sandwich", "I cannot make a sandwich."),
        ("Bin the pie after you mop the sofa", "I cannot mop the sofa."),
    ],
)
def test_no_part_is_passed_over_in_silence(text, reason):
    assert PLANNER.plan(HOME.scene, text).refusal == reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I want the sofa mopped", "mop the sofa"),
        ("would you mind fixing the fridge", "fix the fridge"),
        ("I want a sandwich made", "make a sandwich"),
        ("descale the fridge", "descale the fridge"),
        ("plug in the tv", "do that"),
        ("I broke it", "tell what you would like me to do"),
        ("descaling the fridge", "tell what you would like me to do"),
    ],
)
def test_a_refusal_is_grammatical(text, reason):
    assert PLANNER.plan(HOME.scene, text).refusal == f"I cannot {reason}."

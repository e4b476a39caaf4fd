"""SIGKILL in the middle of the work. A round is five kills of each kind."""

import random
from collections import Counter

import pytest

from tests.durability import touring, victims
from tests.durability.killing import Run, assert_same_graph, graph_of, stored_steps
from tests.rounds import ROUNDS

pytestmark = pytest.mark.slow

KILLS_IN_A_ROUND = 5


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("undisturbed") / "store", random.Random(0))
    run.live(victims.importing)
    return run


def play_round(play, name, round, tmp_path, record_property):
    """A process may finish before its kill, so runs are added until enough have landed."""
    chance, kills = random.Random(f"{name} {round}"), []
    for attempt in range(10 * KILLS_IN_A_ROUND):
        run = Run(tmp_path / f"store{attempt}", chance)
        play(run, KILLS_IN_A_ROUND - len(kills))
        kills += run.kills
        record_property("kills", (name, run.kills))
        if len(kills) == KILLS_IN_A_ROUND:
            return
    pytest.fail("the kills come too late")


def test_the_tour_gives_every_module_work(imported):
    types = Counter(key.partition(":")[0] for key in graph_of(imported.folder) if ":" in key)
    made = "visit sighting movement regions entity object review alignment map"
    assert [type for type in made.split() if not types[type]] == []
    assert set(imported.begun) == set(victims.WORKS)


@pytest.mark.parametrize("round", range(ROUNDS))
def test_a_killed_import_ends_like_an_undisturbed_one(imported, round, tmp_path, record_property):
    def play(run, kills):
        for left in range(kills, 0, -1):
            run.live(victims.importing, fatal=run.draw(imported.begun, left))
        run.live(victims.importing)
        assert_same_graph(run.folder, imported.folder)

    play_round(play, "import", round, tmp_path, record_property)


@pytest.mark.parametrize("round", range(ROUNDS))
def test_killed_recordings_equal_ones_that_were_ended(imported, round, tmp_path, record_property):
    def play(run, kills):
        tours, first, length = [], 0, len(touring.scenery()[1])
        for tour in range(kills + 1):
            # As in the daemon, a restart ends the open tour, and the walk goes on as a new one.
            first = first if first < length - 10 else 0
            run.begun.clear()
            steps = touring.live_steps(tour, first)
            if tour < kills:
                run.live(victims.recording, [steps], fatal=run.draw(imported.begun, kills - tour))
            else:
                run.live(victims.recording, [steps[:10]])
            tours.append(stored_steps(run.folder, tour, first))
            first += sum(step == "walk" for step, *_ in tours[-1])
        undisturbed = Run(run.folder.with_name(f"{run.folder.name}-undisturbed"), run.chance)
        undisturbed.live(victims.recording, list(filter(None, tours)), 15)
        assert_same_graph(run.folder, undisturbed.folder)

    play_round(play, "live recording", round, tmp_path, record_property)


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [("late cursor", "out of step"), ("early acknowledgement", "is lost")],
)
def test_a_broken_promise_is_noticed(tmp_path, sabotage, complaint):
    run = Run(tmp_path / "store", random.Random(0), sabotage)
    with pytest.raises(AssertionError, match=complaint):
        run.live(victims.importing, fatal=("regions", 2))

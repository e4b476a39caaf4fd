import gzip
import json
from random import Random

import numpy as np
import pytest

from modules.routes.planners import open_planner
from modules.routes.training._buildings import random_building
from modules.routes.training._directions import Speaker
from modules.routes.training._examples import Example, is_held_out, read_cases
from modules.routes.walks.features import Candidates
from modules.routes.walks.network import WEIGHTS, Network, read_weights
from modules.routes.walks.tree import Tree
from modules.routes.walks.words import Names
from modules.services.wayfinding.behaviours import read_map
from tests.modules.routes.floor import floor

pytestmark = pytest.mark.models


def test_numpy_and_torch_score_alike():
    import torch

    from modules.routes.training._walk_network import WalkNetwork

    arrays, vocabulary = read_weights(WEIGHTS)
    network = WalkNetwork(vocabulary).eval()
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    candidates = Candidates(Tree(floor(), "lab"))
    tokens = Names(floor()).tokens("go out left, pass the printer and take the second door left")
    with torch.no_grad():
        fit, prior = network([Example(candidates, tokens, 1)])
    scores = Network().score(candidates, tokens)
    np.testing.assert_allclose(fit[0], scores.fit, atol=0.01)
    np.testing.assert_allclose(prior[0], scores.prior, atol=0.01)


def test_training_carries_on_from_a_checkpoint_to_the_same_weights(tmp_path, monkeypatch):
    from modules.routes.training import _examples, _loop
    from modules.routes.training._walk_network import WalkNetwork

    monkeypatch.setattr(_examples, "_BUILDINGS", 3)
    names = [f"map{number}.json" for number in range(20)]
    cases = []
    for name in (next(filter(is_held_out, names)), next(n for n in names if not is_held_out(n))):
        edges = [["O-1", "ool", "a"], ["a", "iol", "O-2"], ["a", "ior", "O-3"]]
        (tmp_path / name).write_text(json.dumps({"rooms": ["O-1", "O-2", "O-3"], "edges": edges}))
        case = {"map": name, "start": "O-1", "goal": "O-2", "behaviours": ["ool", "iol"]}
        cases += [case | {"text": "turn left and enter office 2 on the left"}] * 8
    (tmp_path / "train.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, cases)).encode())
    )
    examples, draw, drawn = _examples.Examples(tmp_path, 0), _loop._epoch, []

    def weights(name, resume=False):
        recipe = _loop.Recipe(WalkNetwork, tmp_path / name, 2, 0.01, 1, learns_misfits=True)
        _loop.train(recipe, examples, tmp_path / f"{name}.pt", resume, seed=0)
        return read_weights(tmp_path / name)[0]["mix.weight"]

    def interrupted_once(*arguments):
        drawn.append(arguments)
        if len(drawn) == 2:
            raise InterruptedError
        return draw(*arguments)

    whole = weights("whole")
    monkeypatch.setattr(_loop, "_epoch", interrupted_once)
    with pytest.raises(InterruptedError):
        weights("parts")
    np.testing.assert_array_equal(weights("parts", resume=True), whole)
    assert len(drawn) == 3


def test_directions_in_new_buildings_are_followed_and_misfits_caught():
    planner, chance = open_planner(), Random("test")
    exact, caught = [], []
    while len(exact) < 150:
        map = random_building(chance)
        start = chance.choice(sorted(map.nodes))
        speaker = Speaker(Candidates(Tree(map, start)), chance)
        if said := speaker.directions():
            exact.append(planner.plan(map, start, said.text).behaviours == said.meant.behaviours)
            if said := speaker.misfit():
                caught.append(planner.plan(map, start, said.text).misfit is not None)
    assert np.mean(exact) > 0.88
    assert np.mean(caught) > 0.85


def test_peoples_directions_on_maps_not_trained_on(shared_data):
    folder, planner = shared_data / "routes", open_planner()
    cases = [case for case in read_cases(folder / "dev.jsonl.gz") if is_held_out(case["map"])]
    for goal, least in ((lambda case: None, 0.8), (lambda case: case["goal"], 0.98)):
        plans = [
            planner.plan(read_map(folder / c["map"]), c["start"], c["text"], goal(c)) for c in cases
        ]
        exact = [list(p.behaviours) == c["behaviours"] for p, c in zip(plans, cases, strict=True)]
        assert np.mean(exact) > least

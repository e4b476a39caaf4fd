import random

import pytest

from modules.dialogue.understanding.training._wording import Template

pytestmark = pytest.mark.models


def test_stressed_wording_is_in_every_epoch_and_the_rest_takes_turns():
    from modules.dialogue.understanding.training.__main__ import _mixes

    stressed = [Template("next", "next_step", {}, "new"), Template("forward", "move", {}, "old")]
    rest = [Template(f"hello {n}", "greet", {}, "old") for n in range(6)]
    mixes = _mixes(rest + stressed, 3, {"new", "move"}, 1 / 3, random.Random(0))
    assert all(mix[:2] == stressed for mix in mixes)
    assert sorted(t.text for mix in mixes for t in mix[2:]) == [t.text for t in rest]


def test_known_acts_keep_their_rows_when_acts_are_added():
    from modules.dialogue.understanding.training.__main__ import BASE
    from modules.dialogue.understanding.training._network import Network
    from modules.services.hub import fetch_model

    network = Network(str(fetch_model(BASE, ("*.json", "*.txt", "model.safetensors"))), {"act": 3})
    before = network.own_weights()
    trained = {name: weight + 1 for name, weight in before.items()}
    network.start_from(trained, ["gone", "stop", "greet"], ["greet", "move", "stop"])
    for name, weight in network.own_weights().items():
        if name.startswith("heads.act."):
            assert weight[[0, 2]].equal(trained[name][[2, 1]])
            assert weight[1].equal(before[name][1])
        else:
            assert weight.equal(trained[name])
    acts = ["greet", "move", "stop"]
    network.start_from(before, acts, acts, share=0.5)
    assert network.own_weights()["heads.act.bias"][0].item() == pytest.approx(
        (trained["heads.act.bias"][2] + before["heads.act.bias"][0]).item() / 2, abs=1e-3
    )

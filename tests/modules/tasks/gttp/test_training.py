import random
from itertools import islice

import numpy as np
import pytest

from modules.tasks.gttp._texts import Texts
from modules.tasks.gttp.training._examples import example_of
from modules.tasks.gttp.training._tasks import make_tasks

pytestmark = pytest.mark.models


def test_node_dropout_spares_what_the_plan_needs(flat):
    texts, dice = Texts(), np.random.default_rng(0)
    for task in islice(make_tasks([flat], 0, 0), 8):
        example = example_of(task, texts, random.Random(0))
        kept = example.kept(0.9, dice)
        assert kept.mean() < 0.7
        assert (example.nodes[:, kept].any(1) == example.nodes.any(1)).all()


def test_an_interrupted_run_carries_on_and_learns(apartments, monkeypatch, capsys):
    from modules.tasks.gttp import GttpPlanner
    from modules.tasks.gttp.training import __main__ as command

    monkeypatch.setenv("TOURGRAPH_CACHE", str(apartments / "cache"))
    weights = apartments / "new.safetensors"
    arguments = [str(apartments), "--tasks=10", "--epochs=4", f"--out={weights}"]
    train = command.train_network

    def interrupted(*arguments):
        yield from islice(train(*arguments), 1)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(command, "train_network", interrupted)
        command.main(arguments)
    first = capsys.readouterr().out
    assert not weights.exists()

    command.main([*arguments, "--resume"])
    second = capsys.readouterr().out
    assert "tasks 10 of 10" in first
    assert "tasks" not in second
    assert "epoch 1.00" not in second
    before, after = (float(out.rpartition("loss ")[2].partition(",")[0]) for out in (first, second))
    assert after < before
    GttpPlanner(weights).load()

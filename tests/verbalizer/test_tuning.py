import pytest

from graph_store import TourgraphError
from verbalizer import Parameters
from verbalizer.tuning import Measured, Search

LOSS = {"loss": "minimize"}


def measure(parameters, memo):
    loss = 5 * (parameters.distance != "none") + 0.1 * parameters.time
    return Measured({"loss": loss, "length": -loss}, {f"seen {len(memo)}": 1.0})


def test_it_starts_from_the_paper_and_finds_what_matters():
    search = Search(LOSS)
    trials = list(search.run(20, measure))
    assert trials[0].parameters == Parameters()
    assert search.front()[0].figures["loss"] == 0
    importance = search.importance("loss")
    assert max(importance, key=importance.get) == "distance"


@pytest.mark.parametrize("kind", ["journal:", "sqlite:///"])
def test_an_interrupted_or_shared_study_goes_on_with_what_is_known(kind, tmp_path):
    storage, memos = f"{kind}{tmp_path / 'study'}", []

    def failing(parameters, memo):
        raise KeyboardInterrupt

    def remembering(parameters, memo):
        memos.append(len(memo))
        return measure(parameters, memo)

    with pytest.raises(KeyboardInterrupt):
        list(Search(LOSS, storage=storage).run(4, failing))
    one, other = (Search(LOSS, storage=storage).run(4, remembering) for _ in range(2))
    ran = [next(one), next(other), next(one), *other, *one]
    assert memos == [0, 1, 2, 3]
    assert ran[0].parameters == Parameters()
    assert len({trial.parameters for trial in ran}) == 4
    with pytest.raises(TourgraphError, match="was begun with other"):
        Search(LOSS, storage=storage, setting="other examples")


def test_several_objectives_give_a_front_and_a_fixed_parameter_stays():
    search = Search(LOSS | {"length": "minimize"}, fixed={"time": "false"})
    assert not any(trial.parameters.time for trial in search.run(8, measure))
    losses = [trial.figures["loss"] for trial in search.front()]
    assert losses == sorted(losses)
    assert set(losses) == {0, 5}


def test_a_bad_storage_is_named_without_its_password():
    with pytest.raises(TourgraphError, match="Optuna storage nosuch://127") as caught:
        Search(LOSS, storage="nosuch://me:secret@127.0.0.1/db")
    assert "secret" not in str(caught.value)

import shutil
from collections import Counter
from itertools import pairwise

import pytest

from agent import Settings
from agent.research.study import Study, export_study, make_sample, withdraw
from agent.research.study._definition import read_definition
from agent.research.study._order import balanced_orders
from graph_store import TourgraphError
from tests.agent.research.study.studying import VERBAL, define, take_part
from tests.running import ROOT


def test_a_new_study_has_the_papers_conditions(tmp_path):
    conditions = Study.create(tmp_path).definition().conditions
    assert [each.mode for each in conditions] == ["verbal", "verbal", "triples"]
    assert conditions[0].llm == conditions[2].llm != conditions[1].llm
    with pytest.raises(TourgraphError, match="already"):
        Study.create(tmp_path)


def test_the_example_is_valid():
    assert Study(ROOT / "deployments").definition().condition("person").mode == "wizard"


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ('model = "x"', "no key 'model'; use one of: name, mode, llm, parameters, prompts, reword"),
        ('mode = "verbose"', "one of: grounded, verbal, triples, wizard"),
        ("parameters = { tiem = true }", "no parameter 'tiem'; use one of: self_reference"),
        ('parameters = { distance = "far" }', "use one of: precise, rounding, none"),
        ('parameters = "missing.toml"', "missing.toml"),
        ('prompts = "missing"', "missing"),
        ('llm = "gpt"', "openai:MODEL"),
        ('mode = "triples"', "needs a language model"),
        ('reword = "yes"', "true or false"),
        (f"{VERBAL}\nreword = true", "only for the mode grounded"),
        ('[[conditions]]\nname = "A"', "two conditions are called a"),
        ("[[conditions]]", "condition 2: it needs a name"),
        ("[[condition]]", "no key 'condition'; use one of: seed, conditions"),
    ],
)
def test_a_mistake_is_refused_with_what_is_valid(tmp_path, lines, complaint):
    with pytest.raises(TourgraphError) as refusal:
        define(tmp_path, a=lines).definition()
    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("study.toml", "seed = 1", "seed = 2", "seed was 1, and is 2"),
        ("study.toml", '"a"', '"c"', "the conditions were a, b"),
        ("tuned.toml", "none", "rounding", "distance of a was none, and is rounding"),
        ("own/tour.txt", "Be", "Do be", "the tour prompt of a was"),
    ],
)
def test_a_change_after_data_was_collected_is_refused(tmp_path, file, old, new, complaint):
    study = define(tmp_path, a='parameters = "tuned.toml"\nprompts = "own"', b="")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/tour.txt").write_text("Be brief. $facts")
    (tmp_path / "tuned.toml").write_text('distance = "none"')
    study.people.mkdir()
    study.enrol("P1", study.definition())
    study.file.write_text(f"# A comment is no change.\n{study.file.read_text()}")
    study.definition()
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    with pytest.raises(TourgraphError, match=complaint):
        study.definition()


def test_a_condition_owes_nothing_to_the_settings(tmp_path):
    (tmp_path / "own.gguf").touch()
    condition = define(tmp_path, a='llm = "llama-cpp:own.gguf"').definition().condition("a")
    base = Settings(
        mode="triples",
        parameters={"time": False},
        retention_days=1,
        port=1,
        robot={"allow_motion": True},
    )
    assert condition.settings(base, tmp_path).model_dump() == (
        Settings(llm=f"llama-cpp:{tmp_path / 'own.gguf'}", port=1).model_dump()
    )


@pytest.mark.parametrize("size", range(1, 7))
def test_positions_and_neighbours_are_balanced(size):
    orders = balanced_orders("abcdef"[:size], seed=size)
    positions = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(positions), len(set(positions.values()))) == (size * size, 1)
    assert len(neighbours) == size * (size - 1) and len(set(neighbours.values())) <= 1
    assert len({pair for order in orders[:size] for pair in enumerate(order)}) == size * size


def test_the_seed_alone_decides_the_orders():
    assert balanced_orders("abcd", 1) == balanced_orders("dcba", 1) != balanced_orders("abcd", 2)


def test_the_balance_survives_withdrawals(tmp_path):
    study = define(tmp_path, a="", b="", c="")
    study.people.mkdir()
    for number in range(8):
        study.enrol(f"P{number}", study.definition())
        if number in (2, 5):
            withdraw(study, f"P{number - 1}")
    assert len({tuple(each.order) for each in study.participants()}) == 6


@pytest.mark.parametrize("id", ["../x", "", "Ann Lee", "007", "=P1", "p1"])
def test_an_id_is_a_plain_pseudonym(study, id):
    (study.people / "P1").mkdir(parents=True)
    with pytest.raises(TourgraphError, match=r"P0?1"):
        study.home(id)


async def test_made_up_data_never_mixes_with_real_data(tmp_path):
    sample = make_sample(tmp_path / "sample")
    with pytest.raises(TourgraphError, match="made-up"):
        await take_part(sample, "P1")
    real = Study.create(tmp_path / "real", seed=1)
    shutil.copytree(sample.home("made-up-01"), real.home("made-up-01"))
    with pytest.raises(TourgraphError, match="made_up was True"):
        await take_part(real, "P1")
    person = sample.participant("made-up-02")
    real.save(person.model_copy(update={"definition": read_definition(real.file)}))
    with pytest.raises(TourgraphError, match="cannot be mixed"):
        export_study(real)

from dataclasses import replace

import pytest

from graph_store import Change, Node, NodeType, Store
from graph_store.records import (
    RECORDS,
    Mark,
    PositionRecord,
    ReviewRecord,
    check_attributes,
    fields_of,
    marked,
    with_marked,
)
from tests import attributes
from tests.formats.test_formats import unpacked


def node(type, **values):
    return Node("n", type, observed_at=1.0, attributes=values)


def plan():
    steps = [{"text": "Go to Ann", "action": "walk", "place": "location:1"}]
    fields = {"module": "tasks", "state": "running", "position": 0, "reason": "Ann left"}
    return node("plan", steps=steps, map="map:1", **fields)


def test_every_built_in_type_has_a_record():
    assert set(RECORDS) == set(NodeType)


def test_every_revision_in_a_store_of_the_first_release_fits_its_record(tmp_path):
    with Store(unpacked(1, tmp_path)) as store:
        nodes = store.view().written(list(NodeType), after=0, limit=10**6)
    assert {each.type for each in nodes} >= {"position", "utterance", "plan", "object", "map"}
    for each in nodes:
        check_attributes(each)
        assert each.attributes.keys() <= fields_of(RECORDS[each.type]).keys()


@pytest.mark.parametrize("values", [{"x": 1.0}, {"x": 1.0, "y": "2"}, {"x": 1.0, "y": 1e300}])
def test_a_missing_mistyped_or_absurd_field_is_refused(values):
    with pytest.raises(ValueError, match="\ny\n"):
        check_attributes(node("position", **values))


def test_a_record_stores_only_what_it_was_given():
    assert PositionRecord(x=1.0, y=2.0, yaw=None).attributes == {"x": 1.0, "y": 2.0, "yaw": None}
    read = PositionRecord.of(node("position", x=1.0, y=2.0))
    assert (read.x, read.yaw, read.ahead) == (1.0, None, 0.0)
    entity = node("entity")
    assert ReviewRecord(gain=0.5).derive(entity, "cup") == entity.derive("review", "cup", gain=0.5)


def test_ids_and_words_are_found_however_deep():
    assert sorted(marked(plan(), Mark.ID)) == ["location:1", "map:1"]
    assert sorted(marked(plan(), Mark.WORDS)) == ["Ann left", "Go to Ann"]


def test_only_marked_strings_are_rewritten():
    original = plan()
    steps = [{"text": "GO TO ANN", "action": "walk", "place": "location:1"}]
    expected = {**original.attributes, "steps": steps, "reason": "ANN LEFT"}
    assert with_marked(original, Mark.WORDS, str.upper) == replace(original, attributes=expected)
    assert original == plan()
    assert with_marked(original, Mark.ID, str) is original


@pytest.mark.parametrize("mark", Mark)
@pytest.mark.parametrize("type", ["position", "weather"])
def test_any_string_of_a_plug_in_may_be_an_id_or_words(type, mark):
    own = node(type, x=1.0, y=2.0, sky={"north": ["grey", 3]})
    assert sorted(marked(own, mark)) == ["grey", "north"]
    assert with_marked(own, mark, str.upper).attributes["sky"] == {"NORTH": ["GREY", 3]}


@pytest.mark.parametrize("type", ["position", "weather"])
def test_a_plug_ins_types_and_attributes_survive(store, type):
    own = node(type, x=1.0, y=2.0, sky=["grey"])
    check_attributes(own)
    store.add(Change([own]))
    store.add(Change(revisions=[PositionRecord.revise(store.view().node("n"), x=3.0)]))
    with Store(store.folder) as reader:
        assert reader.view().node("n") == node(type, x=3.0, y=2.0, sky=["grey"])


@pytest.mark.parametrize(
    "code", ["source.derive('review', gian=1)", "ReviewRecord.revise(source, gian=1)"]
)
def test_the_tests_notice_an_attribute_that_the_product_makes_up(store, code):
    names = {"__name__": "modules.new", "source": node("review"), "ReviewRecord": ReviewRecord}
    made = eval(code, names)
    assert not attributes.undeclared
    store.add(Change([made]))
    assert attributes.undeclared == {("review", "gian", "modules.new")}
    attributes.undeclared.clear()

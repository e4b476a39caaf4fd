import pytest

from graph_store import TourgraphError, read_memory
from modules.perception.detector import read_labels
from tests.building import add_tour
from tests.studio import Prop, walk_past


async def test_entities_keep_score_and_box(store, studio):
    props = [Prop("oven", 3, 0, logit=1.0), Prop("apples", 3, 1, logit=-2.1)]
    await studio.tour(store, props, walk_past(steps=1), labels=["oven", "apples"])
    (image,) = store.view().nodes("image")
    apples, oven = sorted(store.view().nodes("entity"), key=lambda node: node.content)
    assert oven.attributes["score"] == pytest.approx(0.73, abs=0.02)
    assert oven.attributes["box"] == pytest.approx([0.427, 0.403, 0.573, 0.597], abs=0.01)
    assert apples.probability < oven.probability - 0.3
    assert store.view().targets(oven.id, "in") == [image]


async def test_the_papers_modes_know_only_the_labels_and_keep_their_words(store, studio):
    await studio.tour(store, [Prop("woman", 3, 0), Prop("microwave", 3, 1)], walk_past(steps=2))

    def labels(**options):
        (visit,) = read_memory(store.view(), **options).tours[0].visits
        return {sighting.label for sighting in visit.sightings}

    assert labels() == {"woman"}
    assert labels(objects=True) == {"person", "microwave"}


def test_the_default_labels_are_the_papers():
    assert len(read_labels()) == 53


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_labels_can_be_replaced(tmp_path, encoding):
    file = tmp_path / "labels.txt"
    file.write_text('# mine\r\n"a café sign", kettle\r\n\r\nkettle\r\n', encoding=encoding)
    assert read_labels(file) == ("café sign", "kettle")


def test_an_empty_list_of_labels_is_refused(tmp_path):
    (tmp_path / "labels.txt").write_text("\n")
    with pytest.raises(TourgraphError, match="no labels"):
        read_labels(tmp_path / "labels.txt")


async def test_another_detectors_woman_is_a_person_outside_the_papers_modes(store):
    await add_tour(store, [("hall", 10, (1, 0), {"woman": 0.9})])
    memories = (read_memory(store.view(), objects=objects) for objects in (False, True))
    assert [m.tours[0].visits[0].sightings[0].label for m in memories] == ["woman", "person"]

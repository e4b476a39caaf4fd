import shutil

import pytest

from graph_store import CACHE_FOLDER
from modules.protocols.errors import ServiceUnavailableError
from modules.services.sight.index import RegionIndex
from modules.services.sight.scene import Scene
from modules.services.sight.search import SECOND_LOOKS, Search
from tests.studio import Prop, walk_past


@pytest.fixture
def find(store, studio):
    def find(word, checker=studio):
        graph, index = store.view(), RegionIndex(store.folder / CACHE_FOLDER, studio.model)
        return Search(studio, checker, index).find(Scene(graph, graph.nodes("tour")[-1]), word)

    return find


async def test_a_new_word_is_found_without_looking_at_the_tour_again(store, studio, find):
    await studio.tour(store, [Prop("theremin", 3, 1)], walk_past())
    seen = studio.pictures_seen
    (found,) = find("theremin")
    assert found.probability > 0.9
    assert found.thing.position == pytest.approx([3, 1, 1.2], abs=0.1)
    assert (find("harp"), studio.pictures_seen) == ([], seen)


async def test_a_second_look_rejects_what_the_first_took_for_a_piano(store, studio, find):
    await studio.tour(store, [Prop("piano", 3, 1, logit=-2.5, really="desk")], walk_past(1))
    assert find("piano", checker=None)[0].probability > 0.5
    assert all(found.probability < 0.5 for found in find("piano"))


async def test_one_faint_view_counts_for_less_the_more_pictures_there_are(store, studio, find):
    kettle = [Prop("kettle", 3, 0, logit=-2.5)]
    await studio.tour(store, kettle, walk_past(1))
    (alone,) = find("kettle", checker=None)
    await studio.tour(store, kettle, walk_past(30, stride=(0, 3)), name="long", start=2e9)
    assert all(found.probability < alone.probability - 0.2 for found in find("kettle", None))


async def test_second_looks_do_not_grow_with_the_tour(store, studio, find):
    theremins = [Prop("theremin", 3, 3 * n, logit=-1) for n in range(12)]
    await studio.tour(store, theremins, walk_past(12, stride=(0, 3)))
    studio.looks = 0
    find("theremin")
    assert studio.looks == SECOND_LOOKS


async def test_it_goes_on_without_a_second_look_that_cannot_be_had(store, studio, find, caplog):
    class Offline:
        def look(self, picture, box):
            raise ServiceUnavailableError("no network")

    await studio.tour(store, [Prop("theremin", 3, 0, logit=-1.5)], walk_past(2))
    assert find("theremin", Offline())[0].probability == find("theremin", None)[0].probability
    assert "no network" in caplog.text


@pytest.mark.parametrize("harm", ["deleted", "cut", "zeroed"])
async def test_the_index_mends_itself(store, studio, find, harm):
    await studio.tour(store, [Prop("kettle", 3, 1)], walk_past())
    (file,) = (store.folder / CACHE_FOLDER).iterdir()
    whole = file.read_bytes()
    if harm == "deleted":
        shutil.rmtree(file.parent)
    else:
        file.write_bytes(whole[: len(whole) // 3] if harm == "cut" else bytes(len(whole)))
    assert len(find("kettle")[0].thing.detections) == 8
    assert file.read_bytes() == whole


async def test_another_models_embeddings_are_not_searched(store, studio):
    await studio.tour(store, [Prop("kettle", 3, 0)], walk_past(1))
    search = Search(studio, None, RegionIndex(store.folder / CACHE_FOLDER, "other"))
    tour = store.view().nodes("tour")[0].id
    assert search.can_search(store.view(), tour)
    studio.model = "other"
    assert not search.can_search(store.view(), tour)


async def test_a_look_that_the_review_took_is_not_taken_again(store, studio, find, monkeypatch):
    await studio.tour(store, [Prop("kettle", 3, 0, logit=-1.5)], walk_past(2))
    studio.looks = 0
    (found,) = find("kettle")
    assert studio.looks == 0
    monkeypatch.setattr("modules.services.sight.search._review_of", lambda *_: None)
    assert find("kettle")[0].probability == pytest.approx(found.probability, abs=0.003)
    assert studio.looks == 1


@pytest.mark.parametrize("recent", [1, 1000])
async def test_each_tour_is_indexed_alone(store, studio, monkeypatch, recent):
    monkeypatch.setattr("modules.services.sight.index._RECENT", recent)
    await studio.tour(store, [Prop("kettle", 3, 0)], walk_past(2))
    await studio.tour(store, [Prop("kettle", 3, 0)], walk_past(3), name="next", start=2e9)
    graph, index = store.view(), RegionIndex(store.folder / "elsewhere", studio.model)
    for tour in graph.nodes("tour"):
        ids = index.best_scores(graph, tour.id, studio.words(["kettle"])[0])["id"]
        assert [id.decode() for id in ids] == [n.id for n in graph.nodes("regions", tour=tour.id)]

import json

import pytest

from graph_store import TourgraphError
from modules.services.wayfinding.behaviours import BehaviourMap, read_map

# The way from the lab to the office through the store is shorter than that by the corridor.
EDGES = [
    ["lab", "ool", "a"],
    ["a", "cf", "b"],
    ["b", "iol", "office"],
    ["lab", "oio", "store"],
    ["store", "oio", "office"],
    ["store", "iol", "safe"],
]
ROOMS = ["attic", "lab", "office", "safe", "store"]
MAP = BehaviourMap(ROOMS, EDGES)


def test_a_route_crosses_a_room_only_if_it_must():
    assert MAP.shortest_route("lab", "office") == ("ool", "cf", "iol")
    assert MAP.shortest_route("lab", "safe") == ("oio", "iol")
    assert MAP.shortest_route("a", "office") == ("cf", "iol")
    assert MAP.shortest_route("lab", "lab") == ()
    assert MAP.shortest_route("lab", "attic") is None


def test_walking_names_the_step_that_is_not_possible():
    assert MAP.end_of("lab", ["ool", "cf"]) == "b"
    with pytest.raises(TourgraphError, match="step 2, ior"):
        MAP.walk("lab", ["ool", "ior"])
    with pytest.raises(TourgraphError, match=r"'gym' is not on the map.*attic, lab"):
        MAP.walk("gym", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_map_survives_a_file(tmp_path, encoding):
    content = {
        "rooms": ROOMS,
        "edges": sorted(EDGES),
        "names": {"office": "Zoë's office"},
        "landmarks": {"b": ["printer"]},
        "edge_landmarks": [["a", "cf", ["plant"]]],
    }
    (tmp_path / "map.json").write_text(json.dumps(content, ensure_ascii=False), encoding)
    map = read_map(tmp_path / "map.json")
    assert map.to_dict() == content
    assert [map.name_of(node) for node in ("office", "lab", "a")] == ["Zoë's office", "lab", None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "a map is an object"),
        ('{"rooms": []}', "edges: field required"),
        ('{"rooms": [], "edges": [["a", "cf"]]}', r"edges\.0.*\[from, behaviour, to\]"),
        ('{"rooms": [], "edges": [["a", "fly", "b"]]}', "unknown behaviour 'fly'"),
        ('{"rooms": [], "edges": [["a", "cf", "b"], ["a", "cf", "c"]]}', "two edges"),
        ('{"rooms": [], "edges": [], "landmarks": {"a": ["x"]}}', "not on the map"),
        ('{"rooms": ["a"], "edges": [], "edge_landmarks": [["a", "cf", []]]}', "is no edge"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(TourgraphError, match=rf"map\.json.*{cause}"):
        read_map(tmp_path / "map.json")

"""Each reader gives back what was written, and meets damage with a result or a refusal."""

import csv
import gzip
import json
import re
from contextlib import suppress
from dataclasses import astuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agent.client.requests import Question, read_request
from agent.recordings import Moment, Pose, open_recording
from agent.research.tuning.examples import read_examples
from agent.settings import load_settings
from graph_store import Store, TourgraphError
from modules.services.site import site_change
from modules.services.wayfinding.behaviours import BEHAVIOURS, BehaviourMap, read_map
from modules.tasks.world import read_scene
from tests.rounds import ROUNDS

pytestmark = pytest.mark.slow
examples = settings(max_examples=20 * ROUNDS)

WORDS = st.text("abé日 ,'\"", max_size=8).map(lambda text: " ".join(f"x{text}x".split()))
POSES = st.builds(
    Pose, *[st.floats(-1e4, 1e4, allow_subnormal=False).map(lambda value: round(value, 4))] * 3
)
ODD = [None, True, -1, 0, 10**400, 1e308, float("nan"), "", "\0", "\ud800", "~no-one", [], {}, [[]]]
JUNK = [b"\0", b"\xff", b"\n", b'"', b",", b"-", b"e308", b"nan", b"9" * 5000, b"[" * 5000]

SCENE = {
    "nodes": [
        {"id": 1, "class_name": "kitchen", "category": "Rooms"},
        {"id": 2, "class_name": "character"},
        {"id": 3, "class_name": "fridge", "properties": ["CAN_OPEN"], "states": ["CLOSED"]},
    ],
    "edges": [{"from_id": id, "relation_type": "INSIDE", "to_id": 1} for id in (2, 3)],
}
MAP = {
    "rooms": ["a", "b"],
    "edges": [["a", "oio", "b"]],
    "names": {"a": "lab"},
    "landmarks": {"b": ["vase"]},
    "edge_landmarks": [["a", "oio", ["clock"]]],
}
SETTINGS = {"port": 1, "site": "a.toml", "parameters": {"time": True}, "path": {"tolerance": 0.5}}
SITE = {"facts": ["We close at six."], "robot": {"name": "Ada"}, "places": {"lab": "Robots."}}
EXAMPLE = {"text": "Where?", "response": "Here.", "history": [{"text": "Hi", "response": "Hi"}]}
CAMERA = {"width": 4, "height": 3, "fx": 2, "fy": 2, "cx": 2, "cy": 1.5}
TOUR = b"time,x,y,yaw,place,image,seen\n0,0,0,0,hall,,cup 0.9\n1.5,1,0.5,0,,a.png,\n3,2,1,0,lab,,\n"
DATED_TOUR = b"time,x,y\n2024-05-14T08:38:00+02:00,0,0\n2024-05-14T08:38:02+02:00,1,1\n"


def as_json(value):
    return json.dumps(value).encode()


def as_toml(document):
    def spelt(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{spelt(k)} = {spelt(v)}" for k, v in value.items()) + "}"
        return json.dumps(value).replace("NaN", "nan")

    return "".join(f"{key} = {spelt(value)}\n" for key, value in document.items()).encode()


def read_tour(file):
    return list(open_recording(file).read())


def read_camera(file):
    (file.parent / "tour.csv").write_bytes(TOUR)
    return read_tour(file.parent)


def read_site(file):
    with Store(file.parent / "store", write=True) as store:
        return site_change(file, store.view())


# A file's name, its reader, what it holds, and how that is written.
FILES = [
    ("tour.csv", read_tour, TOUR, bytes),
    ("dated.csv", read_tour, DATED_TOUR, bytes),
    ("camera.json", read_camera, CAMERA, as_json),
    ("settings.toml", load_settings, SETTINGS, as_toml),
    ("site.toml", read_site, SITE, as_toml),
    ("map.json", read_map, MAP, as_json),
    ("scene.json", read_scene, SCENE, as_json),
    ("scene.json.gz", read_scene, SCENE, lambda scene: gzip.compress(as_json(scene), mtime=0)),
    ("examples.jsonl", read_examples, EXAMPLE, as_json),
    ("line", lambda file: read_request(Question, file.read_bytes()), {"text": "Hi"}, as_json),
]
each_file = pytest.mark.parametrize(
    ("name", "read", "value", "write"), FILES, ids=[f[0] for f in FILES]
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")

    def saved(name, data):
        file = folder / name.replace(".", "-") / name
        file.parent.mkdir(exist_ok=True)
        file.unlink(missing_ok=True)  # Overwriting would wait for the disk.
        file.write_bytes(data)
        return file

    return saved


def with_each_part_replaced(value, odd):
    if isinstance(value, bytes):
        for cell in sorted(set(value.replace(b"\n", b",").split(b",")) - {b""}):
            yield value.replace(cell, str(odd).encode(errors="replace"), 1)
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: new} for new in (odd, *with_each_part_replaced(part, odd)))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            for new in (odd, *with_each_part_replaced(part, odd)):
                yield [*value[:index], new, *value[index + 1 :]]


@each_file
def test_an_odd_value_anywhere_is_read_or_refused(saved, name, read, value, write):
    assert read(saved(name, write(value)))
    for damaged in (new for odd in ODD for new in with_each_part_replaced(value, odd)):
        with suppress(TourgraphError):
            read(saved(name, write(damaged)))
    for marked in map(write, with_each_part_replaced(value, "HERE")):
        for unwritable in (b"9" * 5000, b"[" * 5000):
            with suppress(TourgraphError):
                read(saved(name, re.sub(b'"?HERE"?', unwritable, marked)))


@each_file
@examples
@given(data=st.data())
def test_any_bytes_anywhere_are_read_or_refused(saved, name, read, value, write, data):
    whole = write(value)
    start, cut = data.draw(st.integers(0, len(whole))), data.draw(st.sampled_from([0, 1, 3, 999]))
    junk = data.draw(st.sampled_from(JUNK) | st.binary())
    with suppress(TourgraphError):
        read(saved(name, whole[:start] + junk + whole[start + cut :]))


@examples
@given(st.lists(st.tuples(POSES, WORDS), min_size=1, unique_by=lambda row: row[1]))
@example([(Pose(0, 0, 0), "xa日x")])
def test_a_tour_reads_back(saved, rows):
    file = saved("tour.csv", b"")
    with file.open("w", newline="", encoding="utf-8") as text:
        lines = [(n, *astuple(pose)[:3], place, "cup 0.5") for n, (pose, place) in enumerate(rows)]
        header = ("time", "x (m)", "y (m)", "yaw (rad)", "place", "seen")
        csv.writer(text).writerows([header, *lines])
    assert read_tour(file.parent) == [
        Moment(n, pose, place, seen=(("cup", 0.5),)) for n, (pose, place) in enumerate(rows)
    ]


@examples
@given(st.integers(0, 65535), st.floats(1e-3, 1e3, allow_subnormal=False), WORDS)
def test_settings_read_back(saved, port, tolerance, site):
    file = saved(
        "settings.toml", as_toml({"port": port, "site": site, "path": {"tolerance": tolerance}})
    )
    read = load_settings(file)
    assert (read.port, read.path.tolerance, read.site) == (port, tolerance, file.parent / site)


@examples
@given(st.lists(WORDS), st.dictionaries(WORDS, WORDS))
def test_a_site_file_reads_back(saved, facts, places):
    change = read_site(saved("site.toml", as_toml({"facts": facts, "places": places})))
    found = [(node.attributes.get("place"), node.attributes["value"]) for node in change.revisions]
    assert found == [*places.items(), *((None, fact) for fact in facts)]


@examples
@given(st.sets(WORDS), st.dictionaries(st.tuples(WORDS, st.sampled_from([*BEHAVIOURS])), WORDS))
def test_a_map_reads_back(saved, rooms, moves):
    edges = [(*move, target) for move, target in moves.items()]
    read = read_map(saved("map.json", as_json(BehaviourMap(rooms, edges).to_dict())))
    assert (read.rooms, list(read.edges)) == (rooms, sorted(edges))


@examples
@given(st.dictionaries(st.integers(4, 10**9), WORDS))
def test_a_scene_reads_back(saved, names):
    nodes = [{"id": id, "class_name": name} for id, name in names.items()]
    edges = [{"from_id": id, "relation_type": "INSIDE", "to_id": 1} for id in names]
    graph = {"nodes": SCENE["nodes"] + nodes, "edges": SCENE["edges"] + edges}
    scene = read_scene(saved("scene.json.gz", gzip.compress(as_json(graph))))
    assert {id: thing.class_name for id, thing in scene.things.items() if id > 3} == names


@examples
@given(st.lists(st.tuples(*[st.text().map(lambda text: f"a{text}z")] * 2), min_size=1))
def test_examples_read_back(saved, pairs):
    lines = [json.dumps({"text": a, "response": b}, ensure_ascii=False) for a, b in pairs]
    read = read_examples(saved("examples.jsonl", "\r\n".join(lines).encode()))
    assert [(line.text, line.response) for line in read] == pairs


@pytest.mark.parametrize("name", ["tour.csv", "a.png"])
def test_a_huge_file_in_a_tour_is_not_read(tmp_path, name):
    (tmp_path / "tour.csv").write_bytes(TOUR)
    with (tmp_path / name).open("ab") as file:
        file.truncate(10**10)  # Sparse, so it takes no room.
    try:
        said = str(read_tour(tmp_path))
    except TourgraphError as error:
        said = str(error)
    assert f"{name} is larger than 200 MB" in said


def test_an_endless_label_is_left_out(saved):
    problem, moment = read_tour(saved("long.csv", b"time,seen\n0,cup 0.5|" + b"a " * 50_000))
    assert ("over 200 characters" in str(problem), moment.seen) == (True, (("cup", 0.5),))


def test_a_pose_beyond_all_reason_is_left_out(saved):
    problem, first, _ = read_tour(saved("far.csv", b"time,x,y\n0,1e308,0\n1,1,1\n"))
    assert ("x '1e308' is too large" in str(problem), first.pose) == (True, None)


@pytest.mark.parametrize("read", [load_settings, read_site, read_map, read_scene, read_examples])
def test_a_huge_file_is_refused(tmp_path, read):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(TourgraphError, match="is larger than"):
        read(tmp_path / "huge")


def test_a_scene_that_unpacks_to_too_much_is_refused(saved):
    with pytest.raises(TourgraphError, match="larger than 50 MB"):
        read_scene(saved("scene.json.gz", gzip.compress(b" " * 10**6) * 200))

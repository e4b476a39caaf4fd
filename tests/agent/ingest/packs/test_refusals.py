import hashlib
import json
import random
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from agent import Runtime
from agent.ingest.packs import find_pack, import_pack, open_pack, write_pack
from agent.recordings._pictures import encode
from graph_store import Change, Node, Store, TourgraphError
from tests.rounds import ROUNDS

MANIFEST, GRAPH = "tourgraph-pack.json", "graph.jsonl"
PICTURE = encode(Image.new("RGB", (8, 8)))
BLOB = f"blobs/{hashlib.sha256(PICTURE).hexdigest()}"
TOTALS = {"location": None, "open": True, "ended_at": 2.0, "metres": None, "odometer": 0.0}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder, change = tmp_path_factory.mktemp("pack"), Change()
    tour = Node("tour:1", "tour", observed_at=1.0, tour="tour:1", attributes={"ended_at": 2.0})
    image = replace(tour.derive("image"), blobs={"picture": change.attach(PICTURE)})
    change.nodes += [tour, image, tour.derive("visit", **TOTALS, measured_until=None)]
    with Store(folder / "store", write=True) as store:
        store.add(change)
        return write_pack(store.view(), tour.id, folder / "sound.tourpack").path


@pytest.fixture
def altered(sound, tmp_path):
    def altered(members=None, *lines, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(sound) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        files[GRAPH] += b"".join(json.dumps(line).encode() + b"\n" for line in lines)
        digest = {"graph_sha256": hashlib.sha256(files[GRAPH]).hexdigest()}
        files[MANIFEST] = json.dumps(json.loads(files[MANIFEST]) | digest)
        with zipfile.ZipFile(tmp_path / "bad.tourpack", "w", method) as archive:
            for name, data in (files | (members or {})).items():
                if data is not None:
                    archive.writestr(name, data)
        return tmp_path / "bad.tourpack"

    return altered


def line(type, attributes=None, **fields):
    return {
        **{"kind": "node", "id": f"{type}:x", "type": type, "content": "", "probability": 1},
        **{"observed_at": 1, "tour": "tour:1", "attributes": attributes or {}, "blobs": {}},
        **{"derived_from": ["tour:1"], "by_person": False, **fields},
    }


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../outside": b""}, "'../outside' does not belong"),
        ({"/outside": b""}, "'/outside' does not belong"),
        ({BLOB: b"another"}, f"{BLOB} does not match"),
        ({BLOB: None}, f"lacks {BLOB}"),
        ({BLOB: bytes(1_000_000)}, "more than 100 times"),
        ({GRAPH: b"{}"}, "graph.jsonl does not match"),
        ({MANIFEST: None}, f"lacks {MANIFEST}"),
        ({MANIFEST: b"[" * 5000}, f"{MANIFEST}: invalid json"),
        ({MANIFEST: b" " * 100_001}, "larger than the limit"),
        ({MANIFEST: b'{"version": 2}', "new": b""}, "version 2, from a newer tourgraph"),
    ],
)
def test_a_bad_archive_is_refused_by_name(altered, members, cause):
    with pytest.raises(TourgraphError, match=f"bad.tourpack: .*{cause}"):
        open_pack(altered(members))


EDGE = {"kind": "edge", "source": "tour:1", "relation": "in", "probability": 1, "by_person": True}


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (line("utterance"), "may not hold this utterance"),
        (line("plan"), "may not hold this plan"),
        (line("fact", {"topic": "name", "value": "Eve", "source": "x"}), "topic"),
        (line("tour"), "another tour"),
        (line("image", tour="tour:2"), "another tour"),
        (line("visit", {"location": 3}), "location"),
        (line("position", {"x": 1e308, "y": 0}), "x: input should be less"),
        (line("entity", {"region": 0, "evidence": 1, "model": "m", "is_best": True}), "box"),
        (line("movement", {"index": 0, "at": [0, 0], "metres": 1}), "to: field required"),
        (line("gap", content="forgotten"), "ended_at"),
        (line("alignment", {"knots": [[1, 0, 1e300, 0, None]]}), "knots"),
        (line("map", {"basis": "", "rooms": [], "ways": []}), "spots"),
        (line("review", {"gain": 1}, derived_from=[]), "derived from"),
        (line("fact", {"topic": "note", "value": "x", "source": "the site file"}), "source"),
        (line("plugin", {"x": float("nan")}), "range"),
        (line("image", blobs={"picture": "../../x"}), "blobs: picture"),
        (line("image", probability=2), "probability"),
        (line("tour", id="tour:1"), "twice"),
        ({**EDGE, "target": "visit:theirs"}, "ends outside"),
        ([], "object"),
    ],
)
def test_a_bad_line_is_refused_by_number(altered, extra, cause):
    with pytest.raises(TourgraphError, match=f"graph.jsonl, line 4: .*{cause}"):
        open_pack(altered(None, extra))


def test_only_bounded_compression_is_unpacked(altered):
    with pytest.raises(TourgraphError, match="compressed in a way"):
        open_pack(altered(method=zipfile.ZIP_BZIP2))


def test_random_damage_is_refused_or_harmless(sound, tmp_path):
    whole, path, dice = open_pack(sound), tmp_path / "bad.tourpack", random.Random(0)
    for _ in range(40 * ROUNDS):
        data = bytearray(sound.read_bytes())
        at = dice.randrange(len(data))
        data[at : at + 2 if dice.random() < 0.8 else None] = dice.randbytes(2)
        path.write_bytes(data)
        try:
            assert open_pack(path).nodes == whole.nodes
        except TourgraphError as error:
            assert path.name in str(error)


async def test_it_cannot_revise_another_tour(altered, office):
    async with Runtime(office, sees=False, talks=False) as runtime:
        await runtime.manager.settle()
        before = runtime.store.view()
        theirs = line("place_name", id=before.nodes("place_name")[0].id, by_person=True)
        with pytest.raises(TourgraphError, match="is taken here"):
            await import_pack(runtime, open_pack(altered(None, theirs)))
        assert runtime.store.view().seq == before.seq and not (office / "blobs").exists()


def test_a_pack_is_known_under_any_name_and_replaces_no_file(sound, tmp_path):
    (renamed := tmp_path / "tour.zip").write_bytes(sound.read_bytes())
    assert find_pack(renamed) == find_pack(tmp_path) == renamed
    (tmp_path / "tour.csv").write_text("time\n1\n")
    assert find_pack(tmp_path) is find_pack(tmp_path / "tour.csv") is None
    with Store(sound.with_name("store")) as store, pytest.raises(TourgraphError, match="exists"):
        write_pack(store.view(), "tour:1", renamed)

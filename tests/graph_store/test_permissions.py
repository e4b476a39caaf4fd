import os
import stat

import pytest

from graph_store import Change, Node, Store, back_up, copy_store, recover_store, write_private


@pytest.fixture(autouse=True)
def _widest_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def add_picture(store):
    change = Change()
    blobs = {"picture": change.attach(b"pixels")}
    change.nodes.append(Node("image:a", "image", observed_at=0, blobs=blobs))
    store.add(change)


def test_a_store_and_its_copies_are_private(tmp_path):
    with Store(tmp_path / "store", write=True) as store:
        add_picture(store)
        assert (store.folder / "graph.sqlite-wal").exists() and open_to_others(store.folder) == []
    (tmp_path / "back_up").mkdir()
    for copy in (back_up, recover_store, copy_store):
        copy(store.folder, target := tmp_path / copy.__name__)
        assert any(target.glob("blobs/*/*")) and open_to_others(target) == []


def test_an_open_store_gives_private_backups_and_is_closed_by_its_next_writer(tmp_path):
    with Store(folder := tmp_path / "store", write=True) as store:
        add_picture(store)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    back_up(folder, tmp_path / "backup")
    assert open_to_others(tmp_path / "backup") == [] and folder in open_to_others(folder)
    with Store(folder, write=True):
        assert open_to_others(folder) == []


def test_what_else_lies_in_the_stores_folder_keeps_its_mode(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "letter.txt").touch()
    with Store(home, write=True) as store:
        add_picture(store)
        assert open_to_others(home) == [home, home / "letter.txt"]


def test_a_file_that_is_overwritten_becomes_private(tmp_path):
    (file := tmp_path / "report.html").write_text("a longer text")
    write_private(file, b"words")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"words", 0o600)

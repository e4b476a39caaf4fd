import errno
import threading

import pytest

from graph_store import (
    Change,
    Erasure,
    Node,
    Store,
    StoreBusyError,
    StoreError,
    back_up,
    check_store,
)
from graph_store._blobs import Blobs
from graph_store._destination import new_store


def add_picture(store, name):
    change = Change()
    blobs = {"picture": change.attach(f"picture of {name}".encode())}
    change.nodes.append(Node(name, "image", name, observed_at=1.0, blobs=blobs))
    return store.add(change)


def pictures(folder):
    assert check_store(folder) == []
    with Store(folder) as store:
        graph = store.view()
        return {node.id: graph.blob(node.blobs["picture"]) for node in graph.nodes("image")}


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def during_first_read(monkeypatch, act):
    read = Blobs.read

    def interrupted(blobs, name):
        monkeypatch.setattr(Blobs, "read", read)
        act()
        return read(blobs, name)

    monkeypatch.setattr(Blobs, "read", interrupted)


def test_a_backup_outlives_its_original_and_can_be_written_to(store, tmp_path):
    seq = add_picture(store, "a")
    back_up(store.folder, copy := tmp_path / "deep" / "it's a copy?")
    for path in files(store.folder / "blobs"):
        path.write_bytes(b"rot")
    assert pictures(copy) == {"a": b"picture of a"}
    with Store(copy, write=True) as restored:
        assert add_picture(restored, "b") == seq + 1
        assert (copy / "graph.sqlite-wal").stat().st_size


def test_it_holds_all_that_was_acknowledged_while_writing_goes_on(store, tmp_path):
    added, done = [], threading.Event()

    def write():
        while not done.wait(0.005) and len(added) < 40:
            add_picture(store, str(len(added)))
            added.append(str(len(added)))

    add_picture(store, "first")
    (writer := threading.Thread(target=write)).start()
    try:
        for number in range(3):
            before = {"first", *added}
            back_up(store.folder, tmp_path / str(number))
            assert pictures(tmp_path / str(number)).keys() >= before
    finally:
        done.set()
        writer.join()


@pytest.mark.parametrize("forgotten", ["secret one", "secret two"])
def test_what_is_forgotten_in_mid_copy_is_not_in_it(store, tmp_path, monkeypatch, forgotten):
    for name in ("secret one", "secret two"):
        add_picture(store, name)
    during_first_read(monkeypatch, lambda: store.erase(Erasure([forgotten])))
    back_up(store.folder, tmp_path / "copy")
    assert pictures(tmp_path / "copy").keys() == {"secret one", "secret two"} - {forgotten}
    assert not any(forgotten.encode() in path.read_bytes() for path in files(tmp_path / "copy"))


def test_check_takes_no_forgetting_for_damage(store, monkeypatch):
    add_picture(store, "a")
    during_first_read(monkeypatch, lambda: store.erase(Erasure(["a"])))
    assert check_store(store.folder) == [] and not store.view().nodes("image")


def test_it_overwrites_nothing(store, tmp_path):
    add_picture(store, "a")
    back_up(store.folder, tmp_path / "copy")
    (tmp_path / "mine" / "blobs").mkdir(parents=True)
    (tmp_path / "file").write_text("mine")
    for name in ("copy", "mine", "file"):
        with pytest.raises(StoreError, match="not empty"):
            back_up(store.folder, tmp_path / name)
    with pytest.raises(StoreError, match="inside the store"):
        back_up(store.folder, store.folder / "blobs" / "copy")
    assert pictures(tmp_path / "copy") and (tmp_path / "mine" / "blobs").is_dir()


def test_a_half_written_one_is_no_store_and_is_made_again(store, tmp_path):
    add_picture(store, "a")
    for name in ("unfinished-copy/graph.sqlite", "blobs/ab/left"):
        (path := tmp_path / "copy" / name).parent.mkdir(parents=True)
        path.write_text("half")
    with pytest.raises(StoreError, match="no store"):
        Store(tmp_path / "copy")
    back_up(store.folder, tmp_path / "copy")
    assert len(files(tmp_path / "copy")) == 2 and pictures(tmp_path / "copy")


def test_two_at_once_do_not_share_a_folder(store, tmp_path):
    with new_store(store.folder, tmp_path / "copy") as draft:
        with pytest.raises(StoreBusyError):
            back_up(store.folder, tmp_path / "copy")
        Store(draft, write=True).close()
    assert check_store(tmp_path / "copy") == []


def test_a_full_disk_gets_its_room_back(store, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    add_picture(store, "a")
    monkeypatch.setattr(Blobs, "write", refuse)
    with pytest.raises(StoreError, match="No space left"):
        back_up(store.folder, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_damage_is_not_passed_on_as_a_backup(store, tmp_path):
    add_picture(store, "a")
    files(store.folder / "blobs")[0].write_bytes(b"rot")
    with pytest.raises(StoreError, match=r"is damaged.*tourgraph recover"):
        back_up(store.folder, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()

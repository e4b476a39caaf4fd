import asyncio
import socket
import threading
import time
from dataclasses import asdict

import pytest

from agent.manager import ModuleStatus
from agent.monitoring import _folder_size
from agent.monitoring._folder_size import FolderSize
from agent.monitoring.daemon import DaemonMetrics
from agent.monitoring.worker import WorkerMetrics
from graph_store import Change, Node, StoreError, TourgraphError
from modules.protocols.dialogue import apology, interrupted, reply_to
from tests.running import wait_until
from tests.scraping import samples, scrape

HEALTH = {"status": "ok", "robot": None, "workers": None, "tour": None, "modules": []}


def said(store, key):
    node = Node(f"utterance:{key}", "utterance", "my secret", observed_at=1.0)
    store.add(Change([node]))
    return node


def test_each_new_reply_is_counted_once_by_its_kind(store):
    store.add(reply_to(said(store, "earlier"), "No."))
    metrics = DaemonMetrics(store)
    slow = said(store, "slow")
    time.sleep(0.03)
    store.add(reply_to(slow, "Yes."))
    store.add(apology(said(store, "faulty"), KeyError("my secret")))
    store.add(reply_to(said(store, "odd"), "Hm.", "a plug-in's kind"))
    store.add(interrupted(said(store, "before a restart")))
    store.add(Change([slow.derive("utterance", "A remark.")]))
    for text in (metrics.text(HEALTH), metrics.text(HEALTH)):
        found = samples(text)
        kinds = ("answer", "chat", "other", "command")
        assert [found["tourgraph_reply_seconds_count", kind] for kind in kinds] == [1, 1, 1, 0]
        assert found["tourgraph_reply_seconds_sum", "answer"] >= 0.03
        assert found["tourgraph_reply_errors_total"] == 1
        assert b"secret" not in text


def test_modules_and_the_link_are_told_even_if_the_store_cannot_be_read(store, monkeypatch):
    def broken():
        raise StoreError("damaged")

    metrics, name = DaemonMetrics(store), 'a "lamp"\nreminder'
    monkeypatch.setattr(store, "view", broken)
    module = asdict(ModuleStatus(name, 7, 5, 1.5, 2, "no model"))
    health = {"status": "failing", "robot": {"connected": False}, "tour": "t", "modules": [module]}
    found = samples(metrics.text(health | {"workers": {"reachable": False}}))
    assert found["tourgraph_workers_reachable"] == 0
    figures = ("backlog", "nodes_total", "busy_seconds_total", "faults_total", "stalled")
    assert [found[f"tourgraph_module_{figure}", name] for figure in figures] == [7, 5, 1.5, 2, 1]
    assert (found["tourgraph_status", "failing"], found["tourgraph_status", "ok"]) == (1, 0)
    assert (found["tourgraph_robot_connected"], found["tourgraph_touring"]) == (0, 1)


def test_a_folders_size_follows_its_files(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/b").write_bytes(bytes(300))
    (tmp_path / "dangling").symlink_to("nowhere")
    size = FolderSize(tmp_path)
    wait_until(lambda: size.bytes() == 300, 20)
    (tmp_path / "c").write_bytes(bytes(20))
    wait_until(lambda: size.bytes() == 320, 20)


def test_a_huge_folder_holds_up_no_scrape_and_is_not_counted_twice(tmp_path, monkeypatch):
    may_end, counts = threading.Event(), []

    def count(folder):
        counts.append(folder)
        may_end.wait()
        return 5

    monkeypatch.setattr(_folder_size, "_size", count)
    size = FolderSize(tmp_path)
    assert (size.bytes(), size.bytes(), len(counts)) == (None, None, 1)
    may_end.set()
    wait_until(lambda: size.bytes() == 5, 20)


def test_a_worker_serves_the_outcomes_of_its_requests():
    metrics = WorkerMetrics()
    for error in (KeyError, asyncio.CancelledError):
        with pytest.raises(error), metrics.request("speech"):
            raise error
    with metrics.served("0") as port:
        with metrics.request("speech"):
            assert scrape(port)["tourgraph_worker_requests_running", "speech"] == 1
        found = scrape(port)
    for outcome in ("ok", "error", "cancelled"):
        assert found["tourgraph_worker_requests_total", outcome, "speech"] == 1
    assert found["tourgraph_worker_request_seconds_count", "speech"] == 3
    assert found["tourgraph_worker_requests_running", "speech"] == 0


@pytest.mark.parametrize("address", ["", "port", "localhost:", "70000", "-1", "[::1"])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(TourgraphError, match="PORT or HOST:PORT"), WorkerMetrics().served(address):
        pass


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        refusal = pytest.raises(TourgraphError, match=f"{address}: address already in use")
        with refusal, WorkerMetrics().served(address):
            pass

import threading

from modules.services.threads import start_thread


def test_work_never_waits_behind_other_work():
    start_thread(lambda: None).result(10)  # It leaves an idle thread.
    together = threading.Barrier(4, timeout=10)
    futures = [start_thread(together.wait) for _ in range(4)]
    assert sorted(future.result(10) for future in futures) == [0, 1, 2, 3]


def test_an_idle_thread_ends(monkeypatch):
    monkeypatch.setattr("modules.services.threads._IDLE_SECONDS", 0.01)
    thread = start_thread(threading.current_thread).result(10)
    thread.join(10)
    assert not thread.is_alive()
    assert start_thread(lambda: 1).result(10) == 1

import asyncio
import threading

import pytest

from modules.services.threads import hand_over, in_thread, start_thread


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


async def test_stop_iteration_in_a_thread_is_raised_and_does_not_hang():
    with pytest.raises(RuntimeError, match="StopIteration"):
        await asyncio.wait_for(in_thread(lambda: next(iter(()))), 10)


async def test_finished_work_is_reported_although_nobody_waits():
    jobs, reported = [], []
    future = hand_over(lambda: 7, jobs.append, reported.append)
    jobs[0]()
    future.cancel()
    await asyncio.sleep(0)
    assert reported == [7]


async def test_work_that_is_cancelled_before_its_turn_is_not_done():
    jobs, done = [], []
    hand_over(lambda: done.append(True), jobs.append).cancel()
    jobs[0]()
    assert not done


def test_work_may_outlast_its_loop():
    async def begin():
        hand_over(lambda: done.append(True), jobs.append)

    jobs, done = [], []
    asyncio.run(begin())
    jobs[0]()
    assert done

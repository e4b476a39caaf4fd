import threading
from functools import partial

from agent.manager._lane import Lane
from modules.services.threads import submit


def test_jobs_run_in_order_and_the_thread_ends_after_them():
    lane, done, gate = Lane("test"), [], threading.Event()
    thread = submit(threading.current_thread, lane.put).result(10)
    lane.put(gate.wait)
    for number in range(100):
        lane.put(partial(done.append, number))
    lane.let_go()
    gate.set()
    thread.join(10)
    assert not thread.is_alive()
    assert done == list(range(100))


def test_a_lane_that_was_let_go_works_again():
    lane = Lane("test")
    for number in range(2):
        assert submit(partial(int, number), lane.put).result(10) == number
        lane.let_go()

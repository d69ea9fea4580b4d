"""The bad neighbours of the load benchmark: an LMS that hangs, and clients that stall. Both are on loopback."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.neighbours import try_to_launch
from tests.support.stalls import Hang, stalled_connections

STALLED = 100
#: Launches from the hanging LMS in each round.
LAUNCHES = 40
#: Seconds of a round. The tool would cut off the stalled connections if they were kept much longer.
ROUND = 20


@contextmanager
def disturbed(tool, campus, teachers):
    """The campus's LMS hangs while its teachers release and its students launch."""
    started = threading.Event()
    over = threading.Event()

    def keep_up():
        with ThreadPoolExecutor(LAUNCHES) as students:
            while not over.is_set():
                with stalled_connections(tool.port, STALLED):
                    launches = [students.submit(try_to_launch, campus) for _ in range(LAUNCHES)]
                    started.set()
                    over.wait(ROUND)
                assert {launch.result() for launch in launches} == {503}

    with Hang(campus), ThreadPoolExecutor(1) as background:
        for teacher in teachers:
            teacher.release()
        rounds = background.submit(keep_up)
        try:
            assert started.wait(60)
            yield
        finally:
            over.set()
        rounds.result()

"""One party cannot stop everyone, on a real `groupgrade serve`."""

import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
import requests

from tests.support.neighbours import hand_in_and_release, prepare_releases, try_to_launch
from tests.support.process import Running
from tests.support.servers import wait_for
from tests.support.stalls import LONGEST_HANG, Hang, is_open, stalled_connections
from tests.support.world import Campus

pytestmark = pytest.mark.faults


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    """On SQLite, whose one writer and files all courses share."""
    # With this time-out, whatever waits behind a hanging call waits for longer than the test.
    folder = tmp_path_factory.mktemp("isolation") / "data"
    with Running("serve", folder, lms_timeout=LONGEST_HANG) as running:
        yield running


def test_a_hanging_lms_and_stalled_clients_hold_up_no_other_course(tool):
    with closing(Campus("moodle", tool.url)) as stuck, closing(Campus("canvas", tool.url)) as sound:
        tool.register(stuck.lms)
        tool.register(sound.lms)
        teachers = prepare_releases(stuck, courses=4)
        link, teacher = sound.activity()

        with ThreadPoolExecutor(40) as students, Hang(stuck) as hang, stalled_connections(tool.port, 100) as stalled:
            for stuck_teacher in teachers:
                stuck_teacher.release()
            wait_for(lambda: len(hang.requests) >= len(teachers))
            launches = [students.submit(try_to_launch, stuck) for _ in range(40)]

            hand_in_and_release(sound, link, teacher)

            assert (link.grade("s1").score, link.grade("s2").score) == (2, 0)
            assert {launch.result() for launch in launches} == {503}
            assert is_open(stalled[0])


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="only Linux can limit another process")
def test_health_fails_while_no_file_can_grow(tool):
    for web in tool.children("lti_tool.web.server"):
        web.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    wait_for(lambda: not tool.healthy())
    reply = requests.get(f"{tool.url}/healthz", timeout=60)
    assert (reply.status_code, reply.json()) == (503, {"database": False, "queue": True, "workers": True})

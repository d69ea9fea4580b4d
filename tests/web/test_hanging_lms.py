"""A request gives up on an LMS that hangs, and asks it as little as it can."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests

from lti_tool.lms import public_keys
from lti_tool.platforms import invitations
from lti_tool.web import lms_waits
from tests.support.servers import wait_for
from tests.support.stalls import LONGEST_HANG, Hang


@pytest.fixture
def make(make_world, monkeypatch):
    """A world in which only a request's own deadline can end a wait."""
    monkeypatch.setattr(lms_waits.RequestPatience, "seconds", 1)
    return lambda flavour: make_world(flavour, lms_timeout=LONGEST_HANG)


def hanging_keys(world):
    return Hang(world, urlsplit(world.lms.registration.jwks_url).path)


def launch(world):
    state, nonce, _ = world.login()
    return world.post_launch(state, world.lms.sign(world.claims(nonce)))


def test_launches_share_one_fetch_and_its_failure_and_work_again_afterwards(make, monkeypatch):
    world = make("moodle")
    monkeypatch.setattr(public_keys, "FAILURE_MEMORY", LONGEST_HANG)
    with hanging_keys(world) as hang, ThreadPoolExecutor(6) as students:
        pages = list(students.map(launch, [world] * 12))
    assert {(page.status, "did not answer in time" in page.text) for page in pages} == {(503, True)}
    assert len(hang.requests) == 1

    wait_for(lambda: "cannot be read" in launch(world).text)
    assert launch(world).status == 503
    monkeypatch.setattr(public_keys, "FAILURE_MEMORY", 0)
    assert launch(world).status == 303


def test_known_keys_serve_while_their_refresh_hangs_but_not_for_ever(make, monkeypatch):
    world = make("moodle")
    wait_for(lambda: launch(world).status == 303)
    monkeypatch.setattr(public_keys, "LIFETIME", 0)
    with hanging_keys(world):
        assert [launch(world).status for _ in range(3)] == [303] * 3
        monkeypatch.setattr(public_keys, "LIFETIME_IN_AN_OUTAGE", 0)
        assert launch(world).status == 503


def test_consent_gives_up(make):
    world = make("canvas").allow_pulls()
    wait_for(lambda: launch(world).status == 303)
    teacher = world.launch("t1", world.course.find_link("course_navigation"))
    with Hang(world, "/login/oauth2/token"):
        assert "did not answer in time" in world.consent(teacher, "t1").text


def test_only_a_few_requests_call_one_site_at_once(make, monkeypatch):
    world = make("moodle")
    monkeypatch.setattr(lms_waits.RequestPatience, "seconds", LONGEST_HANG)
    with world.tool.session.begin() as db:
        link = invitations.invite(db, world.tool.settings, [])

    def register():
        return requests.get(link, {"openid_configuration": f"{world.server.url}/configuration"}, timeout=60)

    with ThreadPoolExecutor(lms_waits.MOST_CALLS) as administrators, Hang(world) as hang:
        for _ in range(lms_waits.MOST_CALLS):
            administrators.submit(register)
        wait_for(lambda: len(hang.requests) == lms_waits.MOST_CALLS)
        assert register().status_code == 503
        assert len(hang.requests) == lms_waits.MOST_CALLS

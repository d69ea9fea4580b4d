"""Connecting a teacher's Canvas account."""

import requests

from lti_tool.lms.canvas.oauth import FURTHER_SCOPES, NEEDED_SCOPES
from tests.support.pulling import graded, release
from tests.support.visitor import Page


def in_the_picker(canvas):
    return canvas.allow_pulls().launch("t1", canvas.picker_link())


def test_cancelling_blames_nobody_and_reloading_still_says_connected(canvas):
    teacher = in_the_picker(canvas)
    cancelled = canvas.consent(teacher, "")
    assert (cancelled.one("h1").get_text(), cancelled.error) == ("Not connected", "")
    assert "administrator" not in cancelled.text
    connected = canvas.consent(teacher, "t1")
    reloaded = Page(requests.get(connected.url, timeout=60))
    assert [page.one("h1").get_text() for page in (connected, reloaded)] == ["Connected"] * 2


def test_a_code_that_canvas_does_not_know_connects_nobody(canvas):
    cancelled = canvas.consent(in_the_picker(canvas), "")
    page = Page(requests.get(cancelled.url.replace("error=access_denied", "code=old"), timeout=60))
    assert (page.status, page.one("h1").get_text()) == (400, "Not connected")
    assert "connect, and retry" in page.error


def test_a_key_with_only_the_needed_scopes_still_connects_and_releases(canvas):
    canvas.lms.flavour.oauth.unticked |= set(FURTHER_SCOPES)
    _, teacher = graded(canvas, letters={})
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "sent"}


def test_a_key_without_a_needed_scope_is_named_before_she_is_sent_to_canvas(canvas):
    canvas.lms.flavour.oauth.unticked.add(NEEDED_SCOPES[0])
    assert "lacks a scope" in in_the_picker(canvas).post("consent").error

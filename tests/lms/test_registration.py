"""Dynamic registration, and the checks that the doctor makes of a platform."""

from dataclasses import replace

import pytest
import requests
from sqlalchemy import delete, update

from lti_tool.db.base import now
from lti_tool.db.platforms import Invitation, Platform
from lti_tool.platforms import invitations, platform_checks, registry
from lti_tool.sandbox.registrar import TOOL
from tests.support.visitor import Page


def invite(world, *, forget=True):
    with world.tool.session.begin() as db:
        if forget:
            db.execute(delete(Platform))
        return invitations.invite(db, world.tool.settings, [])


def paste(world, link):
    return Page(requests.get(world.lms.registrar.start(link), timeout=60))


def test_a_link_registers_once_and_the_tool_then_works(world):
    link = invite(world)
    assert "Paste this page" in Page(requests.get(link, timeout=60)).text
    assert "groupgrade knows" in paste(world, link).text
    assert "has been used" in paste(world, link).error

    activity, teacher = world.activity()
    world.answer(activity, "Canberra")
    teacher.grade({"Canberra": "Correct"})
    teacher.release()
    world.work()
    assert activity.grade("s1").score == 2


def test_canvas_is_asked_for_names_and_for_its_placements_in_both_ways(canvas):
    paste(canvas, invite(canvas))
    tool = canvas.lms.registrar.request[TOOL]
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "public"
    dynamic = {m["placements"][0]: m["https://canvas.instructure.com/lti/visibility"] for m in tool["messages"]}
    manual = requests.get(f"{canvas.tool_url}/lti/canvas.json", timeout=60).json()
    assert {p["placement"]: p["visibility"] for p in manual["extensions"][0]["settings"]["placements"]} == dynamic
    assert dynamic == {"assignment_selection": "admins", "course_navigation": "members", "assignment_view": "admins"}
    assert manual["custom_fields"] == tool["custom_parameters"]


def test_canvas_is_reached_at_its_accounts_domain_as_well_as_where_people_open_it(canvas):
    canvas.lms.flavour.account_url = canvas.lms.base_url.replace("127.0.0.1", "localhost")
    paste(canvas, invite(canvas))
    activity, teacher = canvas.activity()
    canvas.answer(activity, "Canberra")
    teacher.grade({"Canberra": "Correct"})
    teacher.release()
    canvas.work()
    assert teacher.states() == {"Student 1": "sent"}


def test_only_a_live_link_registers_and_a_failure_does_not_spend_it(moodle):
    link = invite(moodle)
    assert "has been used" in paste(moodle, link + "x").error
    assert moodle.lms.registrar.request == {}
    refused = Page(requests.get(moodle.lms.registrar.start(link) + "x", timeout=60))
    assert "HTTP 401" in refused.error
    assert "administrator" not in refused.text
    elsewhere = moodle.lms.registrar.start(link).replace("%2F%2F127.0.0.1", "%2F%2Flocalhost")
    assert "not at the address of the issuer" in Page(requests.get(elsewhere, timeout=60)).error
    assert paste(moodle, link).status == 200

    link = invite(moodle, forget=False)
    moodle.lms.registration = replace(moodle.lms.registration, jwks_url=f"{moodle.lms.base_url}/other-keys")
    assert "already registered" in paste(moodle, link).error
    with moodle.tool.session.begin() as db:
        db.execute(update(Invitation).values(expires_at=now()))
    assert "has expired" in paste(moodle, link).error


@pytest.mark.parametrize(
    ("flavour", "mishap", "cause"),
    [
        ("moodle", lambda lms: lms.withheld.add("mod_assign_save_grade"), "mod_assign_save_grade"),
        ("moodle", lambda lms: setattr(lms, "api_secret", "another"), "wrong or has expired"),
        ("canvas", lambda lms: setattr(lms, "api_secret", "another"), "API key"),
        ("canvas", lambda lms: lms.flavour.oauth.unticked.add("url:GET|/api/v1/progress/:id"), "progress/:id"),
        ("canvas", lambda lms: setattr(lms, "clock_offset", -120), "no access token"),
    ],
)
def test_the_platform_checks_name_what_is_wrong(make_world, flavour, mishap, cause):
    world = make_world(flavour).allow_pulls()

    def faults():
        with world.tool.session() as db:
            results = platform_checks.check(world.tool, db, registry.numbered(db, world.platform_id))
        assert len(results) == 4
        return [mend for _, passed, mend in results if not passed]

    assert faults() == []
    mishap(world.lms)
    assert [cause in fault for fault in faults()] == [True]

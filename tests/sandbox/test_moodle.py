import pytest
import requests

from lti_tool.sandbox import claims


def test_each_post_replaces_grade_and_comment(moodle):
    steps = [
        ({"comment": "p < 0.05 è"}, 5, ["p < 0.05 è"]),
        ({"scoreGiven": 0}, 0, []),
        ({"scoreGiven": 1, "scoreMaximum": 3}, 3.33333, []),
        ({"scoreGiven": 12}, 10, []),
        ({"scoreGiven": -2}, 0, []),
        ({"gradingProgress": "PendingManual", "comment": "wait"}, None, ["wait"]),
        ({"scoreGiven": None}, None, []),
    ]
    for fields, score, comments in steps:
        reply = moodle.post(ahead=60, **fields)
        grade = moodle.link.grade("s1")
        assert (reply.status_code, reply.text, grade.score, grade.comments) == (200, "", score, comments)
    assert moodle.results().json() == []


def test_an_activity_column_compares_whole_seconds_with_the_lms_clock(moodle):
    assert moodle.post(ahead=-3600).ok
    stored = moodle.link.grade("s1").modified
    reply = moodle.post(timestamp=stored.replace(microsecond=999_000).isoformat())
    assert (reply.status_code, reply.text) == (409, "[]")
    assert reply.reason.startswith("Refusing score with an earlier timestamp")
    assert moodle.post(ahead=-1800).status_code == 409
    assert moodle.post(ahead=3600).ok
    assert moodle.post(ahead=2).ok


def test_a_created_column_keeps_the_tools_time_and_loses_overrides(moodle):
    url = moodle.add_column().json()["id"]
    column = list(moodle.course.columns.values())[-1]
    moodle.course.override(column, "s1", 9, "teacher")
    assert moodle.post(ahead=3600, lineitem=url).ok
    assert moodle.course.grade(column, "s1").score == 5
    assert moodle.post(ahead=2, lineitem=url).status_code == 409


def test_an_override_stays_although_the_post_succeeds(moodle):
    moodle.link.override("s1", 9, "teacher")
    assert moodle.post(ahead=2, comment="tool").ok
    [result] = moodle.results().json()
    assert (result["resultScore"], result["comment"]) == (9, "teacher")


def test_refusals_give_their_cause_only_in_the_reason_phrase(moodle):
    for fields in (
        {"userId": "t1"},
        {"userId": "x"},
        {"scoreMaximum": None},
        {"timestamp": "now"},
        {"scoreGiven": "è"},
    ):
        reply = moodle.post(**fields)
        assert (reply.status_code, reply.text) == (400, "[]")
        assert reply.reason.startswith("Incorrect score received")
    moodle.link.lock("s1")
    assert moodle.post().status_code == 500
    assert moodle.link.grade("s1") is None


@pytest.mark.parametrize("mistake", ["after the query", "plain json"])
def test_a_score_needs_the_right_address_and_type(moodle, mistake):
    url, media_type = {
        "after the query": (moodle.link.lineitem_url + "/scores", claims.SCORE_TYPE),
        "plain json": (moodle.service("scores"), "application/json"),
    }[mistake]
    reply = moodle.call("POST", url, {"Content-Type": media_type}, json={})
    assert reply.status_code == 400
    assert reply.reason.startswith("No handler found")


def test_results_filter_by_user_and_crash_on_limit(moodle):
    moodle.post()
    moodle.post(userId="s2", scoreGiven=0)
    assert [(row["userId"], row["resultScore"]) for row in moodle.results(user_id="s2").json()] == [("s2", 0)]
    reply = moodle.results(limit=1)
    assert (reply.status_code, reply.headers["Content-Type"]) == (404, "text/html; charset=utf-8")


def test_line_items_need_their_type_and_page_unreadably(moodle):
    moodle.add_column()
    assert moodle.call("GET", moodle.course.lineitems_url).reason == "No context or unsupported content type"
    reply = moodle.call("GET", moodle.course.lineitems_url, {"Accept": claims.LINEITEMS_TYPE}, params={"limit": 1})
    assert len(reply.json()) == 1
    assert "&amp;" in reply.headers["Link"]
    assert "next" not in reply.links


def test_an_assistant_is_an_instructor_at_launch_and_a_learner_in_the_roster(moodle):
    launch = moodle.lms.launch_claims(moodle.course, moodle.assistant, moodle.link, "n")
    assert launch[claims.LTI + "roles"] == [claims.VOCABULARY + "membership#Instructor"]
    moodle.course.unenrol("s2")
    members = moodle.call("GET", moodle.course.memberships_url).json()["members"]
    assert {one["user_id"]: one["roles"] for one in members} == {
        "t1": ["Instructor"],
        "a1": ["Learner"],
        "s1": ["Learner"],
    }


def test_claims_that_come_and_go(moodle):
    empty = moodle.lms.add_course("c2", "Empty")
    assert claims.NRPS not in moodle.lms.launch_claims(empty, moodle.teacher, None, "n")
    assert claims.NRPS in moodle.lms.launch_claims(moodle.course, moodle.teacher, None, "n")
    assert "lineitem" in moodle.lms.launch_claims(moodle.course, moodle.teacher, moodle.link, "n")[claims.AGS]
    moodle.add_column(resourceLinkId=moodle.link.id)
    assert "lineitem" not in moodle.lms.launch_claims(moodle.course, moodle.teacher, moodle.link, "n")[claims.AGS]


def test_empty_custom_parameters_crash_the_return_page(moodle):
    url = f"{moodle.lms.base_url}/courses/c1/deep-link?as=t1"
    assert requests.post(url, {"JWT": moodle.deep_link_reply(custom={})}).status_code == 500
    assert moodle.course.links == [moodle.link]


def test_unreadable_tool_keys_give_an_html_404(moodle):
    moodle.published_key = None
    reply = moodle.grant()
    assert (reply.status_code, reply.headers["Content-Type"]) == (404, "text/html; charset=utf-8")

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import jwt
import pytest
import requests

from lti_tool.sandbox import PracticeLms, claims
from lti_tool.sandbox.security import Key


def test_launches_verify_against_the_published_key_until_it_rotates(site):
    link = site.course.add_link("Vars", {"course": "$Context.id", "other": "$Unknown.name"}, None)
    token = site.lms.sign(site.lms.launch_claims(site.course, site.student, link, "n"))
    launch = site.verify(token)
    assert (launch["sub"], launch["email"], launch["nonce"]) == ("s1", "s1@example.com", "n")
    assert launch[claims.LTI + "custom"].items() >= {"course": "c1", "other": "$Unknown.name"}.items()
    site.lms.rotate_key()
    with pytest.raises(jwt.PyJWKClientError):
        site.verify(token)


def test_a_login_must_be_what_the_lms_began(site):
    good = site.auth_params(site.lms.login_params(site.course, site.teacher, None))
    assert "id_token" in requests.get(site.lms.registration.auth_url, good).text
    for name in good.keys() - {"state"}:
        assert requests.get(site.lms.registration.auth_url, good | {name: ""}).status_code == 400, name
    assert requests.get(site.lms.registration.auth_url, good | {"login_hint": "s1"}).status_code == 403


def test_token_requests_are_checked(site):
    assert site.grant(jti="once").ok
    now = int(time.time())
    for change in ({"jti": "once"}, {"aud": "x"}, {"iss": "x"}, {"sub": "x"}, {"exp": now - 1}, {"iat": now + 30}):
        assert site.grant(**change).status_code == 400, change
    assert site.grant(scopes=["unknown"]).status_code == 400
    site.key = Key()
    assert site.grant().status_code == 400
    assert site.lms.tokens_issued == 1


def test_tokens_have_scopes_and_expire(site):
    site.token = site.grant([claims.RESULT_SCOPE]).json()["access_token"]
    assert (site.results().status_code, site.post().status_code) == (200, 401)
    site.lms.clock_offset = 3601
    assert site.results().status_code == 401
    site.lms.clock_offset = 0
    site.lms.expire_tokens()
    site.grant([claims.RESULT_SCOPE])
    assert site.results().status_code == 401


def test_a_deep_link_reply_is_checked_and_works_once(site):
    url = f"{site.lms.base_url}/courses/c1/deep-link?as=t1"
    for change in ({"aud": "x"}, {claims.LTI + "deployment_id": "x"}, {claims.LTI + "message_type": "x"}):
        assert requests.post(url, {"JWT": site.deep_link_reply(**change)}).status_code == 400
    form = {"JWT": site.deep_link_reply()}
    assert [requests.post(url, form).status_code for _ in range(2)] == [200, 400]
    [_, link] = site.course.links
    assert (link.title, link.custom, link.points) == ("Enzymes", {"activity": "xyz"}, 4)


def test_creating_a_line_item_twice_makes_two(site):
    first, second = (site.add_column(tag="q2").json() for _ in range(2))
    listed = site.call("GET", site.course.lineitems_url, {"Accept": claims.LINEITEMS_TYPE}, params={"tag": "q2"})
    assert listed.json() == [first, second]
    assert site.call("GET", first["id"], {"Accept": claims.LINEITEM_TYPE}).json() == first != second
    assert site.add_column(label="").status_code == 400


def test_faults_come_in_order_and_store_nothing(site):
    site.lms.fail("500", times=2, after=1)
    site.lms.fail("throttle")
    site.lms.fail("throttle-403")
    site.lms.fail("500", on="results")
    assert [site.post(ahead=9, scoreGiven=n).status_code for n in range(5)] == [200, 500, 500, 429, 403]
    assert site.link.grade("s1").score == 0
    assert [site.results().status_code for _ in range(2)] == [500, 200]


def test_a_dropped_reply_is_stored_and_a_timeout_is_not(site):
    site.lms.hang = 0.3
    site.lms.fail("timeout")
    site.lms.fail("drop-reply")
    with pytest.raises(requests.Timeout):
        site.post(userId="s2", timeout=0.1)
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        site.post()
    assert (site.link.grade("s1").score, site.link.grade("s2")) == (5, None)


def test_everything_survives_a_restart_without_an_explicit_save(site, tmp_path):
    def restarted():
        return PracticeLms(site.lms.base_url, site.lms.tool_url, site.lms.flavour.name, tmp_path / "lms.json")

    students = site.enrol(40)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda student: site.post(userId=student.id, comment="è").ok, students))
    site.link.lock("s2")
    site.lms.save()
    site.link.due_at = datetime(2020, 1, 1, tzinfo=UTC)
    deadline = time.monotonic() + 10
    while not (lms := restarted()).courses["c1"].links[0].due_at:
        assert time.monotonic() < deadline
        time.sleep(0.3)
    course = lms.courses["c1"]
    assert (lms.key.jwk, course.people, course.columns) == (site.lms.key.jwk, site.course.people, site.course.columns)
    assert course.links[0].grade("s40") == site.link.grade("s40")
    assert lms.new_id() not in (site.link.id, site.link.column_id)

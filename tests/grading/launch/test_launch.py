"""Start from a valid launch, break one thing, and read the refusal."""

import time

import jwt
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

from lti_tool.lms.claims import LTI
from lti_tool.platforms import registry
from tests.support.visitor import Page
from tests.support.world import Campus

INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"

BROKEN = {
    "expired": ({"exp": 1}, "has expired"),
    "from the future": ({"iat": int(time.time()) + 86400}, "in the future"),
    "no expiry": ({"exp": None}, '"exp"'),
    "wrong audience": ({"aud": "another-tool"}, "meant for another tool"),
    "issued to another party": ({"azp": "another-tool"}, "meant for another tool"),
    "wrong issuer": ({"iss": "https://elsewhere.example"}, "another LMS"),
    "another login's nonce": ({"nonce": "other"}, "does not belong to the login"),
    "anonymous": ({"sub": None}, '"sub"'),
    "unknown deployment": ({LTI + "deployment_id": "other"}, "Deployment other"),
    "old version": ({LTI + "version": "1.1"}, "version"),
    "no message type": ({LTI + "message_type": None}, "message type"),
    "no roles": ({LTI + "roles": None}, "Roles"),
    "observer": ({LTI + "roles": [f"{MEMBERSHIP}#Mentor"]}, "neither"),
    "institution role only": ({LTI + "roles": [INSTITUTION]}, "neither"),
    "student adding an activity": ({LTI + "roles": [f"{MEMBERSHIP}#Learner"]}, "Only a teacher"),
    "no course": ({LTI + "context": None}, "inside a course"),
}


def test_each_broken_claim_is_named(moodle):
    for case, (changes, cause) in BROKEN.items():
        state, nonce, _ = moodle.login()
        claims = {name: value for name, value in (moodle.claims(nonce) | changes).items() if value is not None}
        page = moodle.post_launch(state, moodle.lms.sign(claims))
        assert page.status == 400, case
        assert cause in page.error, case


def test_bad_signatures_are_named(moodle):
    state, nonce, _ = moodle.login()
    claims = moodle.claims(nonce)
    header = {"kid": jwt.get_unverified_header(moodle.lms.sign(claims))["kid"]}
    stranger = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    for token, cause in [
        (jwt.encode(claims, None, "none", header), "is not signed."),
        (jwt.encode(claims, stranger, "RS256", header), "not signed with this LMS's key"),
        (jwt.encode(claims, stranger, "RS256", {"kid": "unknown"}), "not signed with this LMS's key"),
        (jwt.encode(claims, "a shared secret, thirty-two long!", "HS256", header), "not signed with this LMS's key"),
        ("not a token", "incomplete"),
        ("", "incomplete"),
    ]:
        assert cause in moodle.post_launch(state, token).error
    assert moodle.post_launch(state, moodle.lms.sign(claims)).status == 303


def test_a_launch_works_once(moodle):
    state, nonce, _ = moodle.login()
    token = moodle.lms.sign(moodle.claims(nonce))
    assert moodle.post_launch(state, token).status == 303
    assert "already been used" in moodle.post_launch(state, token).error
    assert "does not belong" in moodle.post_launch(moodle.login()[0], token).error
    assert "does not belong" in moodle.post_launch("state-forged", token).error


@pytest.mark.parametrize("offset", [-30, 30])
def test_a_clock_a_little_off_works(moodle, offset):
    moodle.lms.clock_offset = offset
    assert moodle.launch("t1").get().status == 200


def test_a_rotated_key_works(moodle):
    moodle.launch("t1")
    moodle.lms.rotate_key()
    assert moodle.launch("t1").get().status == 200


def test_an_institutions_instructor_is_a_student_here(moodle):
    link, _ = moodle.activity()
    student = moodle.launch("s1", link, change=lambda claims: claims[LTI + "roles"].append(INSTITUTION))
    assert "Hand in" in student.get().text
    assert student.get("release").status == 403


def test_an_unknown_platform_is_named(moodle):
    form = {"iss": "https://elsewhere.example", "client_id": "<b>7</b>", "login_hint": "1"}
    page = Page(requests.post(f"{moodle.tool_url}/lti/login", form))
    assert "https://elsewhere.example” and client id “<b>7</b>" in page.error


def test_a_removed_platform_is_shut_out_and_comes_back_whole(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    with moodle.tool.session.begin() as db:
        registry.remove(db, 1)
    assert teacher.get().status == 401
    moodle.register(moodle.lms)
    assert "0 of 1 graded" in moodle.launch("t1", link).get().text


def test_the_same_ids_on_another_platform_are_other_people(moodle):
    link, _ = moodle.activity()
    moodle.answer(link, "my own words")
    other = Campus("moodle", moodle.tool_url)
    try:
        moodle.register(other.lms)
        same_link = other.course.add_link("Quiz", link.custom, 2)
        assert "not written the questions yet" in other.launch("s1", same_link).get().text
    finally:
        other.close()


def test_the_key_address_holds_public_keys_only(moodle):
    (key,) = requests.get(f"{moodle.tool_url}/lti/jwks").json()["keys"]
    assert set(key) == {"kty", "kid", "alg", "use", "n", "e"}

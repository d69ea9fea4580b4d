from datetime import timedelta

import requests
from sqlalchemy import select

from lti_tool.db.platforms import ToolKey
from lti_tool.runtime import signing_keys


def published(world):
    return [key["kid"] for key in requests.get(f"{world.tool_url}/lti/jwks").json()["keys"]]


def wait(world, hours):
    with world.tool.session.begin() as db:
        for key in db.scalars(select(ToolKey)):
            key.created_at -= timedelta(hours=hours)
        signing_keys.forget_expired(db)


def test_a_new_key_is_published_before_it_signs_and_grades_arrive_throughout(moodle, command):
    (old,) = published(moodle)
    command("keys rotate", moodle)
    _, new = published(moodle)
    for hours, signing, shown in [(0, old, [old, new]), (2, new, [old, new]), (24, new, [new])]:
        wait(moodle, hours)
        assert (moodle.tool.signing_key().kid, published(moodle)) == (signing, shown)
        link, teacher = moodle.activity()
        moodle.answer(link, "Canberra")
        teacher.grade({"Canberra": "Correct"})
        moodle.lms.expire_tokens()
        teacher.release()
        moodle.work()
        assert link.grade("s1").score == 2


def test_a_leaked_key_goes_at_once(moodle, command):
    (old,) = published(moodle)
    command("keys rotate --now", moodle)
    assert published(moodle) == [moodle.tool.signing_key().kid] != [old]

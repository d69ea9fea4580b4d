"""Telling an LMS's family from the little that is known of it."""

import pytest

from lti_tool.db.platforms import Platform
from lti_tool.lms.families import credentials_fit, family_named
from lti_tool.platforms import credentials

HOSTED_CANVAS = "https://canvas.instructure.com"
ELSEWHERE = "https://lms.example"


@pytest.mark.parametrize(
    ("code", "issuer", "takes_a_token", "takes_a_key"),
    [
        ("moodle", ELSEWHERE, True, False),
        ("canvas", ELSEWHERE, False, True),
        ("sakai", ELSEWHERE, True, False),
        ("", HOSTED_CANVAS, False, True),
        ("", ELSEWHERE, True, True),
    ],
)
def test_which_credentials_a_platform_takes(code, issuer, takes_a_token, takes_a_key):
    assert credentials_fit(code, issuer, None) == takes_a_token
    assert credentials_fit(code, issuer, "17") == takes_a_key


@pytest.mark.parametrize(
    ("secret", "api_key_id", "by_token"), [(None, None, False), ("token", None, True), ("secret", "17", False)]
)
def test_before_the_first_launch_the_credentials_tell_how_to_pull(secret, api_key_id, by_token):
    platform = Platform(family="", encrypted_secret=secret, api_client_id=api_key_id)
    assert credentials.tells_groups(platform) == by_token
    assert credentials.starts_with_picker(platform) == by_token
    assert credentials.family_of(platform).needs_consent == bool(api_key_id)


@pytest.mark.parametrize("code", ["", "sakai"])
def test_an_unknown_lms_is_told_of_every_export_and_offered_no_import(code):
    family = family_named(code)
    assert family.exports_responses_and_worksheets
    assert family.exports_student_analysis
    assert not family.imports_worksheet
    assert not family.imports_gradebook_csv

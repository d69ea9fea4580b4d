"""What Canvas's error replies mean."""

import requests

from lti_tool.lms.connection import refusal
from lti_tool.lms.errors import LmsError, StudentRefused, TransientError
from lti_tool.messages import N_

UNPUBLISHED = N_("The assignment is not published in Canvas. Publish it, then retry.")
LACKS_SCOPE = N_("The tool's API key in Canvas lacks a scope. Ask the administrator to check it.")
#: Characters of Canvas's own words that are passed on.
_LONGEST_REASON = 200


class Refused(LmsError):
    """Canvas has no such thing, or does not let this teacher at it."""


class MissingScope(LmsError):
    """The key, or the consent that she gave it at the time, does not cover this call."""


def of_the_api(reply: requests.Response) -> LmsError:
    error = refusal(reply)
    status = reply.status_code
    if isinstance(error, TransientError):
        return error
    if status == 409:
        return TransientError(N_("Canvas is already making this report."))
    if status in (401, 403) and "scope" in reply.text.lower():
        return MissingScope(LACKS_SCOPE)
    if status in (401, 403, 404):
        return Refused(
            N_(
                "Canvas does not allow this (HTTP %(status)s). The student may have left, the assignment may be "
                "deleted or unpublished, or the course or its grading period may be closed."
            ),
            status=status,
        )
    return in_its_words(reply) if reply.request.method == "PUT" else error


def in_its_words(reply: requests.Response) -> LmsError:
    """For a grade that Canvas does not take. It has many causes for that, and one status for all."""
    try:
        body = reply.json()
        reason = body.get("error") or body["errors"]["message"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return refusal(reply)
    return StudentRefused(N_("Canvas does not take this grade: “%(reason)s”"), reason=str(reason)[:_LONGEST_REASON])

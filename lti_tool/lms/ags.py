"""A gradebook column reached through the Assignment and Grade Services, as the standard describes them."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import requests

from lti_tool.lms.claims import time_of
from lti_tool.lms.connection import Connection, json_of, refusal
from lti_tool.lms.errors import LmsError, PassingFault
from lti_tool.lms.gradebook import Grade
from lti_tool.messages import N_

_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
GRADING_SCOPE = f"{_SCOPE}result.readonly {_SCOPE}score"
COLUMN_SCOPE = f"{_SCOPE}lineitem {_SCOPE}lineitem.readonly"

STALE = N_("The LMS holds a grade with a later time. Its clock or the tool's may be wrong.")
NOT_A_STUDENT = N_("The LMS does not count this person as a student of the course.")


class AgsGradebook:
    #: Whether the LMS wants to hear of hand-ins.
    takes_hand_ins = False

    def __init__(self, connection: Connection, column_url: str) -> None:
        self._connection = connection
        self._column = urlsplit(column_url)

    @staticmethod
    def column_maximum(points: float) -> float:
        """The maximum to ask for when adding an activity worth that much. The LMS rescales scores to it."""
        return points

    def read(self, user_id: str, grade: Grade) -> Grade:
        result = self._result(user_id) or {}
        points = result.get("resultScore")
        return Grade(
            points=None if points is None else float(points),
            maximum=float(result.get("resultMaximum") or 1),
            comment=result.get("comment") or "",
            changed_at=time_of(result.get("timestamp")),
        )

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        # An LMS refuses a score that is not later than the one it holds, and Moodle counts in whole seconds.
        stamp = datetime.now(UTC)
        if current.changed_at:
            stamp = max(stamp, current.changed_at + timedelta(seconds=1))
        self._post(user_id, stamp, self._score(grade, current))

    def shows(self, found: Grade, grade: Grade) -> bool:
        return found.same_points(grade) and found.same_comment(grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        return self.shows(found, grade)

    def report_hand_in(self, user_id: str, at: datetime) -> None:
        """Tell the LMS when the student answered. Not by default: a post without a score erases the grade."""

    def _score(self, grade: Grade, current: Grade) -> dict[str, Any]:
        score = {
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
            "scoreGiven": grade.points,
            "scoreMaximum": grade.maximum,
        }
        return score | {"comment": grade.comment} if grade.comment else score

    def _explain(self, reply: requests.Response) -> LmsError:
        return PassingFault(STALE) if reply.status_code == 409 else refusal(reply)

    def _url(self, service: str) -> str:
        # Moodle's column addresses have a query string, which must stay last.
        return self._column._replace(path=f"{self._column.path.rstrip('/')}/{service}").geturl()

    def _result(self, user_id: str) -> dict[str, Any] | None:
        media_type = "application/vnd.ims.lis.v2.resultcontainer+json"
        pages = self._connection.pages(
            self._url("results"), GRADING_SCOPE, media_type, {"user_id": user_id}, self._explain
        )
        return next((result for page in pages for result in page if self._is_of(result, user_id)), None)

    def _is_of(self, result: dict[str, Any], user_id: str) -> bool:
        return str(result["userId"]) == user_id

    def _post(self, user_id: str, stamp: datetime, score: dict[str, Any]) -> None:
        body = score | {"userId": user_id, "timestamp": stamp.isoformat(timespec="milliseconds")}
        headers = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._connection.call("POST", self._url("scores"), GRADING_SCOPE, headers, self._explain, json=body)


def find_or_create_column(
    connection: Connection, columns_url: str, link_id: str | None, uuid: str, title: str, points: float
) -> str:
    """The activity's column, for a launch that named none. Creating is not idempotent, so never call twice at once."""
    pages = connection.pages(columns_url, COLUMN_SCOPE, "application/vnd.ims.lis.v2.lineitemcontainer+json", {})
    for column in (column for page in pages for column in page):
        linked = column.get("resourceLinkId")
        if str(linked) == link_id if linked else column.get("resourceId") == uuid:
            return str(column["id"])
    media_type = "application/vnd.ims.lis.v2.lineitem+json"
    column = {"label": title, "scoreMaximum": points, "resourceId": uuid}
    headers = {"Content-Type": media_type, "Accept": media_type}
    return str(json_of(connection.call("POST", columns_url, COLUMN_SCOPE, headers, json=column))["id"])

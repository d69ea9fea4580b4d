"""A gradebook column reached through the Assignment and Grade Services, as the standard describes them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import requests

from lti_tool.lms.claims import time_of
from lti_tool.lms.connection import Connection, json_of, refusal
from lti_tool.lms.errors import LmsError, TransientError
from lti_tool.lms.gradebook import Grade, OneByOne
from lti_tool.lms.native_api import Access
from lti_tool.messages import N_

_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
GRADING_SCOPE = f"{_SCOPE}result.readonly {_SCOPE}score"
COLUMN_SCOPE = f"{_SCOPE}lineitem {_SCOPE}lineitem.readonly"
_READING_SCOPE = f"{GRADING_SCOPE} {_SCOPE}lineitem.readonly"
_COLUMN_TYPE = "application/vnd.ims.lis.v2.lineitem+json"

STALE = N_("The LMS holds a grade with a later time. Its clock or the tool's may be wrong.")
NOT_A_STUDENT = N_("The LMS does not count this person as a student of the course.")


class AgsGradebook(OneByOne):
    # The standard reads one student or the whole class, and writes one student.
    lanes = 6
    #: Whether the LMS wants to hear of hand-ins.
    takes_hand_ins = False
    #: Whether its results leave out feedback that has no grade beside it.
    hides_bare_feedback = False
    #: Whether removing a column takes nothing with it but the grades and feedback that its results show.
    removable = False

    def __init__(self, connection: Connection, column_url: str) -> None:
        self._connection = connection
        self._column = urlsplit(column_url)
        self._scope = _READING_SCOPE
        #: The line item as last read. Empty where the LMS does not allow that.
        self._item: dict[str, Any] = {}
        #: The time of the last score posted, by user id.
        self._stamps: dict[str, datetime] = {}

    @staticmethod
    def column_maximum(points: float) -> float:
        """The maximum nearest to `points` that the LMS takes for an activity that is being added."""
        return points

    @property
    def maximum(self) -> float | None:
        maximum = self._item.get("scoreMaximum")
        return None if maximum is None else float(maximum)

    def use_native_api(self, access: Access, course_id: str) -> None:
        """Read through the LMS's own API too, where that shows what the grade service does not."""

    def read_column(self) -> None:
        """Learn `maximum`. It stays None in an LMS that takes scores but does not show its columns."""
        try:
            reply = self._connection.call("GET", self._column.geturl(), _READING_SCOPE, {"Accept": _COLUMN_TYPE})
        except TransientError:
            raise
        except LmsError:
            self._scope = GRADING_SCOPE
            self._item = {}
        else:
            self._item = json_of(reply)

    def resize(self, maximum: float) -> None:
        """Change the maximum of the column that was just read."""
        if not self._item:
            raise LmsError(N_("The LMS does not let the tool see this column."))
        # The whole line item goes back, because Moodle erases what is left out.
        item = self._item | {"scoreMaximum": maximum}
        headers = {"Content-Type": _COLUMN_TYPE, "Accept": _COLUMN_TYPE}
        self._connection.call("PUT", self._column.geturl(), COLUMN_SCOPE, headers, self._explain, json=item)
        self.read_column()

    def remove(self) -> None:
        self._connection.call("DELETE", self._column.geturl(), COLUMN_SCOPE, {}, self._explain)

    def cells(self) -> dict[str, Grade]:
        """By user id, all that the column that was just read has a result for."""
        return {str(result["userId"]): self._grade(result) for result in self._results()}

    def doubtful_zeros(self) -> dict[str, Grade]:
        """By user id, the cells that hold 0, in an LMS whose `resize` turns empty cells into that."""
        return {}

    def read(self, user_id: str, grade: Grade) -> Grade:
        return self._grade(self._result(user_id))

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        # An LMS refuses a score that is not later than the one it holds, and Moodle counts in whole seconds.
        earlier = filter(None, (current.changed_at, self._stamps.get(user_id)))
        stamp = max([datetime.now(UTC), *(time + timedelta(seconds=1) for time in earlier)])
        self._stamps[user_id] = stamp
        self._post(user_id, stamp, self._score(grade.scaled_to(self.maximum or grade.maximum), current))

    def report_hand_in(self, user_id: str, at: datetime) -> None:
        """Tell the LMS when the student answered. Not by default: a post without a score erases the grade."""

    def _score(self, grade: Grade, current: Grade) -> dict[str, Any]:
        score = {"activityProgress": "Completed", "gradingProgress": "FullyGraded", "scoreMaximum": grade.maximum}
        if grade.points is not None:
            score["scoreGiven"] = grade.points
        if grade.comment:
            score["comment"] = grade.comment
        return score

    def _grade(self, result: dict[str, Any] | None) -> Grade:
        result = result or {}
        points = result.get("resultScore")
        return Grade(
            points=None if points is None else float(points),
            maximum=float(result.get("resultMaximum") or self.maximum or 1),
            comment=result.get("comment") or "",
            changed_at=time_of(result.get("timestamp")),
        )

    def _explain(self, reply: requests.Response) -> LmsError:
        return TransientError(STALE) if reply.status_code == 409 else refusal(reply)

    def _url(self, service: str) -> str:
        # Moodle's column addresses have a query string, which must stay last.
        return self._column._replace(path=f"{self._column.path.rstrip('/')}/{service}").geturl()

    def _results(self, **filters: str) -> Iterator[dict[str, Any]]:
        media_type = "application/vnd.ims.lis.v2.resultcontainer+json"
        for page in self._connection.pages(self._url("results"), self._scope, media_type, filters, self._explain):
            yield from page

    def _result(self, user_id: str) -> dict[str, Any] | None:
        return next((result for result in self._results(user_id=user_id) if self._is_of(result, user_id)), None)

    def _is_of(self, result: dict[str, Any], user_id: str) -> bool:
        return str(result["userId"]) == user_id

    def _post(self, user_id: str, stamp: datetime, score: dict[str, Any]) -> None:
        body = score | {"userId": user_id, "timestamp": stamp.isoformat(timespec="milliseconds")}
        headers = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._connection.call("POST", self._url("scores"), self._scope, headers, self._explain, json=body)


def find_or_create_column(
    connection: Connection, columns_url: str, link_id: str | None, uuid: str, title: str, points: float
) -> str:
    """The activity's column, for a launch that named none. Creating is not idempotent, so never call twice at once."""
    pages = connection.pages(columns_url, COLUMN_SCOPE, "application/vnd.ims.lis.v2.lineitemcontainer+json", {})
    for column in (column for page in pages for column in page):
        linked = column.get("resourceLinkId")
        is_ours = str(linked) == link_id if linked else column.get("resourceId") == uuid
        if is_ours:
            return str(column["id"])
    column = {"label": title, "scoreMaximum": points, "resourceId": uuid}
    headers = {"Content-Type": _COLUMN_TYPE, "Accept": _COLUMN_TYPE}
    return str(json_of(connection.call("POST", columns_url, COLUMN_SCOPE, headers, json=column))["id"])

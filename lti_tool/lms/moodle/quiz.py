"""What a Moodle Quiz is, whether it is read through the plugin (`plugin_quiz`) or without (`reviewed_quiz`)."""

from dataclasses import replace
from functools import partial
from html import unescape
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.moodle.grade_report import GradeReport
from lti_tool.lms.moodle.quiz_items import QuizItems
from lti_tool.lms.moodle.quiz_weight import counts_twice
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.sources import Description, Work
from lti_tool.messages import N_

UNMARKED = N_("Another question of the quiz has yet to be marked in Moodle. Mark it there, then pull again.")
_LAST = N_("Of several attempts, the last finished one is graded.")
_FIRST = N_("Of several attempts, the first is graded.")
#: Moodle's `QUIZ_ATTEMPTFIRST`, a grading method.
_FIRST_ATTEMPT = 3


class Quiz:
    def __init__(self, service: Service, course_id: str, record: dict[str, Any]) -> None:
        self._service = service
        self._course_id = course_id
        self._record = record
        self._first = record.get("grademethod") == _FIRST_ATTEMPT
        self._items = QuizItems()

    def students(self) -> list[Member]:
        return self._service.enrolled(self._course_id, withcapability="mod/quiz:attempt")

    def _description(self, *notes: str) -> Description:
        if self._record.get("attempts") != 1:
            notes += (_FIRST if self._first else _LAST,)
        twice = partial(counts_twice, GradeReport(self._service, self._course_id), self._record["coursemodule"])
        points = float(self._record.get("grade") or 0)
        return Description(unescape(self._record["name"]), points, notes=notes, counts_twice=twice)

    def _review_page(self, attempt_id: int) -> str:
        return f"{self._service.site}/mod/quiz/review.php?attempt={attempt_id}"

    def _as_worded_now(self, work: Work) -> Work:
        """An attempt that was read since this one may have had a question's mended text."""
        return replace(work, responses=[replace(one, item=self._items[one.item.id]) for one in work.responses])

"""A Moodle Quiz. Its answers exist only inside rendered pages, and no service can mark them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2s
from html import unescape
from typing import Any

from lxml import html

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.sources import Batch, Description, Item, Response, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_COLUMN = N_(
    "Moodle lets no tool mark a quiz question, so grades go to a new gradebook column. It holds the whole quiz's "
    "grade: your points plus those of the other questions. The column counts in the course total, so give the quiz "
    "itself a weight of 0 in the gradebook setup, or it may count twice."
)
_LAST = N_("Of several attempts, the last finished one is graded.")
_FIRST = N_("Of several attempts, the first is graded.")
_UNMARKED = N_("Another question of the quiz has yet to be marked in Moodle. Mark it there, then pull again.")
_FIRST_ATTEMPT = 3
_RIGHT_ANSWER = "The correct answer is: "
#: Students between two saves of the pull.
_BATCH = 10


class Quiz:
    def __init__(self, service: Service, course_id: str, record: dict[str, Any]) -> None:
        self._service, self._course_id, self._record = service, course_id, record
        self._first = record.get("grademethod") == _FIRST_ATTEMPT

    def describe(self) -> Description:
        notes = [_COLUMN] if self._record.get("attempts") == 1 else [_COLUMN, _FIRST if self._first else _LAST]
        title, points = unescape(self._record["name"]), float(self._record.get("grade") or 0)
        return Description(title, points, notes=notes, unwritable=True)

    def students(self) -> list[Member]:
        return self._service.enrolled(self._course_id, withcapability="mod/quiz:attempt")

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        remaining = sorted(user_id for user_id in students if user_id > (cursor or ""))
        works: list[Work] = []
        covered = 0
        for user_id in remaining:
            try:
                work = self._work(user_id, known.get(user_id, {}))
            except StudentRefused:
                work = None
            except LmsError:
                # What came before a fault is kept, so that a shaky Moodle is still got through.
                if covered:
                    yield Batch(works, cursor, covered)
                raise
            works += [work] if work else []
            cursor, covered = user_id, covered + 1
            if covered == _BATCH:
                yield Batch(works, cursor, covered)
                works, covered = [], 0
        yield Batch(works, None, covered)

    def gradebook(self) -> Gradebook:
        raise LmsError(_COLUMN)

    def _work(self, user_id: str, known: dict[str, Any]) -> Work | None:
        listed = self._service.call("mod_quiz_get_user_attempts", quizid=self._record["id"], userid=user_id)
        if not listed["attempts"]:
            return None
        chosen = (min if self._first else max)(listed["attempts"], key=lambda attempt: attempt["attempt"])
        attempt = {"id": chosen["id"], "modified": chosen["timemodified"], "sum": chosen.get("sumgrades")}
        if attempt.items() <= known.items():
            return None
        # A question whose text was mended since the last pull is still the same question.
        items = known["items"] if known.get("id") == chosen["id"] else {}
        responses, slots, earned, worth, hold = [], {}, 0.0, 0.0, None
        for question in self._service.call("mod_quiz_get_attempt_review", attemptid=chosen["id"])["questions"]:
            if response := response_of(question):
                slot = str(question["slot"])
                slots[slot] = items.get(slot, response.item.id)
                responses.append(replace(response, item=replace(response.item, id=slots[slot])))
            elif maximum := float(question.get("maxmark") or 0):
                earned, worth = earned + float(question.get("mark") or 0), worth + maximum
                hold = _UNMARKED if question.get("state") == "needsgrading" else hold
        return Work(user_id, responses, attempt | {"items": slots}, (earned, worth), hold=hold)


def response_of(question: dict[str, Any]) -> Response | None:
    """The prompt and answer in a reviewed question, if it is answered in free text and carries marks."""
    points = float(question.get("maxmark") or 0)
    if question["type"] not in ("essay", "shortanswer") or points <= 0:
        return None
    page = html.fromstring(question["html"])
    prompt = page.find_class("qtext")[0]
    key: tuple[str, ...] = ()
    if question["type"] == "essay":
        boxes = page.find_class("qtype_essay_response")
        if not boxes:
            return None
        text = boxes[0].text_content() if boxes[0].tag == "textarea" else _text(boxes[0])
        areas = question.get("responsefileareas", [])
        files = (file for area in areas if area["area"] == "attachments" for file in area["files"])
        text = "\n".join([text, *(f"[file: {file['filename']}]" for file in files)])
    else:
        box = page.xpath("//input[@type='text'][contains(@name, '_answer')]")[0]
        text = box.get("value", "")
        # The box may stand in the prompt, with a label and a tick or cross.
        box.tail = "_____" + (box.tail or "")
        for extra in prompt.xpath(".//label[@for] | .//img[contains(@class, 'icon')]"):
            extra.drop_tree()
        shown = (_text(right) for right in page.find_class("rightanswer"))
        key = tuple(right.removeprefix(_RIGHT_ANSWER) for right in shown if right.startswith(_RIGHT_ANSWER))
    wording = _text(prompt)
    # The review names slots, not questions, and a random slot holds many.
    item_id = blake2s(f"{question['type']} {points} {wording}".encode(), digest_size=8).hexdigest()
    number = question.get("questionnumber") or question.get("number") or question["slot"]
    return Response(Item(item_id, wording, points, key), text.strip(), str(number))


def _text(element: Any) -> str:
    return text_of_html(html.tostring(element, encoding="unicode", with_tail=False))

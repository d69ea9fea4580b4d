"""Reading a question out of the rendered page that Moodle gives of an attempt."""

import re
from typing import Any

from lxml import html

from lti_tool.lms.moodle.files import essay_of
from lti_tool.lms.moodle.quiz_items import id_of
from lti_tool.lms.sources import Item, Response
from lti_tool.markup import text_of_html

#: "The correct answer is: ", in the course's language. Moodle's translations keep the colon.
_RIGHT_ANSWER = re.compile(r"[^:\uff1a]*[:\uff1a](.+)", re.DOTALL)


def mark_of(question: dict[str, Any]) -> float:
    """Moodle writes it with the decimal sign of the course's language, if the course forces one."""
    return float(re.sub(r"[^\d-]", ".", question.get("mark") or "0"))


def response_of(question: dict[str, Any]) -> Response | None:
    """The prompt and answer in a reviewed question, if it is answered in free text and carries marks."""
    points = float(question.get("maxmark") or 0)
    if question["type"] not in ("essay", "shortanswer") or points <= 0:
        return None
    page = html.fromstring(question["html"])
    prompt = page.find_class("qtext")[0]
    if question["type"] == "shortanswer":
        text = _take_short_answer(page, prompt)
        fingerprint = None
    elif boxes := page.find_class("qtype_essay_response"):
        text, fingerprint = _essay(question, boxes[0])
    else:
        return None
    wording = _text(prompt)
    # The review names slots, not questions, and a random slot holds many.
    item_id = id_of(question["type"], points, wording)
    number = question.get("questionnumber") or question.get("number") or question["slot"]
    return Response(Item(item_id, wording, points, _key(page)), text.strip(), str(number), fingerprint)


def _essay(question: dict[str, Any], box: Any) -> tuple[str, str]:
    """Its text with the names of its attachments, and their fingerprint."""
    text = box.text_content() if box.tag == "textarea" else _text(box)
    areas = question.get("responsefileareas", [])
    files = [file | {"area": area["area"]} for area in areas for file in area["files"]]
    return essay_of(text, _html(box), files)


def _take_short_answer(page: Any, prompt: Any) -> str:
    """The box may stand in the prompt, with a label and a tick or cross. It leaves a gap there."""
    box = page.xpath("//input[@type='text'][contains(@name, '_answer')]")[0]
    box.tail = "_____" + (box.tail or "")
    for extra in prompt.xpath(".//label[@for] | .//img[contains(@class, 'icon')]"):
        extra.drop_tree()
    return str(box.get("value", ""))


def _key(page: Any) -> tuple[str, ...]:
    shown = (_RIGHT_ANSWER.match(_text(right)) for right in page.find_class("rightanswer"))
    return tuple(right[1].strip() for right in shown if right)


def _html(element: Any) -> str:
    return str(html.tostring(element, encoding="unicode", with_tail=False))


def _text(element: Any) -> str:
    return text_of_html(_html(element))

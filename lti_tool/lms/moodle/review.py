"""Reading a question out of the rendered page that Moodle gives of an attempt."""

from hashlib import blake2s
from typing import Any

from lxml import html

from lti_tool.lms.moodle.files import fingerprint_of
from lti_tool.lms.sources import Item, Response
from lti_tool.markers import marker
from lti_tool.markup import text_of_html

_RIGHT_ANSWER = "The correct answer is: "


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
    item_id = blake2s(f"{question['type']} {points} {wording}".encode(), digest_size=8).hexdigest()
    number = question.get("questionnumber") or question.get("number") or question["slot"]
    return Response(Item(item_id, wording, points, _key(page)), text.strip(), str(number), fingerprint)


def _essay(question: dict[str, Any], box: Any) -> tuple[str, str]:
    """Its text with the names of its attachments, and their fingerprint."""
    text = box.text_content() if box.tag == "textarea" else _text(box)
    areas = {area["area"]: area["files"] for area in question.get("responsefileareas", [])}
    attached = [marker("file", file["filename"]) for file in areas.get("attachments", [])]
    every_file = [file for files in areas.values() for file in files]
    return "\n".join([text, *attached]), fingerprint_of(every_file, _html(box))


def _take_short_answer(page: Any, prompt: Any) -> str:
    """The box may stand in the prompt, with a label and a tick or cross. It leaves a gap there."""
    box = page.xpath("//input[@type='text'][contains(@name, '_answer')]")[0]
    box.tail = "_____" + (box.tail or "")
    for extra in prompt.xpath(".//label[@for] | .//img[contains(@class, 'icon')]"):
        extra.drop_tree()
    return str(box.get("value", ""))


def _key(page: Any) -> tuple[str, ...]:
    shown = (_text(right) for right in page.find_class("rightanswer"))
    return tuple(right.removeprefix(_RIGHT_ANSWER) for right in shown if right.startswith(_RIGHT_ANSWER))


def _html(element: Any) -> str:
    return str(html.tostring(element, encoding="unicode", with_tail=False))


def _text(element: Any) -> str:
    return text_of_html(_html(element))

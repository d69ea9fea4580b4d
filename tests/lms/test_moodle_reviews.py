"""The samples are a real Moodle's replies, without their scripts."""

import json
from pathlib import Path

from lti_tool.lms.moodle.review import response_of


def responses(name):
    questions = json.loads((Path(__file__).parent / "samples" / f"moodle-review-{name}.json").read_text("utf-8"))
    return [response_of(question) for question in questions]


def test_answers_come_out_of_the_rendered_page_whole():
    editor, plain, short = responses("answered")
    assert editor.text == "It is not the probability that H₀ is true & x² > 3.84\n• one\n• two"
    assert (editor.item.prompt, editor.item.points) == ("What does p < 0.05 mean?", 4)
    assert plain.text == "a<b and b>c"
    assert (short.text, short.item.key, short.number) == ("p < 0.05", ("median",), "3")


def test_a_blank_is_an_empty_answer_to_the_same_question():
    assert [(r.item, r.text) for r in responses("blank")] == [(r.item, "") for r in responses("answered")]

"""Feedback, as a Canvas comment and back."""

from hypothesis import given
from hypothesis import strategies as st

from lti_tool.lms.canvas import comments
from lti_tool.sandbox.canvas.comments import in_the_api, on_the_page

PIECES = ("x", "è", " ", "\n", "<", ">", "&", ";", "#", "0", "/", "!", "<p>", "</p>", "<br>", "&lt;", "&amp", "<!--")
FEEDBACK = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@given(FEEDBACK)
def test_a_student_reads_the_feedback_and_the_tool_knows_it_again(feedback):
    comment = comments.written(feedback)
    assert on_the_page(comment).split() == feedback.split()
    assert comments.is_of(in_the_api(comment), feedback)
    assert comments.is_of(comment, feedback)
    assert comments.feedback_in(comment) == feedback


def test_ordinary_feedback_is_sent_as_it_is():
    plain = "p<0.05 & R&D: 3 > 2\nSecond line"
    assert comments.written(plain) == plain

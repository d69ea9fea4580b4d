"""Canvas stores a submission's comment as it was sent, but reads it as HTML, and so would drop the "<y" of "x<y"."""

import re
from html import escape, unescape

#: The start of a tag or of a character's number.
_MARKUP = re.compile(r"<[A-Za-z/!?]|&#")
_BREAK = "<br>\n"


def written(feedback: str) -> str:
    """The comment that shows as this feedback. Canvas shows one without a tag as it is, entities included."""
    if not _MARKUP.search(feedback) and unescape(feedback) == feedback:
        return feedback
    lines = (escape(line, quote=False) for line in feedback.split("\n"))
    return f"<p>{_BREAK.join(lines)}</p>"


def feedback_in(comment: str) -> str:
    """The reverse of `written`. Anyone else's comment stays as it is."""
    inside = comment.removeprefix("<p>").removesuffix("</p>")
    feedback = unescape(inside.replace(_BREAK, "\n"))
    return feedback if written(feedback) == comment else comment


def is_of(listed: str, feedback: str) -> bool:
    """For a comment in the REST API, which gives its text, or in older versions the very comment."""
    return listed.split() in (feedback.split(), written(feedback).split())

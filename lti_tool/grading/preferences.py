"""Settings: the engine's defaults, under a course's, under a question's own. Names are those of `Options`."""

from typing import Any

from lti_tool.db.activities import Question
from nlp import types


def _layered(question: Question) -> dict[str, Any]:
    activity, course = question.activity, question.activity.course
    return course.preferences | {"language": course.language, "pipeline": activity.pipeline} | question.preferences


def options_of(question: Question) -> types.Options:
    return types.Options(**{name: value for name, value in _layered(question).items() if name != "language"})


def question_of(question: Question) -> types.Question:
    """The question as the engine takes it."""
    return types.Question(question.prompt, tuple(question.key), _layered(question)["language"])

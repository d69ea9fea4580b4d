"""Settings: the engine's defaults, under a course's, under a question's own. Names are those of `Options`."""

from dataclasses import asdict
from typing import Any

from lti_tool.db.activities import Question
from lti_tool.db.courses import Course
from nlp import types

DEFAULTS = asdict(types.Options())


def of_course(course: Course) -> dict[str, Any]:
    """Its pipeline is only the one that a new activity starts with."""
    return _layer(DEFAULTS, course.preferences) | {"language": course.language}


def inherited(question: Question) -> dict[str, Any]:
    """The language is told from the answers unless a teacher has chosen one for the course."""
    course = question.activity.course
    language = course.preferences.get("language") or question.detected_language or course.language
    return of_course(course) | {"pipeline": question.activity.pipeline, "language": language}


def of_question(question: Question) -> dict[str, Any]:
    return _layer(inherited(question), question.preferences)


def options_of(question: Question) -> types.Options:
    values = of_question(question)
    del values["language"]
    return types.Options(**values)


def question_of(question: Question) -> types.Question:
    """The question as the engine takes it."""
    return types.Question(question.prompt, tuple(question.key), of_question(question)["language"])


def given_to_the_engine(question: Question) -> tuple[types.Question, types.Options]:
    """All that an analysis reads, besides answers and examples."""
    return question_of(question), options_of(question)


def _layer(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    values = lower | upper
    # Thresholds that were set in different places can cross. What lies between them then counts as unsure.
    values["fail_below"], values["pass_above"] = sorted((values["fail_below"], values["pass_above"]))
    return values

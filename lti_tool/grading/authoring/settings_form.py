"""Changing the settings of a course or a question. They steer groups and suggestions, and never touch a decision."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course
from lti_tool.db.locks import lock
from lti_tool.grading.marking import engine_settings, reanalysis
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import automatic_release, suggestions
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from lti_tool.translations import LANGUAGES, number

PIPELINES = {"groups": N_("Groups"), "passfail": N_("Pass or fail")}
MOST_GROUPS = 100


@dataclass(frozen=True)
class Setting:
    """One of `choices`, a whole number of groups, or else a share that is typed in percent."""

    name: str
    label: str
    help: str
    choices: Mapping[str, str] | None = None
    whole: bool = False
    least_percent: float = 0
    #: Whether it only takes effect on groups that are made afresh.
    regroups: bool = False

    def shown(self, value: Any, locale: str) -> str:
        if value is None:
            return ""
        return str(value) if self.choices or self.whole else number(value * 100, locale)

    def read(self, typed: str) -> str | float:
        if self.choices:
            if typed not in self.choices:
                raise UserError(N_("Choose a language and a way of grading."))
            return typed
        if self.whole:
            if not re.fullmatch("[0-9]{1,3}", typed) or not 2 <= int(typed) <= MOST_GROUPS:
                raise UserError(N_("The number of groups is a whole number from 2 to %(most)s."), most=MOST_GROUPS)
            return int(typed)
        percent = forms.number(typed.removesuffix("%"), self.least_percent, 100)
        return round(percent / 100, 4)


SETTINGS = (
    Setting(
        "language",
        N_("Language of the answers"),
        N_("The language in which students write. Pages follow each person's own language in the LMS."),
        choices=LANGUAGES,
    ),
    Setting(
        "pipeline",
        N_("Way of grading"),
        N_("Grade similar answers a group at a time, or check a suggested pass or fail for each."),
        choices=PIPELINES,
    ),
    Setting(
        "pass_threshold",
        N_("Pass threshold, in percent"),
        N_("A mark with at least this share of the points teaches the model a pass."),
        least_percent=1,
    ),
    Setting(
        "pass_above",
        N_("Suggest a pass from, in percent"),
        N_("How likely a pass must be for the model to suggest it. Higher is safer, and leaves you more to read."),
    ),
    Setting(
        "fail_below",
        N_("Suggest a fail up to, in percent"),
        N_("How unlikely a pass must be for the model to suggest a fail. Lower is safer, and leaves you more to read."),
    ),
    Setting(
        "similarity_threshold",
        N_("Similarity threshold, in percent"),
        N_("An answer that is less like every group than this goes with the misfits. A change makes new groups."),
        regroups=True,
    ),
    Setting(
        "clusters",
        N_("Number of groups"),
        N_("The most groups to make. More are purer, and take longer to grade. A change makes new groups."),
        whole=True,
        regroups=True,
    ),
)


def set_course(db: Session, course: Course, typed: Mapping[str, str]) -> list[Question]:
    """Change the settings that `typed` names. An empty one goes back to its default. Returns what to regroup."""
    lock(db, course)
    own = _applied(course.preferences, typed, engine_settings.DEFAULTS)
    if own == course.preferences:
        return []
    in_course = select(Question).join(Question.activity).filter_by(course_id=course.id).where(~Question.removed)
    answered = in_course.where(exists().where(Answer.question_id == Question.id))
    questions = db.scalars(answered.order_by(Question.id)).all()
    before = {question: _grouping(question) for question in questions}
    with reanalysis.if_changed(db, questions), automatic_release.ends_if_changed(db, questions):
        course.preferences = own
        course.language = own.get("language", course.language)
        lock(db, *questions)
    return [question for question in questions if _grouping(question) != before[question]]


def set_question(db: Session, question: Question, typed: Mapping[str, str]) -> list[Question]:
    """Change the settings that `typed` names. An empty one follows the course again. Returns what to regroup."""
    lock(db, question)
    before = _grouping(question)
    with reanalysis.if_changed(db, [question]), automatic_release.ends_if_changed(db, [question]):
        question.preferences = _applied(question.preferences, typed, engine_settings.inherited(question))
    needs_new_groups = _grouping(question) != before and reanalysis.has_answers(db, question)
    return [question] if needs_new_groups else []


def set_thresholds(db: Session, question: Question, author: Viewer, fail_percent: str, pass_percent: str) -> None:
    """From the grading page, which shows the result at once. The caller holds the question's lock."""
    author.check_sees_everyone()
    thresholds = {
        "fail_below": forms.number(fail_percent, 0, 100) / 100,
        "pass_above": forms.number(pass_percent, 0, 100) / 100,
    }
    if _thresholds_cross(thresholds):
        raise UserError(N_("The threshold for a fail must be below the threshold for a pass."))
    with automatic_release.ends_if_changed(db, [question]):
        question.preferences = question.preferences | thresholds
    suggestions.refresh(db, question)


def _applied(own: dict[str, Any], typed: Mapping[str, str], inherited: dict[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in own.items() if name not in typed}
    for setting in SETTINGS:
        if text := typed.get(setting.name, "").strip():
            with forms.field(setting.name):
                own[setting.name] = setting.read(text)
    sets_a_threshold = "fail_below" in typed or "pass_above" in typed
    if sets_a_threshold and _thresholds_cross(inherited | own):
        raise UserError(N_("The threshold for suggesting a fail must be lower than the one for suggesting a pass."))
    return own


def _thresholds_cross(values: Mapping[str, float]) -> bool:
    return values["fail_below"] >= values["pass_above"]


def _grouping(question: Question) -> list[Any]:
    """The values of the settings whose change makes new groups."""
    values = engine_settings.of_question(question)
    return [values[setting.name] for setting in SETTINGS if setting.regroups]

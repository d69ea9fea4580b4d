"""Creating and editing an activity, and a course's settings."""

from dataclasses import dataclass, field
from typing import get_args

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course
from lti_tool.db.database import lock
from lti_tool.grading import forms, marks, tasks
from lti_tool.messages import N_, UserError
from lti_tool.translations import LANGUAGES, number
from nlp.types import Options, Pipeline

MOST_QUESTIONS = 50
MOST_KEY_ENTRIES = 50


@dataclass
class QuestionDraft:
    """A question as the form holds it."""

    id: int | None = None
    prompt: str = ""
    key: str = ""
    points: str = "1"


@dataclass
class Draft:
    """An activity and its course's settings, as the form holds them."""

    title: str
    pipeline: str
    language: str
    pass_percent: str
    questions: list[QuestionDraft] = field(default_factory=list)
    revision: int = 0


def _pass_threshold(course: Course) -> float:
    return float(course.preferences.get("pass_threshold", Options.pass_threshold))


def draft_of(course: Course, activity: Activity | None, locale: str) -> Draft:
    draft = Draft("", "groups", course.language, number(_pass_threshold(course) * 100, locale))
    if activity:
        draft.title, draft.pipeline, draft.revision = activity.title, activity.pipeline, activity.revision
        draft.questions = [
            QuestionDraft(q.id, q.prompt, "\n".join(q.key), number(q.points, locale)) for q in activity.questions
        ]
    return draft


def has_answers(db: Session, question: Question) -> bool:
    return bool(db.scalar(select(exists().where(Answer.question_id == question.id))))


def create(db: Session, course: Course, draft: Draft) -> Activity:
    activity = Activity(course=course, title="")
    db.add(activity)
    db.flush()
    save(db, activity, draft)
    return activity


def save(db: Session, activity: Activity, draft: Draft) -> None:
    """Apply the form. A question with neither prompt nor key is left out. No decision is lost."""
    lock(db, activity)
    if draft.revision != activity.revision:
        raise UserError(
            N_("Someone changed this activity while you were editing it. Open it again to see their change.")
        )
    if draft.pipeline not in get_args(Pipeline) or draft.language not in LANGUAGES:
        raise UserError(N_("Choose a language and a way of grading."))
    drafts = [question for question in draft.questions if question.prompt.strip() or question.key.strip()]
    if not 1 <= len(drafts) <= MOST_QUESTIONS:
        raise UserError(N_("An activity has from 1 to %(most)s questions."), most=MOST_QUESTIONS)
    if activity.pulled and activity.questions:
        _check_pulled(activity, drafts)

    _set_course(db, activity.course, draft.language, forms.number(draft.pass_percent, 1, 100) / 100)
    activity.title = forms.text(draft.title, 255, missing=N_("Give the activity a title."))
    activity.revision += 1
    other_pipeline, activity.pipeline = activity.pipeline != draft.pipeline, draft.pipeline

    left_out = {question.id: question for question in activity.questions}
    for position, entry in enumerate(drafts):
        prompt = forms.text(entry.prompt, 5000, missing=N_("Each question needs its text."))
        key, points = key_of(entry.key), forms.number(entry.points, 0.01, forms.MOST_POINTS)
        question = left_out.pop(entry.id or 0, None)
        if question and activity.pulled:
            points = question.points
        if question is None:
            first_marks = marks.first_marks(points, draft.language)
            activity.questions.append(
                Question(position=position, prompt=prompt, key=key, points=points, marks=first_marks)
            )
            continue
        if (other_pipeline or (prompt, key) != (question.prompt, question.key)) and has_answers(db, question):
            tasks.request(db, tasks.Kind.ANALYSE, question.id)
        if points != question.points:
            lock(db, question)
            for mark in question.marks:
                mark.rescale(question.points, points)
        question.position, question.prompt, question.key, question.points = position, prompt, key, points
    for question in left_out.values():
        if has_answers(db, question):
            raise UserError(
                N_("Question %(number)s has answers, so it cannot be removed."), number=question.position + 1
            )
        activity.questions.remove(question)
    db.flush()


def _check_pulled(activity: Activity, drafts: list[QuestionDraft]) -> None:
    """Grades go back to the LMS's own questions, so these must stay in step with those."""
    posted = [(entry.id, forms.number(entry.points, 0, forms.MOST_POINTS)) for entry in drafts]
    if posted != [(question.id, round(question.points, 2)) for question in activity.questions]:
        raise UserError(N_("These questions and their points come from the LMS. Add, remove or change them there."))


def key_of(text: str) -> list[str]:
    entries = list(dict.fromkeys(filter(None, (forms.text(line, 2000) for line in text.splitlines()))))
    if len(entries) > MOST_KEY_ENTRIES:
        raise UserError(N_("A question has at most %(most)s accepted answers."), most=MOST_KEY_ENTRIES)
    return entries


def _set_course(db: Session, course: Course, language: str, pass_threshold: float) -> None:
    if (course.language, _pass_threshold(course)) != (language, pass_threshold):
        course.language, course.preferences = language, course.preferences | {"pass_threshold": pass_threshold}
        for question in db.scalars(select(Question).join(Question.activity).filter_by(course_id=course.id)).all():
            if has_answers(db, question):
                tasks.request(db, tasks.Kind.ANALYSE, question.id)

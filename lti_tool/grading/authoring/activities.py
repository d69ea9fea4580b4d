"""Creating and editing an activity."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course, Person
from lti_tool.db.locks import lock
from lti_tool.grading.authoring import closing, reuse, settings_form
from lti_tool.grading.marking import engine_settings, examples, reanalysis, rubrics
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from lti_tool.translations import number

#: As many as one form can show.
MOST_QUESTIONS = 50
MOST_KEY_ENTRIES = 50
#: In characters. A title has to fit the LMS's name for its link.
_LONGEST_TITLE = 255
LONGEST_PROMPT = 5000
_LONGEST_KEY_ENTRY = 2000
#: Points have two decimals, and a score is a share of them.
_LEAST_POINTS = 0.01


@dataclass
class QuestionDraft:
    """A question as the form holds it."""

    id: int | None = None
    prompt: str = ""
    key: str = ""
    points: str = "1"
    #: The question of another activity whose marks it takes, and whether it takes its graded examples too.
    original_id: int | None = None
    with_examples: bool = False
    drop_examples: bool = False

    @property
    def empty(self) -> bool:
        return not (self.prompt.strip() or self.key.strip())


@dataclass
class Draft:
    """An activity and its course's language, as the form holds them. None leaves a value as it is."""

    title: str
    pipeline: str
    language: str | None = None
    questions: list[QuestionDraft] = field(default_factory=list)
    revision: int = 0
    closes: str | None = None
    time_zone: str = "UTC"
    #: She has confirmed a closing time that is past.
    close_now: bool = False
    #: The fingerprint of each field when the form was opened, by which `editing` tells what she changed.
    opened: dict[str, str] = field(default_factory=dict)


def draft_of(course: Course, activity: Activity | None, locale: str) -> Draft:
    usual_pipeline = engine_settings.of_course(course)["pipeline"]
    if activity is None:
        return Draft("", usual_pipeline)
    questions = [
        QuestionDraft(question.id, question.prompt, "\n".join(question.key), number(question.points, locale))
        for question in activity.questions
    ]
    return Draft(
        title=activity.title,
        pipeline=activity.pipeline if questions else usual_pipeline,
        questions=questions,
        revision=activity.revision,
        closes=closing.shown(activity),
        time_zone=activity.time_zone,
    )


def borrow(draft: Draft, original: Activity, locale: str, *, with_examples: bool, adding: bool) -> None:
    """Put another activity's questions in the form. One that is there already, as in a copied course, stays one."""
    draft.title = draft.title or original.title
    draft.questions = [entry for entry in draft.questions if entry.id or not entry.empty]
    if not draft.questions:
        draft.pipeline = original.pipeline
    unmatched = list(draft.questions)
    for question in original.questions:
        entry = next((own for own in unmatched if own.prompt.split() == question.prompt.split()), None)
        if entry:
            unmatched.remove(entry)
        elif adding:
            entry = QuestionDraft(prompt=question.prompt, points=number(question.points, locale))
            draft.questions.append(entry)
        else:
            continue
        entry.key = "\n".join(dict.fromkeys(entry.key.splitlines() + question.key))
        entry.original_id = question.id
        entry.with_examples = with_examples
    if not any(entry.original_id for entry in draft.questions):
        raise UserError(N_("That activity has none of these questions."))


def create(db: Session, course: Course, draft: Draft, author: Person | None = None) -> Activity:
    activity = Activity(course=course, title="")
    db.add(activity)
    db.flush()
    save(db, activity, draft, author)
    return activity


def create_empty(db: Session, course: Course, title: str) -> Activity:
    """An activity whose questions will come from a file."""
    activity = Activity(course=course, title=_checked_title(title))
    db.add(activity)
    db.flush()
    return activity


def check_editor(db: Session, activity: Activity, editor: Viewer) -> None:
    """Limited staff edit only what they wrote themselves, and only while no student beyond their view has answered."""
    if not editor.limited:
        return
    lock(db, activity)
    questions = activity.questions
    beyond = exists().where(Answer.question_id.in_([own.id for own in questions]), ~editor.sees(Answer.person_id))
    wrote_it = not activity.pulled and all(own.reviser_id == editor.id for own in questions)
    if not wrote_it or db.scalar(select(beyond)):
        editor.check_sees_everyone()


def save(db: Session, activity: Activity, draft: Draft, author: Person | None = None) -> None:
    """Apply the form. An empty question is left out. No decision is lost. Reusing a question takes an `author`."""
    if draft.language and draft.language != activity.course.language:
        # A change to the course locks its questions, which come after the activity.
        lock(db, activity.course, activity)
        settings_form.set_course(db, activity.course, {"language": draft.language})
    lock(db, activity)
    if draft.revision != activity.revision:
        raise UserError(
            N_("Someone changed this activity while you were editing it. Open it again to see their change.")
        )
    if draft.pipeline not in settings_form.PIPELINES:
        raise UserError(N_("Choose a language and a way of grading."))
    drafts = [entry for entry in draft.questions if not entry.empty]
    if activity.pulled:
        _check_pulled(activity, drafts)
    elif not 1 <= len(drafts) <= MOST_QUESTIONS:
        raise UserError(N_("An activity has from 1 to %(most)s questions."), most=MOST_QUESTIONS)

    with forms.field("title", draft):
        activity.title = _checked_title(draft.title)
    if draft.closes is not None:
        with forms.field("closes", draft):
            closing.set_time(activity, draft.closes, draft.time_zone, may_be_past=draft.close_now)
    activity.revision += 1
    with reanalysis.if_changed(db, activity.questions):
        activity.pipeline = draft.pipeline
        _write_questions(db, activity, drafts, author)
    db.flush()


def _checked_title(title: str) -> str:
    return forms.text(title, _LONGEST_TITLE, missing=N_("Give the activity a title."))


def _write_questions(db: Session, activity: Activity, drafts: list[QuestionDraft], author: Person | None) -> None:
    left_out = {question.id: question for question in activity.questions}
    for position, entry in enumerate(drafts):
        existing = left_out.pop(entry.id or 0, None)
        question = _write(db, activity, existing, position, entry)
        if entry.drop_examples:
            examples.drop(db, question)
        if entry.original_id and author:
            reuse.take(db, question, entry.original_id, author, with_examples=entry.with_examples)
        # Examples are no part of the question, so `reanalysis.if_changed` does not see them.
        other_examples = entry.with_examples or entry.drop_examples
        if existing and other_examples and reanalysis.has_answers(db, question):
            reanalysis.request(db, question.id)
    for question in left_out.values():
        lock(db, question)
        if reanalysis.has_answers(db, question):
            raise UserError(
                N_("Question %(number)s has answers, so it cannot be removed."), number=question.position + 1
            )
        remove_question(db, question)


def remove_question(db: Session, question: Question) -> None:
    """Take it out of its activity, whose lock the caller holds. A student may still be writing an answer to it."""
    _set_removed(db, question, removed=True)


def restore_question(db: Session, question: Question) -> None:
    """Put a removed question back, as the last. The caller holds the activity's lock."""
    question.position = len(question.activity.questions)
    _set_removed(db, question, removed=False)


def _set_removed(db: Session, question: Question, *, removed: bool) -> None:
    activity = question.activity
    question.removed = removed
    activity.revision += 1
    db.flush()
    db.expire(activity, ["questions", "removed_questions"])
    for position, kept in enumerate(activity.questions):
        kept.position = position


def set_points(question: Question, points: float) -> None:
    """Each mark keeps its share. The caller holds the question's lock."""
    for criterion in question.all_criteria:
        for mark in criterion.marks:
            mark.rescale(question.points, points)
    question.points = points


def key_of(text: str, stored: Sequence[str] = ()) -> list[str]:
    """The accepted answers that were typed one to a line, without blanks or repeats."""
    # A `stored` one that came from the LMS may be longer than one that is typed here.
    longest = max([_LONGEST_KEY_ENTRY, *map(len, stored)])
    lines = [forms.text(line, longest) for line in text.splitlines()]
    entries = [line for line in dict.fromkeys(lines) if line]
    if len(entries) > MOST_KEY_ENTRIES:
        raise UserError(N_("A question has at most %(most)s accepted answers."), most=MOST_KEY_ENTRIES)
    return entries


def _write(db: Session, activity: Activity, question: Question | None, position: int, entry: QuestionDraft) -> Question:
    # A prompt that came from the LMS may be longer than one that is typed here.
    longest = max(LONGEST_PROMPT, len(question.prompt) if question else 0)
    with forms.field("prompt", entry):
        prompt = forms.text(entry.prompt, longest, missing=N_("Each question needs its text."))
    with forms.field("key", entry):
        key = key_of(entry.key, question.key if question else ())
    if question and activity.pulled:
        points = question.points
    else:
        with forms.field("points", entry):
            points = forms.number(entry.points, _LEAST_POINTS, forms.MOST_POINTS)
    if question is None:
        question = Question(all_criteria=rubrics.first_criteria(points, activity.course.language))
        activity.questions.append(question)
    elif points != question.points:
        lock(db, question)
        set_points(question, points)
    question.position = position
    question.prompt = prompt
    question.key = key
    question.points = points
    return question


def _check_pulled(activity: Activity, drafts: list[QuestionDraft]) -> None:
    """Grades go back to the LMS's own questions, so these must stay in step with those."""
    posted = [(entry.id, forms.number(entry.points, 0, forms.MOST_POINTS)) for entry in drafts]
    # The form shows rounded points, and sends those back.
    shown = [(question.id, float(number(question.points, "en"))) for question in activity.questions]
    if posted != shown:
        raise UserError(N_("These questions and their points come from the LMS. Add, remove or change them there."))

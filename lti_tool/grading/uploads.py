"""Answers from a file: matched to the roster and the questions, previewed, then stored."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, Upload
from lti_tool.db.base import now
from lti_tool.db.database import batches, insert_new, lock
from lti_tool.db.decisions import Scope
from lti_tool.db.files import Undealt, UploadSummary
from lti_tool.files import Sheet, moodle_submissions
from lti_tool.files.sheet import LeftOut
from lti_tool.grading import activities, answers, decisions, forms, marks, participants, tasks
from lti_tool.grading.activities import QuestionDraft
from lti_tool.grading.reach import Viewer
from lti_tool.grading.roster import Directory
from lti_tool.messages import N_, UserError
from nlp.wording import wording_of

#: An upload that nobody confirms is dropped after this long.
LIFETIME = timedelta(days=1)
#: The preview has a card for each. It is above an activity's limit, since some may be left out.
MOST_QUESTIONS = 200
#: In seconds: thirty years. A file with no date of its own says 1970.
_OLDEST = 10**9


@dataclass
class Section:
    """The rows of one question in the file."""

    prompt: str
    key: list[str]
    points: float
    #: The activity's question with the same text, or its only question if the file has only one too.
    match: Question | None = None
    #: The row of each matched student, by person id.
    rows: dict[int, dict[str, Any]] = field(default_factory=dict)
    #: A worksheet's rows that match nobody on the roster, by participant number.
    numbered: dict[int, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Matching:
    summary: UploadSummary
    sections: list[Section]
    left_out: list[LeftOut]

    @property
    def students(self) -> list[str]:
        """What the file calls each student whose answers would be taken."""
        parts = (part for section in self.sections for part in (section.rows, section.numbered))
        return list(dict.fromkeys(row["student"] for part in parts for row in part.values()))

    def undealt(self, section: Section) -> set[int]:
        """The students whose attempt at a quiz did not have this question."""
        return self._whole_attempts - set(section.rows)

    @cached_property
    def _whole_attempts(self) -> set[int]:
        """Where part of an attempt was left out, a missing answer may have been lost."""
        partial = {row.line for row in self.left_out}
        rows = (item for section in self.sections if self.summary.quiz for item in section.rows.items())
        return {person_id for person_id, row in rows if row["line"] not in partial}


def check_open(activity: Activity, staff: Viewer) -> None:
    if activity.pulled:
        raise UserError(
            N_("This activity's answers come from the LMS, so it takes no file. Add another activity for it.")
        )
    if staff.limited:
        raise UserError(N_("A file can hold any student of the course, so only staff who see them all can upload one."))


def receive(db: Session, activity: Activity, sheet: Sheet, filename: str, file_age: int) -> Upload:
    """Keep what was read, and fetch the roster that it will be matched to."""
    if not any((row.student and row.identified) or row.seat for row in sheet.rows):
        raise UserError(_lacks_identity(sheet))
    questions = sheet.by_question()
    if len(questions) > MOST_QUESTIONS:
        raise UserError(N_("The file has more than %(most)s different questions."), most=MOST_QUESTIONS)
    rows = [
        {
            "line": row.line,
            "question": place,
            "student": forms.plain(row.student),
            "identified": row.identified,
            "answer": forms.plain(row.answer),
            "score": row.score,
            "seat": row.seat and asdict(row.seat),
        }
        for place, own in enumerate(questions.values())
        for row in own
    ]
    name, age = forms.text(filename[-255:], 255), min(max(file_age, 0), _OLDEST)
    db.add(upload := Upload(activity_id=activity.id, filename=name, file_age=age, rows=rows))
    db.flush()
    about = [
        {"prompt": forms.plain(prompt), "key": own[0].key, "points": round(sheet.points.get(prompt, 0), 2) or 1}
        for prompt, own in questions.items()
    ]
    left_out = [vars(row) for row in sheet.left_out]
    db.add(
        UploadSummary(
            upload_id=upload.id,
            kind=sheet.kind,
            quiz=sheet.quiz,
            questions=about,
            warnings=sheet.warnings,
            left_out=left_out,
        )
    )
    tasks.request(db, tasks.Kind.ROSTER, activity.course_id)
    return upload


def match(db: Session, activity: Activity, upload: Upload) -> Matching:
    summary, directory = db.get_one(UploadSummary, upload.id), Directory(db, activity.course)
    sections = [Section(**about) for about in summary.questions]
    for section in sections:
        section.match = _same_question(activity, section.prompt, alone=len(sections) == 1)

    left_out = {LeftOut(**row) for row in summary.left_out}
    found: defaultdict[tuple[int, bool, int], list[dict[str, Any]]] = defaultdict(list)
    for row in upload.rows:
        people = directory.find(row["student"]) if row["identified"] else set()
        if len(people) == 1:
            found[row["question"], True, min(people)].append(row)
        elif row["seat"]:
            found[row["question"], False, row["seat"]["number"]].append(row)
        else:
            reason = N_("Several students have this address or id.") if people else N_("Not a student of this course.")
            left_out.add(LeftOut(row["line"], row["student"], reason))
    for (place, on_roster, who), rows in found.items():
        if len({(row["answer"], row["score"]) for row in rows}) == 1:
            (sections[place].rows if on_roster else sections[place].numbered)[who] = rows[0]
        else:
            reason = N_("This student has different rows for the same question.")
            left_out.update(LeftOut(row["line"], row["student"], reason) for row in rows)
    return Matching(summary, sections, sorted(left_out, key=lambda row: (row.line, row.reason)))


def confirm(
    db: Session, activity: Activity, upload: Upload, author: Viewer, choices: Mapping[int, int | QuestionDraft]
) -> Question:
    """Store the matched rows, and return the first question that took any.

    `choices` has, for the position of each section to take, a question's id or the draft of a new question.
    """
    lock(db, activity)
    # A second press of the button waited for the lock, and must not add the questions again.
    if db.scalar(select(Upload.id).filter_by(id=upload.id)) is None:
        raise UserError(N_("These answers have already been taken."))
    if (roster := tasks.find(db, tasks.Kind.ROSTER, activity.course_id)) and roster.busy:
        raise UserError(N_("The list of students has not arrived yet. Try again in a moment."))
    matching = match(db, activity, upload)
    sections = matching.sections
    taken = _add_questions(db, activity, {place: choices[place] for place in range(len(sections)) if place in choices})
    questions = {question.id: question for question in activity.questions}
    if not taken or not set(taken.values()) <= set(questions):
        raise UserError(N_("Choose which question the answers belong to."))
    if len(set(taken.values())) < len(taken):
        raise UserError(N_("Two of the file's questions cannot go to the same question."))
    for place, question_id in taken.items():
        question, section = questions[question_id], sections[place]
        if section.numbered:
            people = participants.people_for(db, question, {n: row["student"] for n, row in section.numbered.items()})
            section.rows = {people[number]: row for number, row in section.numbered.items()} | section.rows
        seats = {person_id: row["seat"] for person_id, row in section.rows.items() if row["seat"]}
        participants.seat(db, question, seats, upload.created_at - timedelta(seconds=upload.file_age))
        answers.store(db, question, {person_id: row["answer"] for person_id, row in section.rows.items()})
        _take_deal(db, question, section, matching.undealt(section))
        _take_key(db, question, section)
        _take_scores(db, question, author, section)
    db.delete(upload)
    return questions[next(iter(taken.values()))]


def forget_expired(db: Session) -> None:
    db.execute(delete(Upload).where(Upload.created_at < now() - LIFETIME))


def _lacks_identity(sheet: Sheet) -> str:
    if sheet.rows[0].cells:
        return N_("The file needs a “student” column, with each student's email address or LMS id.")
    if sheet.kind == moodle_submissions.KIND:
        return N_("The archive does not say who its students are. Choose it together with the grading worksheet.")
    return N_(
        "This report has neither email addresses nor ids, and names are never matched. The LMS must show one of them."
    )


def _same_question(activity: Activity, prompt: str, *, alone: bool) -> Question | None:
    same = activity.questions
    if prompt or not alone:
        wording = wording_of(prompt)
        same = [question for question in same if wording_of(question.prompt) == wording]
    return same[0] if len(same) == 1 else None


def _take_deal(db: Session, question: Question, section: Section, undealt: set[int]) -> None:
    for people in batches(list(section.rows)):
        db.execute(delete(Undealt).filter_by(question_id=question.id).where(Undealt.person_id.in_(people)))
    insert_new(db, Undealt, [{"question_id": question.id, "person_id": person_id} for person_id in undealt])
    # An answer from an earlier attempt, which had other questions, must not count beside this one's.
    for people in batches(list(undealt)):
        db.execute(
            update(Answer).filter_by(question_id=question.id).where(Answer.person_id.in_(people)).values(current=False)
        )


def _take_key(db: Session, question: Question, section: Section) -> None:
    if section.key and not question.key:
        question.key = activities.key_of("\n".join(section.key))
        tasks.request(db, tasks.Kind.ANALYSE, question.id)


def _take_scores(db: Session, question: Question, author: Viewer, section: Section) -> None:
    """A score in the file is the teacher's decision on that answer. It replaces no grade given in the tool."""
    scored = defaultdict(list)
    ungraded = select(Answer.person_id, Answer.id).filter_by(question_id=question.id, current=True, mark_id=None)
    for person_id, answer_id in db.execute(ungraded):
        if (row := section.rows.get(person_id)) and row["score"] is not None:
            scored[row["score"]].append(answer_id)
    for score, answer_ids in scored.items():
        mark = marks.for_score(question, score, question.activity.course.language)
        decisions.record(db, question, author, Scope.ANSWER, answer_ids, mark)


def _add_questions(db: Session, activity: Activity, choices: Mapping[int, int | QuestionDraft]) -> dict[int, int]:
    """The choices, with the id of a question that is now in the activity for each draft."""
    drafts = [choice for choice in choices.values() if isinstance(choice, QuestionDraft)]
    if any(not draft.prompt.strip() for draft in drafts):
        raise UserError(N_("Each question needs its text."))
    had = {question.id for question in activity.questions}
    if drafts:
        whole = activities.draft_of(activity.course, activity, "en")
        whole.questions += drafts
        activities.save(db, activity, whole)
    added = (question.id for question in activity.questions if question.id not in had)
    return {place: next(added) if isinstance(choice, QuestionDraft) else choice for place, choice in choices.items()}

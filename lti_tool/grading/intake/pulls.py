"""The worker's side of a pull. Each batch is stored together with the place to go on from."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.database import batches
from lti_tool.db.locks import in_lock_order, lock
from lti_tool.db.revisions import act_as
from lti_tool.db.sources import Source, Submission
from lti_tool.grading.intake import answers
from lti_tool.grading.intake.attachments import Enclosure
from lti_tool.grading.intake.pulled_questions import PulledQuestions
from lti_tool.grading.marking import reanalysis
from lti_tool.grading.people import erased, roster
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.grading.release import columns
from lti_tool.grading.sources import routes
from lti_tool.jobs.runs import Run
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import TransientError
from lti_tool.lms.sources import HELD, Description, Work
from lti_tool.messages import N_, stored_message
from lti_tool.platforms import credentials
from lti_tool.runtime import forms

#: Seconds that one pull keeps the worker before others get their turn. Each turn begins with the list of students.
TURN = 15
#: However long that list took, the work gets at least this many times as long.
WORK_PER_LISTING = 4
#: Students whose work is stored in one transaction. SQLite has one writer for all courses.
PIECE = 200
LEFT = N_("No longer a student of this course, or of this assignment or quiz.")
WITHDRAWN = N_("The work was removed in the LMS, or is a draft again.")
_SOME_WITHDRAWN = N_(
    "Students whose work was removed in the LMS, or is a draft again: %(count)s. "
    "An answer that comes back unchanged has its grade again."
)
_SOME_UNGRADED = N_("Graded answers that have changed in the LMS, and need grading again: %(count)s.")
_SOME_ERASED = N_("Students who are not pulled because their data was erased here: %(count)s. Grade them in the LMS.")


def pull(run: Run) -> None:
    db = run.db
    start = time.monotonic()
    activity = db.get_one(Activity, run.subject_id)
    source = db.scalars(select(Source).filter_by(activity_id=activity.id)).one()
    puller = db.get_one(Person, source.puller_id)
    act_as(db, puller.id)
    original = credentials.catalogue_for(run.tool, db, puller).open(source.key)
    description = original.describe()
    members = original.students()

    store = _Store(db, activity, source, puller)
    store.begin(description, members)
    known = store.known_attempts()
    run.progress(source.covered, len(store.people))
    run.commit()

    listing_time = time.monotonic() - start
    end = time.monotonic() + max(TURN, WORK_PER_LISTING * listing_time)
    for batch in original.batches(list(store.people), source.cursor, known):
        if batch.waiting:
            raise TransientError(N_("The LMS is preparing its report."))
        for first in range(0, len(batch.works), PIECE):
            if first:
                run.commit()
            store.keep(batch.works[first : first + PIECE])
        source.cursor = batch.cursor
        source.covered += batch.covered
        run.progress(source.covered, len(store.people))
        if batch.cursor is None:
            break
        run.commit()
        run.advanced = True
        if time.monotonic() > end:
            run.unfinished = True
            return
    store.finish()
    if description.counts_twice and source.own_column:
        columns.look_again(db, activity)


@dataclass
class _Arrivals:
    """What some students' work holds for one question, by person id."""

    texts: dict[int, str] = field(default_factory=dict)
    enclosures: dict[int, Enclosure] = field(default_factory=dict)
    #: Those who had an answer to it, and no longer do.
    withdrawn: list[int] = field(default_factory=list)


class _Store:
    def __init__(self, db: Session, activity: Activity, source: Source, puller: Person) -> None:
        self._db = db
        self._activity = activity
        self._source = source
        self._puller = puller
        self._questions = PulledQuestions(db, activity, source, puller)
        #: Person ids by the LMS's id.
        self.people: dict[str, int] = {}

    def begin(self, description: Description, members: Sequence[Member]) -> None:
        self._lock()
        activity = self._activity
        source = self._source
        self.people = roster.people_for(self._db, activity.course_id, members)
        if source.cursor is None:
            source.covered = source.news = 0
            source.changes = []
            listed = {member.api_id for member in members}
            self._count(_SOME_ERASED, len(listed) - len(self.people))
        activity.follow_title(description.title)
        activity.anonymous = description.anonymous
        source.points = description.points
        source.notes = list(description.notes)
        routes.follow(self._db, activity, source, description)
        for item in description.items:
            self._questions.of(item)

    def known_attempts(self) -> dict[str, dict[str, Any]]:
        stored = select(Submission.person_id, Submission.attempt, Submission.hold)
        rows = self._db.execute(stored.filter_by(activity_id=self._activity.id))
        attempts = {}
        for person_id, attempt, hold in rows:
            attempts[person_id] = attempt | {HELD: True} if hold else attempt
        return {user_id: attempts[person_id] for user_id, person_id in self.people.items() if person_id in attempts}

    def keep(self, works: Sequence[Work]) -> None:
        db = self._db
        self._lock()
        by_person = {self.people[work.user_id]: work for work in works}
        # Someone may have been erased while the LMS was answering.
        present = set(db.scalars(select(Person.id).where(Person.id.in_(by_person), erased.NOT_ERASED)))
        theirs = select(Submission).filter_by(activity_id=self._activity.id).where(Submission.person_id.in_(present))
        submissions = {row.person_id: row for row in db.scalars(theirs.execution_options(populate_existing=True))}

        arrivals: defaultdict[int, _Arrivals] = defaultdict(_Arrivals)
        for person_id, work in by_person.items():
            if person_id not in present:
                continue
            numbers = {}
            for response in work.responses:
                question_id = self._questions.of(response.item).id
                numbers[str(question_id)] = response.number
                arrivals[question_id].texts[person_id] = forms.plain(response.text)
                arrivals[question_id].enclosures[person_id] = Enclosure(work.address, response.fingerprint)
            for question_id in self._note_submission(submissions.get(person_id), person_id, work, numbers):
                arrivals[question_id].withdrawn.append(person_id)

        questions = [db.get_one(Question, question_id) for question_id in arrivals]
        for question in in_lock_order(questions):
            self._store_answers(question, arrivals[question.id])

    def finish(self) -> None:
        db = self._db
        self._lock()
        self._source.pulled_at = now()
        # The LMS may not show a limited puller the whole class.
        if not viewer_of(db, self._puller, self._activity).limited:
            self._hold_those_who_left()
        if self._source.news or self._source.changes:
            for question in self._activity.questions:
                reanalysis.request(db, question.id)

    def _store_answers(self, question: Question, arrivals: _Arrivals) -> None:
        answers.withdraw(self._db, question, arrivals.withdrawn, answers.GATHERING)
        graded_before = self._graded(question, arrivals.texts)
        self._source.news += answers.store(self._db, question, arrivals.texts, answers.GATHERING, arrivals.enclosures)
        still_graded = self._graded(question, graded_before)
        self._count(_SOME_UNGRADED, len(graded_before - still_graded))

    def _hold_those_who_left(self) -> None:
        pulled = self._db.scalars(select(Submission.person_id).filter_by(activity_id=self._activity.id))
        left = set(pulled) - set(self.people.values())
        holding = update(Submission).filter_by(activity_id=self._activity.id).values(hold=LEFT)
        for people in batches(sorted(left)):
            self._db.execute(holding.where(Submission.person_id.in_(people)))

    def _graded(self, question: Question, person_ids: Collection[int]) -> set[int]:
        """Those of these students whose answer has a grade."""
        current = answers.current_of(self._db, question.id, person_ids)
        return {person_id for person_id, answer in current.items() if answer.mark_ids}

    def _lock(self) -> None:
        """The course's lock keeps an erasure out."""
        lock(self._db, self._activity.course, self._activity)

    def _note_submission(self, row: Submission | None, person_id: int, work: Work, numbers: dict[str, str]) -> set[int]:
        """Returns the ids of the questions that the student no longer has an answer to."""
        if row is None and not numbers:
            return set()
        if row is None:
            row = Submission(activity_id=self._activity.id, person_id=person_id, numbers={})
            self._db.add(row)
        if not numbers and work.hold:
            row.hold = work.hold
            return set()
        # A later attempt may draw other questions.
        dropped = {int(question_id) for question_id in row.numbers.keys() - numbers.keys()}
        row.numbers = numbers
        if numbers:
            row.attempt = work.attempt
            row.team = work.team
            row.hold = work.hold or (work.column_hold if self._source.own_column else None)
            row.rest_points, row.rest_maximum = work.rest or (None, None)
        else:
            row.hold = WITHDRAWN
            self._count(_SOME_WITHDRAWN, 1 if dropped else 0)
        return dropped

    def _count(self, template: str, more: int) -> None:
        """Add to the count in one of the messages about this pull."""
        others = [change for change in self._source.changes if change["template"] != template]
        before = sum(change["values"]["count"] for change in self._source.changes if change["template"] == template)
        if more:
            self._source.changes = [*others, dict(stored_message(template, count=before + more))]

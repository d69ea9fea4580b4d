"""The worker's side of a pull. Each batch is stored together with the place to go on from."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, lock
from lti_tool.db.sources import Source, SourceQuestion, Submission
from lti_tool.grading import answers, credentials, forms, links, marks, roster, tasks
from lti_tool.grading.runs import Run
from lti_tool.lms.errors import PassingFault
from lti_tool.lms.sources import Description, Item, Work
from lti_tool.messages import N_

#: Seconds that one pull keeps the worker before others get their turn. Each turn begins with the list of students.
TURN = 15
#: Seconds for which the answers of a pull gather, so that they are not analysed after every batch.
GATHERING = 60
LEFT = N_("No longer a student of this course, or of this assignment or quiz.")


def pull(run: Run) -> None:
    db, start = run.db, time.monotonic()
    activity = db.get_one(Activity, run.subject_id)
    source = db.scalars(select(Source).filter_by(activity_id=activity.id)).one()
    puller = db.get_one(Person, source.puller_id)
    original = credentials.catalogue_for(run.tool, db, puller).open(source.key)
    description, members = original.describe(), original.students()

    if source.cursor is None:
        source.covered = source.news = 0
    people = roster.people_for(db, activity.course_id, members)
    store = _Store(db, activity, puller, people)
    store.describe(source, description)
    known = {
        user_id: row.attempt
        for user_id, person_id in people.items()
        if (row := store.submissions.get(person_id)) and not row.hold
    }
    run.progress(source.covered, len(people))
    run.commit()

    # However long the list took, most of a turn goes to the work.
    end = time.monotonic() + max(TURN, 4 * (time.monotonic() - start))
    for batch in original.batches(list(people), source.cursor, known):
        if batch.waiting:
            raise PassingFault(N_("The LMS is preparing its report."))
        source.news += store.keep(batch.works)
        source.cursor, source.covered = batch.cursor, source.covered + batch.covered
        run.progress(source.covered, len(people))
        if batch.cursor is None:
            break
        run.commit()
        run.advanced = True
        if time.monotonic() > end:
            run.unfinished = True
            return
    store.finish(source)


class _Store:
    def __init__(self, db: Session, activity: Activity, puller: Person, people: Mapping[str, int]) -> None:
        self._db, self._activity, self._puller, self._people = db, activity, puller, people
        named = select(SourceQuestion.item_id, Question).join(Question).where(Question.activity_id == activity.id)
        self._questions = dict(db.execute(named).all())
        self.submissions = {
            row.person_id: row for row in db.scalars(select(Submission).filter_by(activity_id=activity.id))
        }

    def describe(self, source: Source, description: Description) -> None:
        activity = self._activity
        activity.title, activity.anonymous = description.title, description.anonymous
        source.points, source.obstacle, source.notes = description.points, description.obstacle, list(description.notes)
        source.unwritable = description.unwritable
        if not source.obstacle and not activity.column_url:
            source.diverted = False
        for item in description.items:
            question = self._question(item)
            if question.points != item.points:
                lock(self._db, question)
                for mark in question.marks:
                    mark.rescale(question.points, item.points)
                question.points = item.points
                activity.revision += 1

    def keep(self, works: Sequence[Work]) -> int:
        """Returns how many answers were new or changed."""
        texts: defaultdict[Question, dict[int, str]] = defaultdict(dict)
        undealt: defaultdict[int, list[int]] = defaultdict(list)
        dealt = [(work, [(self._question(given.item), given) for given in work.responses]) for work in works]
        for work, responses in dealt:
            person_id = self._people[work.user_id]
            row = self.submissions.get(person_id)
            if not responses:
                if row:
                    row.hold = work.hold
                continue
            numbers = {str(question.id): given.number for question, given in responses}
            if row is None:
                row = self.submissions[person_id] = Submission(activity_id=self._activity.id, person_id=person_id)
                self._db.add(row)
            # A later attempt may draw other questions.
            for dropped in (row.numbers or {}).keys() - numbers.keys():
                undealt[int(dropped)].append(person_id)
            row.attempt, row.numbers, row.team, row.hold = work.attempt, numbers, work.team, work.hold
            row.rest_points, row.rest_maximum = work.rest or (None, None)
            for question, given in responses:
                texts[question][person_id] = forms.plain(given.text)
        for question_id, people in undealt.items():
            for some in batches(people):
                theirs = update(Answer).where(Answer.question_id == question_id, Answer.person_id.in_(some))
                self._db.execute(theirs.values(current=False))
            tasks.request(self._db, tasks.Kind.ANALYSE, question_id, GATHERING)
        return sum(answers.store(self._db, question, given, GATHERING) for question, given in texts.items())

    def finish(self, source: Source) -> None:
        source.pulled_at = now()
        # The LMS may not show a limited puller the whole class.
        if not self._puller.limited:
            for person_id in self.submissions.keys() - set(self._people.values()):
                self.submissions[person_id].hold = LEFT
        for question in self._questions.values() if source.news else ():
            tasks.request(self._db, tasks.Kind.ANALYSE, question.id)

    def _question(self, item: Item) -> Question:
        if item.id not in self._questions:
            activity = self._activity
            question = self._questions[item.id] = Question(
                position=len(activity.questions),
                prompt=forms.plain(item.prompt) or activity.title,
                key=[forms.plain(entry) for entry in item.key],
                points=item.points,
                marks=marks.first_marks(item.points, activity.course.language),
            )
            activity.questions.append(question)
            activity.revision += 1
            self._db.flush()
            self._db.add(SourceQuestion(activity_id=activity.id, question_id=question.id, item_id=item.id))
            links.inherit_pulled(self._db, question, self._puller)
        return self._questions[item.id]

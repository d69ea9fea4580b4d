"""Random files, one after another: each does what its preview counted, and undoing retraces the way."""

import random

from sqlalchemy import select, update

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.db.files import Undealt, WorksheetRow
from lti_tool.db.rubrics import Mark
from lti_tool.db.tasks import Task, TaskState
from lti_tool.files import read_answers
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import upload_undo, upload_writing, uploads
from lti_tool.grading.uploading.upload_plans import ALL, NONE, WITHDRAWN, Choice, Planner
from tests.support.uploading import preview, table, worksheet

TEXTS = ["Canberra", "Sydney", "Perth"]
HISTORIES = 5
FILES = 5


def random_file(chance):
    if chance.random() < 0.6:
        texts = ["Canberra", *chance.choices([*TEXTS, None], k=chance.randint(1, 3))]
        return worksheet(*texts, first_number=chance.choice([11, 11, 12]), domain=chance.choice(["example.com", ""]))
    key = chance.choice(["", *TEXTS])
    students = chance.sample(range(1, 5), chance.randint(1, 4))
    return table(*(f"s{n},{chance.choice(TEXTS)},{chance.choice(['', 0, 0.5, 1])},{key}" for n in students))


def points(db):
    """By the id of each current answer."""
    return dict(
        db.execute(
            select(Answer.id, Mark.points).outerjoin_from(Answer, Standing).outerjoin(Mark).where(Answer.current)
        ).all()
    )


def state(db, question):
    current = (
        select(Answer.id, Answer.person_id, Standing.mark_id, Answer.file_score)
        .outerjoin(Standing)
        .where(Answer.current)
    )
    queries = (current, select(WorksheetRow.__table__), select(Undealt.__table__))
    db.refresh(question)
    return [sorted(db.execute(query)) for query in queries], question.key


def test_every_file_does_what_was_shown_and_can_be_undone(moodle, monkeypatch):
    monkeypatch.setattr(takings, "PIECE_ROWS", 2)
    _, teacher = moodle.activity()
    preview(moodle, teacher, table("s1,Canberra,,"))
    chance = random.Random(0)
    with moodle.tool.session() as db:
        activity = db.scalar(select(Activity))
        question = activity.questions[0]
        viewer = Viewer(db.scalar(select(Person).filter_by(lms_id="t1")), limited=False)
        for _ in range(HISTORIES):
            earlier = []
            for _ in range(FILES):
                earlier.append(state(db, question))
                graded = {answer_id: own for answer_id, own in points(db).items() if own is not None}
                upload = uploads.receive(db, activity, read_answers(random_file(chance).encode(), "a"), "a", 0)
                db.execute(update(Task).values(state=TaskState.DONE))
                db.commit()
                choices = {0: Choice(question.id, chance.choice([WITHDRAWN, NONE, ALL]), insists=True)}
                plan = Planner(db, activity, viewer).for_file(uploads.match(db, activity, upload), choices)[0]
                upload_writing.take(db, activity, viewer, upload, choices, [plan.seal])
                now = points(db)
                changed = {answer_id for answer_id, own in graded.items() if now.get(answer_id) != own}
                swapped = {move.step.old.id for move in plan.moves if move.step.change == "restored" and move.step.old}
                assert plan.clash.answer_ids <= changed <= plan.clash.answer_ids | swapped
            for taking in takings.standing(db, activity):
                shown = upload_undo.preview(db, activity, viewer, taking)
                upload_undo.undo(db, activity, viewer, taking, upload_undo.seal(shown))
                assert state(db, question) == earlier.pop()

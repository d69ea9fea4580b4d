"""Each fault strikes in the middle of the work, and nobody helps."""

import random
import threading

import pytest

from lti_tool.lms.claims import PROVISIONAL
from tests.faults.stage import RECOVERY, STUDENTS
from tests.support.classes import PROMPT, made_up_answers, upload_class
from tests.support.servers import wait_for

pytestmark = pytest.mark.faults

QUESTION = [(PROMPT, "", "4")]
NEWEST = "(SELECT max(id) FROM question)"


def stored(stage):
    """Each student's text and points in the newest question."""
    rows = stage.query(
        "SELECT person.lms_id, text, points FROM answer JOIN person ON person.id = person_id "
        "LEFT JOIN standing ON answer_id = answer.id "
        f"LEFT JOIN mark ON mark.id = mark_id WHERE answer.question_id = {NEWEST}"
    )
    assert len(rows) == len({row[0] for row in rows}), "an answer is stored twice"
    return {user.removeprefix(PROVISIONAL): (text, points) for user, text, points in rows}


def graded_class(stage, seed):
    chance, texts = random.Random(seed), made_up_answers(STUDENTS, seed)
    scores = [chance.choice([0, 0.25, 1]) for _ in texts]
    link, teacher = stage.activity(QUESTION)
    upload_class(teacher, texts, scores)
    return (
        link,
        teacher,
        {f"s{n}": (text, 4 * score) for n, (text, score) in enumerate(zip(texts, scores, strict=True), 1)},
    )


def test_during_a_pull(stage):
    stage.allow_pulls(stage.tool, platform_id=1)
    faults = [*stage.process_faults("lms").values(), *stage.lms_faults("submissions").values()]
    random.Random(20).shuffle(faults)
    # A pull of this class has seven pages, which is room for four faults.
    for first in range(0, len(faults), 4):
        stage.wait_until_healthy()
        texts, chosen = made_up_answers(STUDENTS, first, distinct=0.05), threading.Event()
        assignment, picker = stage.assignment(*texts), stage.picker()
        stage.plan("/submissions", [(1, fault) for fault in [chosen.wait, *faults[first : first + 4]]])
        assert picker.post("sources", key=stage.key_of(assignment)).status == 200
        chosen.set()
        wait_for(lambda: stage.all_struck, RECOVERY)
        wait_for(lambda: not stage.query("SELECT id FROM task WHERE state != 'done'"), RECOVERY)
        assert stored(stage) == {f"s{n}": (text.strip(), None) for n, text in enumerate(texts, 1)}
        stage.lms.faults.clear()


def test_during_a_grouping(stage):
    state = f"SELECT state FROM task WHERE kind = 'analyse' AND subject_id = {NEWEST}"
    for seed, (name, fault) in enumerate(stage.process_faults("models").items()):
        stage.wait_until_healthy()
        (worker,) = wait_for(lambda: stage.tool.children("-m workers models"))
        # Held still, so that the upload's own reply cannot outlast the job that is to be hit.
        worker.suspend()
        _, teacher, expected = graded_class(stage, seed)
        worker.resume()
        assert wait_for(lambda: (now := stage.query(state)) != [("queued",)] and now, RECOVERY) == [("running",)], name
        fault()
        wait_for(lambda: stage.query(state) == [("done",)], RECOVERY)
        stage.wait_until_healthy()
        assert stored(stage) == expected, name
        assert stage.query(f"SELECT id FROM answer WHERE question_id = {NEWEST} AND cluster IS NULL") == [], name
        assert teacher.get(teacher.question(), mode="groups").all("#open-c2"), name


def test_during_a_release(stage):
    stage.wait_until_healthy()
    link, teacher, expected = graded_class(stage, seed=10)
    for mark_id, points in stage.query(
        f"SELECT mark.id, points FROM mark JOIN criterion ON criterion.id = criterion_id AND question_id = {NEWEST}"
    ):
        mark = {"id": mark_id, "name": f"Mark {mark_id}", "points": f"{points:g}", "feedback": f"For {points:g}"}
        assert teacher.post(f"{teacher.question()}/marks", **mark).status == 200
    chance = random.Random(10)
    faults = [*stage.process_faults("lms").values(), *stage.lms_faults("scores").values()]
    chance.shuffle(faults)
    stage.plan("/scores", [(chance.randint(20, 60), fault) for fault in faults])
    teacher.release()

    wait_for(lambda: stage.all_struck, 2 * RECOVERY)
    wait_for(lambda: stage.query("SELECT DISTINCT state FROM delivery") == [("sent",)], RECOVERY)
    assert stored(stage) == expected
    for user, (_, points) in expected.items():
        grade = link.grade(user)
        assert (grade.score, grade.comments, grade.late) == (points, [f"For {points:g}"], False), user

"""How often an audit's bound is too low, by simulation through the page's own code: python -m benchmarks.audit"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

import click
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import AuditedAnswer
from lti_tool.db.base import Base
from lti_tool.db.courses import Course, Person
from lti_tool.db.database import connect
from lti_tool.db.decisions import Scope
from lti_tool.grading.marking import decisions, rubrics
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.grading.suggesting import audits, suggestions


@dataclass(frozen=True)
class Scenario:
    name: str
    wordings: int
    #: The n-th commonest wording has about this many students, divided by n.
    commonest: int
    wrong_share: float


SCENARIOS = (
    Scenario("all different, 10% wrong", 400, 1, 0.1),
    Scenario("all different, 40% wrong", 400, 1, 0.4),
    Scenario("many alike, 5% wrong", 200, 100, 0.05),
    Scenario("many alike, 30% wrong", 200, 100, 0.3),
)


@contextmanager
def _classroom(scenario: Scenario, chance: Random) -> Iterator[tuple[Session, Question, Person, dict[int, bool]]]:
    """A question with made-up suggestions, and whether each answer truly passes."""
    database = connect("sqlite://")
    Base.metadata.create_all(database)
    with Session(database) as db:
        # No platform or student is needed.
        db.connection().exec_driver_sql("PRAGMA foreign_keys=OFF")
        activity = Activity(course=Course(platform_id=1, lms_id="c"), title="")
        question = Question(
            activity=activity, position=0, prompt="", points=1, all_criteria=rubrics.first_criteria(1, "en")
        )
        teacher = Person(course_id=1, lms_id="t")
        db.add_all([question, teacher])
        db.flush()
        rows, truth = [], {}
        for rank in range(1, scenario.wordings + 1):
            suggestion, wrong = chance.choice(audits.SUGGESTED), chance.random() < scenario.wrong_share
            for _ in range(max(1, scenario.commonest // rank)):
                id_ = len(rows) + 1
                truth[id_] = (suggestion == "pass") != wrong
                own = {"id": id_, "person_id": id_, "text": str(rank), "wording": str(rank), "suggestion": suggestion}
                rows.append(own | {"question_id": question.id})
        db.execute(insert(Answer), rows)
        suggestions.keep(db, question, b"", current=True)
        db.commit()
        yield db, question, teacher, truth
    database.dispose()


def failures(scenario: Scenario, teachers: int, repeats: int, effort: int = 40, seed: int = 0) -> int:
    """How many teachers, each auditing `repeats` times, are ever shown a bound below the true number."""
    chance, failed = Random(seed), 0
    with _classroom(scenario, chance) as (db, question, teacher, truth):
        for _ in range(teachers):
            failed += any(_misleads(db, question, teacher, truth, effort, chance) for _ in range(repeats))
            db.rollback()
    return failed


def _misleads(
    db: Session, question: Question, teacher: Person, truth: dict[int, bool], effort: int, chance: Random
) -> bool:
    audits.start(db, question, viewer_of(db, teacher, question.activity), effort, chance)
    audit = audits.latest(db, question)
    assert audit
    asked = select(AuditedAnswer.answer_id).filter_by(audit_id=audit.id).where(AuditedAnswer.turn.is_not(None))
    sample = db.scalars(asked).all()
    for passes, mark in zip((True, False), question.marks, strict=True):
        decisions.record(db, question, teacher, Scope.WORDING, [id_ for id_ in sample if truth[id_] == passes], mark)
    progress = audits.Progress(db, question, audit)
    wrong = {s: sum(truth[id_] != (s == "pass") for id_ in progress.ungraded(s)) for s in audits.SUGGESTED}
    findings, together = progress.outcome
    return sum(wrong.values()) > together or any(wrong[s] > finding.most_wrong for s, finding in findings.items())


@click.command()
@click.option("--teachers", default=250, show_default=True)
def main(teachers: int) -> None:
    for scenario in SCENARIOS:
        print(f"{scenario.name}: {failures(scenario, teachers, 3)} of {teachers} misled in three audits", flush=True)


if __name__ == "__main__":
    main()

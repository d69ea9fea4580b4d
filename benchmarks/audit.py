"""How often an audit's bound is too low, by simulation through the page's own code: python -m benchmarks.audit"""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

import click

from benchmarks.classroom import Classroom, classroom
from lti_tool.db.decisions import Scope
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import decisions
from lti_tool.grading.marking.standing import Cell
from lti_tool.grading.suggesting import audit_progress, audits, bases, suggestions


@dataclass(frozen=True)
class Scenario:
    name: str
    wordings: int
    #: The n-th commonest wording has about this many students, divided by n.
    commonest: int
    wrong_share: float
    #: With none it is graded as a whole.
    items: int = 0


SCENARIOS = (
    Scenario("all different, 10% wrong", 400, 1, 0.1),
    Scenario("all different, 40% wrong", 400, 1, 0.4),
    Scenario("many alike, 5% wrong", 200, 100, 0.05),
    Scenario("many alike, 30% wrong", 200, 100, 0.3),
    Scenario("four items, 15% wrong", 80, 1, 0.15, items=4),
    Scenario("three items, many alike, 30% wrong", 80, 30, 0.3, items=3),
)


def failures(scenario: Scenario, teachers: int, repeats: int, effort: int = 40, seed: int = 0) -> int:
    """How many teachers, each auditing `repeats` times, are ever shown a bound below the true number."""
    chance = Random(seed)
    texts = [str(rank) for rank in range(1, scenario.wordings + 1) for _ in range(scenario.commonest // rank or 1)]
    failed = 0
    with classroom(texts, [(f"Item {number}", 1) for number in range(scenario.items)]) as room:
        truth = _suggest(room, texts, scenario.wrong_share, chance)
        room.db.commit()
        for _ in range(teachers):
            failed += any(_misleads(room, truth, effort, chance) for _ in range(repeats))
            room.db.rollback()
    return failed


def _suggest(room: Classroom, texts: list[str], wrong_share: float, chance: Random) -> dict[Cell, Mark]:
    """Store made-up sure suggestions, and return the marks that the teacher would give."""
    truth = {}
    for criterion in room.question.criteria:
        suggested = {}
        true = {}
        for text in dict.fromkeys(texts):
            suggested[text], other = chance.sample(criterion.marks, 2)
            true[text] = other if chance.random() < wrong_share else suggested[text]
        rows = {number: {"mark_id": suggested[text].id, "sure": True} for number, text in enumerate(texts, 1)}
        suggestions.place(room.db, criterion, rows)
        suggestions.guide_of(room.db, criterion).basis = bases.of_criterion(room.question, criterion)
        truth |= {(number, criterion.id): true[text] for number, text in enumerate(texts, 1)}
    return truth


def _misleads(room: Classroom, truth: dict[Cell, Mark], effort: int, chance: Random) -> bool:
    db, question, teacher = room
    audits.start(db, question, teacher, effort, chance)
    started = audit_progress.latest(db, question)
    assert started
    given = defaultdict(list)
    for row in started.sample:
        given[truth[row.answer_id, row.criterion_id]].append(row.answer_id)
    for mark, answer_ids in given.items():
        decisions.record(db, question, teacher, Scope.WORDING, answer_ids, mark)
    finished = audit_progress.Progress(db, question, started.audit)
    unchecked = [row for row in finished.everything if row.unchecked]
    wrong = sum(truth[row.answer_id, row.criterion_id].id != row.mark_id for row in unchecked)
    return wrong > finished.outcome.most_wrong


@click.command()
@click.option("--teachers", default=250, show_default=True)
def main(teachers: int) -> None:
    for scenario in SCENARIOS:
        print(f"{scenario.name}: {failures(scenario, teachers, 3)} of {teachers} misled in three audits", flush=True)


if __name__ == "__main__":
    main()

"""What a teacher reads and presses who only follows the next step: python -m benchmarks.way_through DATA"""

import tempfile
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from random import Random

import click
from sqlalchemy import select

from benchmarks.classroom import Classroom, classroom
from benchmarks.rubric_fit import left_out_guides, training_questions
from benchmarks.ticked import Ticked, rubrics
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking import decisions
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.entries import Entry, read_sheet
from lti_tool.grading.suggesting import acceptance, audit_progress, audits, suggestions
from lti_tool.grading.suggesting.next_step import Ask, Kind, next_step
from nlp import Engine
from nlp.arrays import one_thread
from nlp.rubrics.types import Span
from nlp.running.inference import Inference

#: For each item, its stored guide and each answer's passage.
Analysed = list[tuple[bytes, list[Span | None]]]


@dataclass
class Effort:
    answers: int = 0
    words: int = 0
    #: A passage counts each time that it is shown.
    words_shown: int = 0
    keys: int = 0
    ticks: int = 0
    unseen: int = 0
    unseen_wrong: int = 0
    #: Answers with any wrong tick.
    answers_wrong: int = 0
    failed_audits: int = 0

    def __add__(self, other: "Effort") -> "Effort":
        return Effort(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def row(self, name: str) -> str:
        read = f"{self.words_shown / self.words:.0%} | {self.keys / self.answers:.2f}"
        wrong = f"{self.unseen_wrong / max(1, self.unseen):.1%} | {self.answers_wrong / self.answers:.1%}"
        return f"| {name} | {read} | {self.unseen / self.ticks:.0%} | {wrong} | {self.failed_audits} |"


class Teacher:
    """She always gives the true tick, even from a passage alone."""

    def __init__(self, room: Classroom, source: Ticked, chance: Random) -> None:
        self._room = room
        self._ticks = source.ticks
        self._chance = chance
        words = sum(len(text.split()) for text in source.texts)
        self._effort = Effort(answers=len(source.texts), words=words, ticks=source.ticks.size)

    def follow(self) -> Effort:
        while (step := next_step(*self._room)).kind != Kind.DONE:
            if step.kind == Kind.AUDIT:
                self._audit(step.left.checks)
            elif step.kind == Kind.ACCEPT:
                self._accept()
            else:
                self._decide(step.asks[0])
        self._count_errors()
        return self._effort

    def _true(self, answer_id: int, item: Criterion) -> Mark:
        return item.ladder[self._ticks[answer_id - 1, item.position]]

    def _decide(self, ask: Ask) -> None:
        """A doubt takes one key. A whole answer takes one, and another for each suggested tick that is wrong."""
        db, question, teacher = self._room
        items = [item for item in question.criteria if ask.criterion_id in (None, item.id)]
        gifts = []
        for item in items:
            shown = Board(db, question, teacher, criterion=item).all
            entry = next(entry for entry in shown.entries if entry.id == ask.answer_id)
            mark = self._true(entry.id, item)
            if entry.mark_id is None:
                gifts.append((mark, [same.id for same in shown.wording(entry.wording).entries]))
                self._effort.keys += ask.criterion_id is None and entry.suggested_mark_id != mark.id
        self._read(entry, whole=ask.criterion_id is None)
        decisions.give_together(db, question, teacher, Scope.WORDING, gifts, confirmed=None)
        suggestions.refresh(db, question, items)

    def _audit(self, effort: int) -> None:
        db, question, teacher = self._room
        audits.start(db, question, teacher, effort, self._chance)
        self._effort.keys += 1
        while (progress := audit_progress.latest(db, question)) and (turn := progress.turn(teacher)):
            entry = turn.wording.entries[0]
            self._read(entry, whole=False)
            mark = self._true(entry.id, turn.criterion)
            audits.decide(db, question, teacher, turn.wording.target, mark.id, decisions.Reply())
        self._effort.failed_audits += bool(progress and progress.failed)

    def _accept(self) -> None:
        db, question, teacher = self._room
        progress = audit_progress.latest(db, question)
        assert progress
        acceptance.accept(progress, teacher, acceptance.of(progress, read_sheet(*self._room)).seal)
        self._effort.keys += 1

    def _read(self, entry: Entry, *, whole: bool) -> None:
        self._effort.words_shown += len((entry.text if whole else entry.excerpt).split())
        self._effort.keys += 1

    def _count_errors(self) -> None:
        items = {item.id: item for item in self._room.question.criteria}
        unseen = self._room.db.scalars(select(Standing).filter_by(scope=Scope.SUGGESTIONS)).all()
        wrong = [row for row in unseen if row.mark_id != self._true(row.answer_id, items[row.criterion_id]).id]
        self._effort.unseen = len(unseen)
        self._effort.unseen_wrong = len(wrong)
        self._effort.answers_wrong = len({row.answer_id for row in wrong})


def sitting(source: Ticked, analysed: Analysed, seed: int) -> Effort:
    items = [(criterion.levels[0].statement, criterion.levels[0].points) for criterion in source.rubric]
    with classroom(source.texts, items) as room:
        for item, (packed, passages) in zip(room.question.criteria, analysed, strict=True):
            spans = (span or (None, None) for span in passages)
            places = {number: {"start": start, "end": end} for number, (start, end) in enumerate(spans, 1)}
            suggestions.place(room.db, item, places)
            suggestions.keep(room.db, room.question, item, packed)
        return Teacher(room, source, Random(seed)).follow()


def analyse(data: Path, cache_dir: Path) -> list[tuple[Ticked, Analysed]]:
    """Each question's guides come from weights that were fitted without it."""
    engine = Engine(cache_dir=cache_dir, threads=1)
    questions = []
    for source, guides in left_out_guides(rubrics(data), training_questions(data), Inference(None, cache_dir, 1)):
        reader = engine.read_passages(source.question, source.texts)
        each = zip(source.rubric, guides, strict=True)
        questions.append((source, [(guide.to_bytes(), reader.group(item).passages) for item, guide in each]))
    return questions


def table(questions: Sequence[tuple[Ticked, Analysed]], sittings: int) -> list[str]:
    """The constants were chosen on the first question of every two."""
    efforts = [sum((sitting(*one, seed) for seed in range(sittings)), Effort()) for one in questions]
    parts = {"Used for choosing": efforts[::2], "The others": efforts[1::2]}
    for (source, _), effort in zip(questions, efforts, strict=True):
        parts.setdefault(source.corpus, []).append(effort)
    for (source, _), effort in zip(questions[1::2], efforts[1::2], strict=True):
        parts.setdefault(f"{source.corpus}, the others", []).append(effort)
    parts["All"] = efforts
    head = (
        "| Questions | Words read | Keys an answer | Ticks unseen | Of those, wrong | Answers wrong | Failed audits |"
    )
    return [head, *(sum(own, Effort()).row(name) for name, own in parts.items())]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
@click.option("--sittings", default=3, show_default=True, help="For each question, each with other audit samples.")
def main(data: Path, cache_dir: Path | None, sittings: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, one_thread():
        click.echo("\n".join(table(analyse(data, cache_dir or Path(scratch)), sittings)))


if __name__ == "__main__":
    main()

"""What one of a file's questions would change for each student. Nothing is written here."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.files import Undealt
from lti_tool.grading.intake import versions
from lti_tool.grading.intake.versions import Change, Step, Version
from lti_tool.grading.uploading import participants
from lti_tool.grading.uploading.participants import Seat
from lti_tool.grading.uploading.uploads import FileRow, Matching, Section


@dataclass(slots=True)
class Move:
    """All that changes for one person."""

    #: None for a participant who has no stand-in yet.
    person_id: int | None
    step: Step
    row: FileRow | None = None
    #: The file's score, if it becomes their grade.
    score: float | None = None
    #: The file's ticks that become decisions, by the position of their items in the file.
    ticks: dict[int, int] = field(default_factory=dict)
    #: The stand-in who turns out to be this person.
    stand_in: int | None = None
    #: For `seat`, `undealt` and `file_score`, where they change: the value before and after.
    edits: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    def edit(self, name: str, before: object, after: object) -> None:
        if before != after:
            self.edits[name] = (before, after)

    @property
    def affects_grade(self) -> bool:
        return self.step.change != Change.NONE or self.score is not None or bool(self.ticks)

    @property
    def old_mark_ids(self) -> tuple[int, ...]:
        return self.step.old.mark_ids if self.step.old else ()

    @property
    def kept_mark_ids(self) -> tuple[int, ...]:
        return self.step.kept.mark_ids if self.step.kept else ()

    @property
    def facts_before(self) -> dict[str, Any]:
        return {name: before for name, (before, _) in self.edits.items()}

    @property
    def facts_after(self) -> dict[str, Any]:
        return {name: after for name, (_, after) in self.edits.items()}

    @property
    def number(self) -> int | None:
        """Their participant number, if the row is a worksheet's."""
        if self.row is None or not self.row["seat"]:
            return None
        return int(self.row["seat"]["number"])

    @property
    def files(self) -> list[int]:
        """The numbers of its `UploadedFile` rows."""
        return list(self.row.get("files", [])) if self.row else []

    @property
    def size(self) -> int:
        if self.row is None:
            return 0
        return len(self.row["answer"]) + int(self.row.get("bytes", 0))


class Stored:
    """What a question holds now. A question that is yet to be added holds nothing."""

    def __init__(self, db: Session, activity: Activity, question: Question | None) -> None:
        question_id = question.id if question else 0
        people = select(Answer.person_id).filter_by(question_id=question_id).distinct()
        self.versions = versions.stored(db, question_id, db.scalars(people).all())
        self.current = {own.person_id: own for theirs in self.versions.values() for own in theirs if own.current}
        self.seats = participants.seats(db, question_id)
        self.undealt = set(db.scalars(select(Undealt.person_id).filter_by(question_id=question_id)))
        self.stand_ins = participants.stand_ins(db, activity)
        typed = set(db.scalars(select(HandIn.person_id).filter_by(activity_id=activity.id)))
        #: The current answers that came from a file, by person id.
        self.uploaded = {person_id: own for person_id, own in self.current.items() if person_id not in typed}
        self.points = question.points if question else 0
        #: A grade by a rubric is the sum of its marks, so a score cannot stand for it.
        self.has_rubric = question is not None and question.has_rubric
        self.mark_points = {mark.id: mark.points for mark in question.marks} if question else {}

    def removal(self, person_id: int) -> Move:
        old = self.current.get(person_id)
        move = Move(person_id, Step(Change.REMOVED if old else Change.NONE, old))
        move.edit("seat", self.seats.get(person_id), None)
        return move


def moves_of(stored: Stored, matching: Matching, section: Section) -> list[Move]:
    """For everyone whom the section names or displaces."""
    holders = _holders(stored)
    moves = []
    for person_id, row in _rows_by_person(stored, section, holders):
        move = Move(person_id, Step(Change.NONE), row)
        holder = None if move.number is None else holders.get(move.number)
        if holder is not None and holder != person_id and holder not in section.rows:
            moves.append(_displace(stored, holder, move, row["seat"]["number"]))
        _fill(stored, matching, move, row)
        if stored.has_rubric or section.rubric:
            move.score = None
        moves.append(move)
    # An answer from an earlier attempt, which had other questions, must not count beside this one's.
    for person_id in sorted(matching.undealt(section)):
        move = stored.removal(person_id)
        move.edit("undealt", person_id in stored.undealt, True)
        moves.append(move)
    return moves


def missing_from(stored: Stored, moves: Collection[Move]) -> dict[int, Version]:
    """The uploaded answers that the file says nothing about, by person id."""
    named = {move.person_id for move in moves if move.row or move.step.change == Change.REMOVED}
    named |= {move.stand_in for move in moves}
    return {person_id: own for person_id, own in stored.uploaded.items() if person_id not in named}


def moved_away(stored: Stored, moves: Collection[Move], missing: Mapping[int, Version]) -> set[int]:
    """Those whose missing answer the file gives to someone else.

    Short answers are often alike, so this holds only for a file that repeats most of the class.
    """
    if len(missing) > max(1, len(stored.uploaded) / 2):
        return set()
    arriving = Counter(move.row["answer"] for move in moves if move.row and move.step.change != Change.NONE)
    leaving = Counter(own.text for own in missing.values())
    return {person_id for person_id, own in missing.items() if leaving[own.text] <= arriving[own.text]}


def _holders(stored: Stored) -> dict[int, int]:
    """By participant number, the id of the person who has it now."""
    answered = {number: person_id for number, person_id in stored.stand_ins.items() if person_id in stored.current}
    seated = {seat["number"]: person_id for person_id, seat in stored.seats.items()}
    return answered | seated


def _rows_by_person(stored: Stored, section: Section, holders: Mapping[int, int]) -> list[tuple[int | None, FileRow]]:
    """A row with a number alone goes to that number's holder, unless the file also names the holder or the number."""
    named = {row["seat"]["number"] for row in section.rows.values() if row["seat"]}
    rows: list[tuple[int | None, FileRow]] = list(section.rows.items())
    for number, row in section.numbered.items():
        person_id = holders.get(number) or stored.stand_ins.get(number)
        if person_id not in section.rows and number not in named:
            rows.append((person_id, row))
    return rows


def _displace(stored: Stored, holder: int, move: Move, number: int) -> Move:
    """The holder of a participant number gives it up. A stand-in also hands over the answer."""
    if stored.stand_ins.get(number) == holder:
        move.stand_in = holder
        if move.person_id in stored.current:
            return stored.removal(holder)
    unseated = Move(holder, Step(Change.NONE))
    unseated.edit("seat", stored.seats.get(holder), None)
    return unseated


def _fill(stored: Stored, matching: Matching, move: Move, row: FileRow) -> None:
    person_id = move.person_id or 0
    theirs = stored.versions[person_id]
    if move.stand_in:
        inherited = stored.versions[move.stand_in]
        if person_id in stored.current:
            inherited = [version._replace(current=False) for version in inherited]
        theirs = theirs + inherited
    move.step = versions.compare(theirs, matching.incoming(row))
    move.edit("undealt", person_id in stored.undealt, False)
    if row["seat"]:
        move.edit("seat", stored.seats.get(person_id), _seat(matching, row))
    if row["score"] is not None:
        kept = move.step.kept
        move.edit("file_score", kept.file_score if kept else None, row["score"])
        move.score = row["score"] if _is_news(stored, kept, row["score"]) else None


def _seat(matching: Matching, row: FileRow) -> Seat:
    saved_at = matching.upload.created_at - timedelta(seconds=matching.upload.file_age)
    return {**row["seat"], "seen_at": saved_at.isoformat()}


def _is_news(stored: Stored, kept: Version | None, score: float) -> bool:
    """A score that an earlier file had too does not undo a grade that was given in the tool since."""
    if kept is None or len(kept.mark_ids) != 1:
        return True
    return score != kept.file_score and round(score * stored.points, 2) != stored.mark_points[kept.mark_ids[0]]

"""Signs that a file is not what the teacher takes it for."""

from collections.abc import Sequence

from lti_tool.grading.intake.versions import Change
from lti_tool.grading.uploading import upload_moves, upload_questions
from lti_tool.grading.uploading.upload_moves import Move, Stored
from lti_tool.grading.uploading.uploads import Matching, Section

#: A second download of the same work changes a few answers. One that changes this share is of other work.
_NEARLY_ALL = 0.8


def has_these_answers(stored: Stored, matching: Matching, section: Section) -> bool:
    return any(move.row and move.step.kept for move in upload_moves.moves_of(stored, matching, section))


def is_foreign(stored: Stored, matching: Matching, section: Section, moves: Sequence[Move]) -> bool:
    """Whether the file seems to be of other work than the stored answers.

    A worksheet does not name its assignment, nor a report without the questions' text its quiz.
    """
    numbers = [(move.person_id, move.number) for move in moves if move.number is not None]
    nameless_quiz = matching.summary.quiz and not upload_questions.has_text(section)
    if not numbers and not nameless_quiz:
        return False
    compared = [move.step.change for move in moves if move.row and move.step.old]
    if len(compared) > 1 and compared.count(Change.REPLACED) >= _NEARLY_ALL * len(compared):
        return True
    return bool(numbers and stored.seats) and _has_other_numbers(stored, section, numbers)


def _has_other_numbers(stored: Stored, section: Section, numbers: Sequence[tuple[int | None, int]]) -> bool:
    """Moodle gives a student another participant number in each assignment."""
    taken = {person_id: seat["number"] for person_id, seat in stored.seats.items()}
    renumbered = [taken[person_id] != number for person_id, number in numbers if person_id and person_id in taken]
    if renumbered:
        return sum(renumbered) > len(renumbered) / 2
    if not set(taken.values()).isdisjoint(number for _, number in numbers):
        return False
    # With nobody in common it may be another group's, but only names can show that.
    return bool(section.numbered) or not taken.keys().isdisjoint(stored.stand_ins.values())

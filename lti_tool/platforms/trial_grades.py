"""The grade that `groupgrade doctor --course` writes for the student whom the administrator names."""

from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Change, Grade, Gradebook
from lti_tool.lms.rubrics import Filling, Rubric
from lti_tool.lms.sources import Work

#: It has what an LMS is likeliest to mangle.
COMMENT = "A trial by groupgrade doctor: x<y & <b>è</b>\nSecond line"


def full_marks(work: Work) -> Grade:
    """Every scale and rubric has them."""
    items = [response.item for response in work.responses]
    earned, worth = work.rest or (0, 0)
    ours = sum(item.points for item in items)
    parts: dict[str, tuple[float | None, str]] = {item.id: (item.points, COMMENT) for item in items}
    fillings = {row_id: filling for item in items for row_id, filling in _best_levels(item.rubric).items()}
    return Grade(ours + earned, ours + worth, COMMENT, parts, work.attempt, fillings=fillings)


def read(gradebook: Gradebook, grades: dict[str, Grade]) -> dict[str, Grade]:
    """Raises the first error, whomever it is about."""
    cells = {}
    for user_id, found in gradebook.read_lot(grades).items():
        if isinstance(found, LmsError):
            raise found
        cells[user_id] = found
    return cells


def write(gradebook: Gradebook, user_id: str, grade: Grade) -> tuple[bool, str]:
    """Whether all went well, and what happened. Like a release, it leaves someone else's grade alone."""
    before = read(gradebook, {user_id: grade})[user_id]
    if gradebook.shows(before, grade):
        return True, "the trial grade is there already"
    if not before.untouched:
        return True, "not tried, because the student has a grade or feedback there"
    if refusal := gradebook.write_lot({user_id: Change(grade, before)}).get(user_id):
        raise refusal
    after = read(gradebook, {user_id: grade})[user_id]
    if gradebook.shows(after, grade):
        return True, "written and read back"
    sameness = {
        "points": after.same_points(grade),
        "comment": after.same_comment(grade),
        "rubric": after.same_fillings(grade),
    }
    differing = ", ".join(name for name, same in sameness.items() if not same)
    return False, f"The LMS took the grade but shows another. What differs: {differing or 'its state'}."


def _best_levels(rubric: Rubric | None) -> dict[str, Filling]:
    if rubric is None or rubric.scale:
        return {}
    best = {row.id: max(row.levels, key=lambda level: level.points) for row in rubric.rows}
    return {row_id: Filling(level.id, level.points, COMMENT) for row_id, level in best.items()}

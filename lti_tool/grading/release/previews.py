"""What a release would send, and who would get nothing."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import and_, func, or_, select
from sqlalchemy.orm import Session, defer

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import among, batches
from lti_tool.db.files import PARTICIPANT, Undealt
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.sources import Submission
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import grades
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import columns, parts, released
from lti_tool.grading.release.fillings import OFF_THE_SCALE, OTHER_RUBRIC, Filler
from lti_tool.grading.release.totals import Composer, Given, Total
from lti_tool.grading.sources import pulled_sources
from lti_tool.lms.gradebook import Grade
from lti_tool.lms.sources import MARKED
from lti_tool.messages import N_

OWN_GRADE = N_("Nobody releases a grade to themselves. A colleague can.")
_NOT_PULLED = N_("The answer did not come from the LMS.")
_NUMBER_ONLY = N_("The LMS does not say who they are. Their grades go back in a worksheet.")
_SPLIT_TEAM = N_("The LMS gives a whole group one grade. Give all its members the same points.")


@dataclass
class Preview:
    fit: columns.Fit
    #: The id of the activity's newest delivery before anything else was read.
    last_delivery_id: int
    #: What a release would send now, by person id: new grades, and those that changed since the last one.
    ready: dict[int, Total] = field(default_factory=dict)
    #: Every complete grade, released or not.
    complete: dict[int, Total] = field(default_factory=dict)
    #: Students who are held back because an answer has no grade.
    ungraded: int = 0
    #: Students whose answers are all graded, but who have none to some question.
    incomplete: int = 0
    #: Why a student can be sent nothing: a message template, by person id.
    held: dict[int, str] = field(default_factory=dict)
    #: Students whose released grade was given to answers that have since changed.
    outdated: set[int] = field(default_factory=set)
    #: Students to whom a teacher gave other marks in the LMS's own quiz, which their grade here does not follow.
    marked_otherwise: set[int] = field(default_factory=set)
    #: The rubric here is not the LMS's, and taking that would help.
    other_rubric: bool = False

    @property
    def seal(self) -> str:
        resized_from = self.fit.maximum if self.fit.undecided else None
        shown = (sorted(self.ready.items()), self.fit.target, resized_from, self.fit.route)
        return fingerprint(shown)

    def scaled(self, total: Total) -> Grade | None:
        """What the gradebook would hold, where that is not the total's own points."""
        if total.maximum == self.fit.target or not self.fit.takes_total(total.attempt):
            return None
        return Grade(total.points, total.maximum).scaled_to(self.fit.target)


def preview(
    db: Session,
    activity: Activity,
    viewer: Viewer,
    *,
    missing_as_zero: bool = False,
    only: Collection[int] | None = None,
) -> Preview:
    """For the students whom she sees, or `only` those of them with these ids."""
    newest = select(func.max(Delivery.id)).filter_by(activity_id=activity.id)
    result = Preview(columns.fit_of(db, activity), db.scalar(newest) or 0)
    people = select(Person.id, Person.role).where(Person.course_id == activity.course_id, viewer.sees(Person.id))
    roles = {person_id: role for person_id, role in db.execute(people) if only is None or person_id in only}
    pulled = {row.person_id: row for row in db.scalars(select(Submission).filter_by(activity_id=activity.id))}
    undealt = _undealt(db, activity)
    given_by_person = _given(db, activity, viewer, only)
    missing_an_answer = _missing_an_answer(db, activity, given_by_person, undealt, pulled)

    composer = Composer(activity)
    # Also of team mates whom she does not see, since a grade would spread to them.
    totals = {}
    for person_id, given in given_by_person.items():
        seen = person_id in roles
        submission = pulled.get(person_id)
        incomplete = person_id in missing_an_answer
        hold = submission.hold if submission else _NOT_PULLED
        if activity.pulled and hold:
            result.held[person_id] = hold
        elif not composer.is_complete(given):
            result.ungraded += seen
        else:
            result.incomplete += seen and incomplete
            if missing_as_zero or not incomplete:
                totals[person_id] = composer.total(given, submission, undealt[person_id].difference(given))

    if result.fit.original and (graded_by := pulled_sources.lms_rubric(db, activity)):
        _fill_in(Filler(*graded_by), given_by_person, totals, result)
    result.complete = {person_id: total for person_id, total in totals.items() if person_id in roles}
    result.held |= dict.fromkeys(_split_teams(pulled.values(), totals), _SPLIT_TEAM)
    result.held |= {person_id: _NUMBER_ONLY for person_id in result.complete if roles[person_id] == PARTICIPANT}
    if viewer.id in result.complete:
        result.held[viewer.id] = OWN_GRADE
    result.held = {person_id: reason for person_id, reason in result.held.items() if person_id in roles}
    result.marked_otherwise = {
        person_id for person_id, total in result.complete.items() if _is_marked_otherwise(total, pulled.get(person_id))
    }
    _find_the_news(db, activity, viewer, result, roles)
    return result


def _fill_in(
    filler: Filler, given_by_person: Mapping[int, Mapping[int, Given]], totals: dict[int, Total], result: Preview
) -> None:
    """Give each total the LMS's rubric, filled in, or hold it back."""
    for person_id, total in totals.items():
        answer = given_by_person[person_id].get(filler.question.id, Given())
        filled = filler.fill(total, answer.marking or grades.Marking())
        if isinstance(filled, str):
            result.held[person_id] = filled
        else:
            totals[person_id] = filled
    result.other_rubric = filler.lacks_rows or not {OTHER_RUBRIC, OFF_THE_SCALE}.isdisjoint(result.held.values())


def _given(
    db: Session, activity: Activity, viewer: Viewer, only: Collection[int] | None
) -> dict[int, dict[int, Given]]:
    """By person id and question id, for the students in question and for everyone who is in a team."""
    wanted = viewer.sees(Answer.person_id)
    if only is not None:
        wanted &= among(Answer.person_id, only)
    in_a_team = select(Submission.person_id).where(Submission.activity_id == activity.id, Submission.team.is_not(None))
    theirs = and_(
        Answer.current,
        Answer.question_id.in_(activity.question_ids),
        or_(wanted, Answer.person_id.in_(in_a_team)),
    )
    current = db.execute(
        select(Answer.person_id, Answer.question_id, Answer.id).where(theirs).order_by(Answer.question_id)
    ).all()
    markings = grades.markings(db, theirs)
    given: defaultdict[int, dict[int, Given]] = defaultdict(dict)
    for person_id, question_id, answer_id in current:
        given[person_id][question_id] = Given(answer_id, markings.get(answer_id))
    return given


def _missing_an_answer(
    db: Session,
    activity: Activity,
    given_by_person: Mapping[int, Mapping[int, Given]],
    undealt: defaultdict[int, set[int]],
    pulled: Container[int],
) -> set[int]:
    """The students who have no answer to a question that they were dealt. Pulled work has all that it was dealt."""
    question_ids = set(activity.question_ids)
    unanswered = {}
    for person_id, given in given_by_person.items():
        if person_id not in pulled and (missing := question_ids.difference(given, undealt[person_id])):
            unanswered[person_id] = missing
    zeroed = _released_as_zero(db, activity, unanswered)
    return {person_id for person_id, missing in unanswered.items() if missing.difference(zeroed.get(person_id, ()))}


def _released_as_zero(db: Session, activity: Activity, person_ids: Collection[int]) -> dict[int, set[int]]:
    """By person id, the questions whose missing answer she has counted as 0 before. That choice stands."""
    theirs = select(Delivery).where(released.is_latest(activity), among(Delivery.person_id, person_ids))
    return {
        delivery.person_id: {part["question_id"] for part in delivery.parts} - set(map(int, delivery.answers))
        for delivery in db.scalars(theirs)
    }


def _undealt(db: Session, activity: Activity) -> defaultdict[int, set[int]]:
    rows = select(Undealt.person_id, Undealt.question_id)
    undealt = defaultdict(set)
    for person_id, question_id in db.execute(rows.where(Undealt.question_id.in_(activity.question_ids))):
        undealt[person_id].add(question_id)
    return undealt


def _is_marked_otherwise(total: Total, submission: Submission | None) -> bool:
    if submission is None or MARKED not in submission.attempt:
        return False
    ours = {submission.numbers[str(part["question_id"])]: Grade(part["points"]) for part in total.parts}
    theirs = submission.attempt[MARKED]
    return not all(ours[number].same_points(Grade(theirs[number])) for number in ours.keys() & theirs.keys())


def _split_teams(submissions: Iterable[Submission], totals: dict[int, Total]) -> list[int]:
    """Those whose grade would spread to a team mate who has another, or none yet."""
    teams = defaultdict(list)
    for submission in submissions:
        if submission.team and not submission.hold:
            teams[submission.team].append(submission.person_id)
    split = []
    for team in teams.values():
        points = {totals[member].points if member in totals else None for member in team}
        if len(points) > 1:
            split += [member for member in team if member in totals]
    return split


def _find_the_news(db: Session, activity: Activity, viewer: Viewer, result: Preview, people: Collection[int]) -> None:
    """Fill in `outdated` and `ready`."""
    # The parts are slow to load, and an unchanged comment already says that they are the same.
    deliveries = db.scalars(released.latest(activity, viewer).options(defer(Delivery.parts)))
    last = {delivery.person_id: delivery for delivery in deliveries if delivery.person_id in people}
    graded = {person_id: delivery.answers for person_id, delivery in last.items()}
    result.outdated = set(released.changed_questions(db, activity, graded))
    reworded = {}
    for person_id, total in result.complete.items():
        if person_id in result.held:
            continue
        if person_id not in last or person_id in result.outdated or _is_news(total, last[person_id], result.fit):
            result.ready[person_id] = total
        elif total.comment != last[person_id].comment:
            reworded[last[person_id].id] = total
    result.ready |= _saying_something_else(db, reworded)


def _saying_something_else(db: Session, reworded: Mapping[int, Total]) -> dict[int, Total]:
    """By person id, of totals by the id of the last delivery. Another language or phrasing is no new grade."""
    news = {}
    for batch in batches(list(reworded)):
        sent = select(Delivery.id, Delivery.person_id, Delivery.parts, Delivery.answers).where(Delivery.id.in_(batch))
        for last in db.execute(sent):
            total = reworded[last.id]
            if parts.gist(parts.read(total.parts, total.answers)) != parts.gist(parts.read(last.parts, last.answers)):
                news[last.person_id] = total
    return news


def _is_news(total: Total, last: Delivery, fit: columns.Fit) -> bool:
    if any(getattr(total, name) != getattr(last, name) for name in ("points", "maximum", "attempt")):
        return True
    if last.route != fit.route or _has_another_rubric(total, last):
        return True
    if last.state == DeliveryState.SENT and released.fillings_in(total.rubric):
        # The LMS works out its own figure from a rubric.
        return last.column_maximum != fit.target
    if last.state == DeliveryState.SENT and last.found and fit.takes_total(total.attempt):
        # The gradebook's maximum has changed, or is about to.
        due = Grade(total.points, total.maximum).scaled_to(fit.target)
        held = released.grade_in(last.found)
        return last.read_maximum is not None and not released.same_figures(held, due)
    return last.state == DeliveryState.FAILED and last.column_maximum != fit.target


def _has_another_rubric(total: Total, last: Delivery) -> bool:
    """A rubric that was only reworded is no reason to send a grade that has arrived."""
    if last.state in (DeliveryState.SENT, DeliveryState.KEPT):
        return released.fillings_in(total.rubric) != released.fillings_in(last.rubric)
    return total.rubric != last.rubric

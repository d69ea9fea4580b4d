"""Carrying out the plans that a preview showed, a piece at a time."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Upload
from lti_tool.db.locks import lock
from lti_tool.db.takings import TakenQuestion, Taking, TakingState
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import QuestionDraft
from lti_tool.grading.intake import answers
from lti_tool.grading.marking import reanalysis
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources import takings
from lti_tool.grading.sources.takings import Overtaken, Unseen
from lti_tool.grading.uploading import upload_facts, upload_pieces, upload_rubrics, uploads
from lti_tool.grading.uploading.upload_plans import Choice, Plan, Planner
from lti_tool.messages import N_, UserError


def take(
    db: Session,
    activity: Activity,
    author: Viewer,
    upload: Upload,
    choices: Mapping[int, Choice],
    seals: Collection[str],
) -> Question:
    """Take a file, or the rest of one, and return its first question. This commits.

    `choices` is by the position of each section to take, and `seals` are those of the plans that were shown.
    """
    uploads.check_roster(db, activity)
    planned_after = takings.progress(db, activity)
    matching = uploads.match(db, activity, upload)
    if not matching.students:
        raise UserError(N_("No row of this file has an answer that was handed in."))
    plans = Planner(db, activity, author).for_file(matching, choices)
    if not plans or len(plans) < len(choices):
        raise UserError(N_("Choose which question the answers belong to."))
    _check_shown(list(plans.values()), seals)
    lock(db, activity)
    # A second press of the button waited for the lock.
    if takings.progress(db, activity) != planned_after:
        raise takings.Busy
    taking = takings.of_upload(db, activity, upload.id)
    if taking and taking.state != TakingState.TAKING:
        raise UserError(uploads.ALREADY_TAKEN)
    taking = taking or _begin(db, activity, author, upload)
    return _Run(db, activity, author, taking).write(plans)


def remove(db: Session, activity: Activity, author: Viewer, plan: Plan, seal: str) -> None:
    """Remove uploaded answers, or a question. This commits."""
    if not plan.moves and not plan.removes_question:
        return
    _check_shown([plan], [seal])
    lock(db, activity)
    if plan.question not in activity.questions:
        raise Overtaken
    place = activity.questions.index(plan.question)
    taking = _begin(db, activity, author, None)
    _Run(db, activity, author, taking).write({place: plan})


def _check_shown(plans: Sequence[Plan], seals: Collection[str]) -> None:
    chosen = [plan.question.id for plan in plans if plan.question]
    if len(set(chosen)) < len(chosen):
        raise UserError(N_("Two of the file's questions cannot go to the same question."))
    if any(plan.foreign and not (plan.choice and plan.choice.insists) for plan in plans):
        raise UserError(N_("Nothing was taken, since this file seems to come from another assignment or quiz."))
    if any(not plan.only_adds and plan.seal not in seals for plan in plans):
        raise Unseen


def _begin(db: Session, activity: Activity, author: Viewer, upload: Upload | None) -> Taking:
    takings.check_settled(db, activity)
    taking = Taking(activity_id=activity.id, author_id=author.id, filename="")
    if upload:
        taking.filename = upload.filename
        taking.upload_id = upload.id
    db.add(taking)
    return taking


class _Run:
    """It starts under the activity's lock."""

    def __init__(self, db: Session, activity: Activity, author: Viewer, taking: Taking) -> None:
        self._db = db
        self._activity = activity
        self._author = author
        self._upload_id = taking.upload_id
        self._writer = takings.Writer(db, activity, taking)

    def write(self, plans: Mapping[int, Plan]) -> Question:
        db = self._db
        questions = self._enter(plans)
        db.commit()
        for place, plan in plans.items():
            self._write_answers(questions[place], plan)
            with self._writer.piece(questions[place]):
                self._finish_question(questions[place], plan)
        with self._writer.piece():
            db.execute(delete(Upload).filter_by(id=self._upload_id))
            self._writer.finish(TakingState.TAKEN)
        return questions[min(questions)]

    def _enter(self, plans: Mapping[int, Plan]) -> dict[int, Question]:
        """Put each plan's question in the activity if need be, and in the record."""
        db = self._db
        for plan in plans.values():
            if plan.draft and plan.question:
                activities.restore_question(db, plan.question)
        drafts = [plan.draft for plan in plans.values() if plan.draft and not plan.question]
        added = iter(self._add_questions(drafts))
        if len(self._activity.questions) > activities.MOST_QUESTIONS:
            raise UserError(N_("An activity has from 1 to %(most)s questions."), most=activities.MOST_QUESTIONS)
        questions = {place: plan.question or next(added) for place, plan in plans.items()}
        for place, plan in plans.items():
            identity = {"taking_id": self._writer.taking_id, "question_id": questions[place].id}
            if db.get(TakenQuestion, identity) is None:
                in_file = _in_file(plan) if plan.question is None else None
                db.add(TakenQuestion(**identity, place=place, added=plan.draft is not None, in_file=in_file))
        return questions

    def _add_questions(self, drafts: list[QuestionDraft]) -> list[Question]:
        if not drafts:
            return []
        if any(not draft.prompt.strip() for draft in drafts):
            raise UserError(N_("Each question needs its text."))
        whole = activities.draft_of(self._activity.course, self._activity, "en")
        whole.questions += drafts
        activities.save(self._db, self._activity, whole)
        return self._activity.questions[-len(drafts) :]

    def _write_answers(self, question: Question, plan: Plan) -> None:
        # Asked once, so that the first piece's scores do not make the others late.
        setting = upload_pieces.Setting(late=answers.grading_has_begun(self._db, question.id))
        if plan.section and plan.rubric:
            setting.changed_marks = plan.rubric.marks_coming_or_going
            with self._writer.piece(question):
                record = self._record(question)
                setting.criterion_ids = upload_rubrics.write(
                    self._db, self._author, record, plan.section, plan.rubric, plan.clash
                )
        moves = [move for move in plan.moves if move.affects_grade or move.edits or move.stand_in or move.files]
        for piece in takings.pieces(moves, lambda move: move.size):
            with self._writer.piece(question):
                self._check_not_erased()
                upload_pieces.write(self._db, self._record(question), self._author, piece, setting)

    def _check_not_erased(self) -> None:
        """Erasing a student drops the course's uploads, since any of them may hold her rows."""
        if self._upload_id and not self._db.scalar(select(Upload.id).filter_by(id=self._upload_id)):
            raise UserError(N_("The file was dropped meanwhile, because a student's data was erased. Upload it again."))

    def _finish_question(self, question: Question, plan: Plan) -> None:
        record = self._record(question)
        if upload_facts.edit_question(question, plan.edits) != plan.edits:
            raise Overtaken
        record.edits = record.edits | plan.edits
        if in_file := _in_file(plan):
            record.in_file = (record.in_file or {}) | in_file
        if not plan.removes_question:
            reanalysis.request(self._db, question.id)
            return
        if answers.any_current(self._db, question):
            raise Overtaken
        activities.remove_question(self._db, question)
        record.removed = True

    def _record(self, question: Question) -> TakenQuestion:
        return self._db.get_one(TakenQuestion, (self._writer.taking_id, question.id))


def _in_file(plan: Plan) -> dict[str, object] | None:
    return {"prompt": plan.section.prompt, "key": plan.section.key} if plan.section else None

"""What suggestions depend on besides answers and grades, named so that a change shows."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import suggested
from lti_tool.grading.marking.engine_settings import options_of, question_of


def reading(question: Question, criterion: Criterion, model_version: str | None) -> str:
    """What only an analysis can take in. An item depends neither on the key nor on the other items."""
    asked = question_of(question)
    if not criterion.is_whole:
        return fingerprint((asked.prompt, asked.language, suggested.statements(criterion), model_version))
    # The pipelines have different learners. The default goes unnamed, as in the bases that audits have stored.
    pipeline = options_of(question).pipeline
    return fingerprint((asked, model_version) if pipeline == "groups" else (asked, model_version, pipeline))


def of_criterion(question: Question, criterion: Criterion) -> str:
    """Its `reading`, then the thresholds of an answer as a whole."""
    read = reading(question, criterion, question.model_version)
    if not criterion.is_whole:
        return read
    options = options_of(question)
    return f"{read} {options.pass_threshold:g} {options.fail_below:g} {options.pass_above:g}"


def of_question(question: Question) -> str:
    """The order of the criteria makes no difference."""
    return ", ".join(sorted(of_criterion(question, criterion) for criterion in question.criteria))


def are_current(db: Session, question: Question) -> bool:
    """Whether the stored suggestions come from today's key, rubric and settings."""
    stored = dict(
        db.execute(select(StoredGuide.criterion_id, StoredGuide.basis).filter_by(question_id=question.id)).all()
    )
    # A criterion with a single level leaves nothing to look for.
    judged = [criterion for criterion in question.criteria if criterion.is_whole or suggested.levels(criterion)]
    return all(stored.get(criterion.id) == of_criterion(question, criterion) for criterion in judged)

"""Which of an activity's questions each of a file's is, and what the file changes in its text and key."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from rapidfuzz import fuzz
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.files.formats import layouts
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import LONGEST_PROMPT, QuestionDraft
from lti_tool.grading.intake import versions
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import participants
from lti_tool.grading.uploading.uploads import Matching, Section
from lti_tool.runtime import forms
from nlp.reading.wording import wording_of

#: What stands for a question whose text a report lacks.
_LABEL = re.compile(r"(?:Question|Domanda) \d+")
#: This many of a section's answers show whether they are those of a stored question.
_SAMPLE = 60
#: Fewer students or different answers than this may agree by chance.
_TELLING = 3
#: From 0 to 100: two texts that differ by a typo, and two that are about the same thing.
_NEARLY_THE_SAME = 90
_ALIKE = 50
#: The likeness of a worksheet to the question that has its participant numbers. No other can be higher.
_CERTAIN = 2.0


def has_text(section: Section) -> bool:
    return bool(section.prompt) and not _LABEL.fullmatch(section.prompt)


def recognise(db: Session, activity: Activity, matching: Matching) -> dict[int, Question]:
    """By the position of each section that is recognised, its question: by its text, or else by its answers."""
    if begun := takings.of_upload(db, activity, matching.upload.id):
        places = {record.question_id: record.place for record in takings.questions_of(db, begun)}
        return {places[question.id]: question for question in activity.questions if question.id in places}
    by_text = _recognise_by_text(db, activity, matching)
    return by_text | _recognise_by_likeness(db, activity, matching, by_text)


def _recognise_by_text(db: Session, activity: Activity, matching: Matching) -> dict[int, Question]:
    in_files = takings.last_in_file(db, activity)
    alone = len(matching.sections) == 1
    found: dict[int, Question] = {}
    for place, section in enumerate(matching.sections):
        candidates = [question for question in activity.questions if question not in found.values()]
        # A file that is one question without a text may be for any.
        if section.prompt or not alone:
            candidates = _with_this_text(candidates, section.prompt, in_files)
        if len(candidates) == 1:
            found[place] = candidates[0]
    return found


def _recognise_by_likeness(
    db: Session, activity: Activity, matching: Matching, known: Mapping[int, Question]
) -> dict[int, Question]:
    """Pairs the sections and questions that are not `known`, the likest first."""
    free = [question for question in activity.questions if question not in known.values()]
    likenesses = [
        (_likeness(db, question, matching, section), place, question)
        for place, section in enumerate(matching.sections)
        if place not in known
        for question in free
    ]
    found: dict[int, Question] = {}
    for likeness, place, question in sorted(likenesses, key=lambda entry: -entry[0]):
        if likeness and place not in found and question not in found.values():
            found[place] = question
    return found


def removed_twin(activity: Activity, draft: QuestionDraft) -> Question | None:
    """A removed question that a new one would repeat. It comes back instead, and with it its answers' grades."""
    for question in reversed(activity.removed_questions):
        if question.prompt == forms.plain(draft.prompt) and question.points == layouts.number(draft.points):
            return question
    return None


def edits(
    question: Question, section: Section, in_file: Mapping[str, Any], *, quiz: bool, recognised: bool
) -> dict[str, Any]:
    """For `prompt` and `key`, where the file changes them: the value before and after. `in_file` is the last file's.

    Only what is new in the file arrives, so what the teacher has since written in the tool stays.
    """
    found: dict[str, Any] = {}
    prompt = section.prompt[:LONGEST_PROMPT]
    last_prompt = in_file.get("prompt", question.prompt if recognised else None)
    follows_the_file = last_prompt is not None and question.prompt == last_prompt[:LONGEST_PROMPT]
    if has_text(section) and follows_the_file and wording_of(prompt) != wording_of(question.prompt):
        found["prompt"] = [question.prompt, prompt]

    # A quiz's report gives just one of the accepted answers, so it adds to a key that was typed.
    last_key = in_file.get("key", [] if quiz else question.key)
    if section.key and (set(section.key) != set(last_key) or not question.key):
        her_own = [entry for entry in question.key if entry not in last_key]
        key = activities.key_of("\n".join([*section.key, *her_own]))
        if set(key) != set(question.key):
            found["key"] = [question.key, key]
    return found


def _with_this_text(questions: Sequence[Question], prompt: str, in_files: Mapping[int, Any]) -> list[Question]:
    wording = wording_of(prompt)
    same = [question for question in questions if wording_of(question.prompt) == wording]
    return same or [question for question in questions if in_files.get(question.id, {}).get("prompt") == prompt]


def _likeness(db: Session, question: Question, matching: Matching, section: Section) -> float:
    """How surely the section is this question under other words. 0 if it is not."""
    if _shares_participants(db, question, section):
        return _CERTAIN
    answered = (person_id for person_id, row in section.rows.items() if row["answer"])
    written = {person_id: matching.incoming(section.rows[person_id]) for person_id in islice(answered, _SAMPLE)}
    current = select(Answer.person_id, Answer.text).filter_by(question_id=question.id, current=True)
    stored = db.execute(current.where(Answer.person_id.in_(written))).all()
    agreeing = [text for person_id, text in stored if versions.is_same_text(text, written[person_id])]
    agreement = len(agreeing) / len(stored) if stored else 0
    similarity = fuzz.ratio(question.prompt.casefold(), section.prompt.casefold())

    by_answers = agreement > 0.5 and len(set(agreeing)) >= _TELLING
    wholly = agreement == 1 and len(set(agreeing)) > 1
    by_both = agreement >= 0.5 and similarity >= _ALIKE
    # Two of a quiz's random questions may differ by a word, and go to different students.
    by_text = similarity >= _NEARLY_THE_SAME and 0 < len(stored) < _TELLING
    if by_answers or wholly or by_both or by_text:
        return agreement + similarity / 100
    return 0


def _shares_participants(db: Session, question: Question, section: Section) -> bool:
    rows = [*section.rows.values(), *section.numbered.values()]
    if not rows or not rows[0]["seat"]:
        return False
    numbers = {row["seat"]["number"] for row in rows}
    return any(seat["number"] in numbers for seat in participants.seats(db, question.id).values())

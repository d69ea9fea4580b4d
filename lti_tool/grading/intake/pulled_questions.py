"""Keeping a pulled activity's questions in step with the LMS's."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.locks import lock
from lti_tool.db.sources import Source, SourceQuestion
from lti_tool.grading.authoring import activities
from lti_tool.grading.intake import pulled_rubrics
from lti_tool.grading.launch import links
from lti_tool.grading.marking import reanalysis, rubrics, standing
from lti_tool.lms.rubrics import Rubric
from lti_tool.lms.sources import Item
from lti_tool.messages import N_, stored_message
from lti_tool.runtime import forms

_POINTS = N_("Question %(number)s is now worth %(new)s points, not %(old)s. Every mark keeps its share of them.")
_PROMPT = N_("The text of question %(number)s has changed in the LMS. Its grades are as they were.")
_KEY = N_("The accepted answers of question %(number)s have changed in the LMS. Its grades are as they were.")
_RUBRIC = N_("The LMS's rubric or scale has changed, and the marks here follow it. Check them before you release.")
_REOPENED = N_("Graded answers that need a new mark because of that: %(count)s.")


class PulledQuestions:
    """The caller holds the activity's lock."""

    def __init__(self, db: Session, activity: Activity, source: Source, puller: Person) -> None:
        self._db = db
        self._activity = activity
        self._source = source
        self._puller = puller
        named = select(SourceQuestion).filter_by(activity_id=activity.id)
        self._names = {name.item_id: name for name in db.scalars(named)}
        self._followed: dict[Item, Question] = {}

    def of(self, item: Item) -> Question:
        """The question for this item, added or brought up to date."""
        if item not in self._followed:
            name = self._names.get(item.id)
            self._followed[item] = self._update(name, item) if name else self._add(item)
        return self._followed[item]

    def _given(self, item: Item) -> tuple[str, list[str]]:
        prompt = forms.plain(item.prompt) or self._activity.title
        key = [forms.plain(entry) for entry in item.key]
        return prompt, key

    def _add(self, item: Item) -> Question:
        activity = self._activity
        prompt, key = self._given(item)
        question = Question(position=len(activity.questions), prompt=prompt, key=key, points=item.points)
        question.all_criteria = rubrics.first_criteria(item.points, activity.course.language)
        activity.questions.append(question)
        activity.revision += 1
        self._db.flush()
        name = SourceQuestion(activity_id=activity.id, question_id=question.id, item_id=item.id)
        name.given = _stored(prompt, key, item.rubric)
        self._db.add(name)
        self._names[item.id] = name
        links.inherit_pulled(self._db, question, self._puller)
        if item.rubric:
            pulled_rubrics.start(self._db, question, item.rubric)
        return question

    def _update(self, name: SourceQuestion, item: Item) -> Question:
        """What the teacher reworded or added here stays until the LMS changes that very thing."""
        question = self._db.get_one(Question, name.question_id)
        prompt, key = self._given(item)
        before = name.given or {"prompt": question.prompt, "key": [entry for entry in key if entry in question.key]}
        old_rubric = Rubric.from_json(before["rubric"]) if "rubric" in before else None
        same_text = name.given is not None and (before["prompt"], before["key"]) == (prompt, key)
        if same_text and question.points == item.points and old_rubric == item.rubric:
            return question
        lock(self._db, question)
        name.given = _stored(prompt, key, item.rubric)
        if question.points != item.points:
            if not (old_rubric and item.rubric and old_rubric != item.rubric):
                self._tell(question, _POINTS, old=question.points, new=item.points)
            activities.set_points(question, item.points)
        if item.rubric and item.rubric != old_rubric:
            self._follow_rubric(question, old_rubric, item.rubric)
        with reanalysis.if_changed(self._db, [question]):
            self._follow_prompt(question, before["prompt"], prompt)
            self._follow_key(question, before["key"], key)
        return question

    def _follow_rubric(self, question: Question, before: Rubric | None, rubric: Rubric) -> None:
        graded = select(func.count(Answer.id)).where(Answer.question_id == question.id, Answer.current)
        graded = graded.where(standing.is_graded())
        graded_before = self._db.scalars(graded).one()
        seal = rubrics.draft_of(question).seal
        pulled_rubrics.follow(self._db, question, before, rubric)
        if rubrics.draft_of(question).seal != seal:
            self._tell(question, _RUBRIC)
        if (reopened := graded_before - self._db.scalars(graded).one()) > 0:
            self._tell(question, _REOPENED, count=reopened)

    def _follow_prompt(self, question: Question, before: str, prompt: str) -> None:
        if prompt not in (before, question.prompt):
            self._tell(question, _PROMPT)
            question.prompt = prompt

    def _follow_key(self, question: Question, before: list[str], key: list[str]) -> None:
        withdrawn = set(before) - set(key)
        kept = [entry for entry in question.key if entry not in withdrawn]
        added = [entry for entry in key if entry not in before and entry not in kept]
        if kept + added != question.key:
            self._tell(question, _KEY)
            question.key = kept + added

    def _tell(self, question: Question, template: str, **values: float) -> None:
        message = stored_message(template, number=question.position + 1, **values)
        self._source.changes = [*self._source.changes, dict(message)]
        self._activity.revision += 1


def _stored(prompt: str, key: list[str], rubric: Rubric | None) -> dict[str, Any]:
    given: dict[str, Any] = {"prompt": prompt, "key": key}
    return given | {"rubric": asdict(rubric)} if rubric else given

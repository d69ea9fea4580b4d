"""The part of an analysis that reads answers passage by passage: for items, for levels, and to propose more items."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, func, select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.locks import lock
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide, Suggestion
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import engine_settings, suggested
from lti_tool.grading.suggesting import bases, outputs, proposals, suggestions
from lti_tool.jobs import workload
from lti_tool.jobs.runs import Run
from nlp.rubrics import types

if TYPE_CHECKING:
    from nlp.engine import Engine
    from nlp.rubrics.reader import RubricReader

#: Encoding is the cheap part of the model work. Answers of this weight are encoded in the time that one chunk takes.
GLANCE = 3 * outputs.CHUNK
_NOWHERE = dict.fromkeys(("start", "end", "cluster", "subcluster"))


class _Sought(NamedTuple):
    """A criterion as it stood when the analysis began."""

    criterion: Criterion
    wanted: types.Criterion
    reading: str


class PassageAnalysis:
    def __init__(self, run: Run, engine: "Engine", question: Question, texts: Mapping[int, str | None]) -> None:
        """`texts` has the current answers by id, with None for those that no model can read."""
        self._run = run
        self._db = run.db
        self._engine = engine
        self._question = question
        self._answer_ids = list(texts)
        self._texts = {answer_id: text for answer_id, text in texts.items() if text is not None}
        self._asked = engine_settings.question_of(question)
        self._options = engine_settings.options_of(question)
        self._grouping = fingerprint((self._answer_ids, self._options.clusters, self._options.similarity_threshold))
        self._proposals_basis = proposals.basis(question)
        self._sought = [
            _Sought(criterion, types.Criterion(levels), self._reading(criterion))
            for criterion in question.criteria
            if (levels := suggested.levels(criterion))
        ]

    def glance(self) -> None:
        """Store the passages and groups of each new or reworded criterion, so that they show before entailment ends."""
        if workload.weight(map(len, self._texts.values())) > GLANCE or not self._texts:
            return
        for sought in self._sought:
            if self._count_suggestions(sought.criterion):
                continue
            self._run.commit()
            groups = self._reader.group(sought.wanted, options=self._options)
            if self._hold(sought):
                self._place(sought.criterion, groups)
            self._run.commit()

    def find(self) -> bool:
        """Judge the answers on the criteria that need it. Returns whether none of them has changed meanwhile."""
        outdated = [sought for sought in self._sought if not self._is_done(sought)]
        is_current = True
        for number, sought in enumerate(outdated):
            self._run.commit()
            finding = self._reader.find(sought.wanted, partial(self._report, number, len(outdated)))
            groups = self._reader.group(sought.wanted, finding, self._options)
            packed = finding.guide.to_bytes()
            if self._hold(sought):
                self._place(sought.criterion, groups).grouping = self._grouping
                self._question.model_version = self._engine.model_version
                suggestions.keep(self._db, self._question, sought.criterion, packed)
            else:
                is_current = False
        self._run.commit()
        return is_current

    def propose(self) -> None:
        """A large class's first answers speak for it."""
        if not proposals.are_wanted(self._db, self._question, self._texts.values()):
            return
        lengths = [(answer_id, len(text)) for answer_id, text in self._texts.items()]
        sample = workload.split(lengths, GLANCE)[0] if lengths else []
        scale = len(lengths) / len(sample) if sample else 1
        drafted_for = proposals.DraftedFor(self._proposals_basis, fingerprint((sample, round(scale, 1))))
        if proposals.drafted_for(self._db, self._question) == drafted_for:
            return
        self._run.commit()
        reader = self._reader if scale == 1 else self._read([self._texts[answer_id] for answer_id in sample])
        drafted = reader.propose([sought.wanted for sought in self._sought])
        scaled = [replace(one, count=round(one.count * scale)) for one in drafted]
        lock(self._db, self._question)
        proposals.keep(self._db, self._question, scaled, drafted_for)
        self._run.commit()

    @cached_property
    def _reader(self) -> "RubricReader":
        return self._read(list(self._texts.values()))

    def _read(self, texts: list[str]) -> "RubricReader":
        return self._engine.read_passages(self._asked, texts, outputs.QuestionStore(self._run, self._question.id))

    def _report(self, criteria_done: int, criteria: int, share: float) -> None:
        total = len(self._texts)
        self._run.progress(int(total * (criteria_done + share) / criteria), total)

    def _reading(self, criterion: Criterion) -> str:
        return bases.reading(self._question, criterion, self._engine.model_version)

    def _is_done(self, sought: _Sought) -> bool:
        stored = select(StoredGuide.basis, StoredGuide.grouping).filter_by(criterion_id=sought.criterion.id)
        if self._db.execute(stored).first() != (sought.reading, self._grouping):
            return False
        return self._count_suggestions(sought.criterion, Suggestion.sure.is_not(None)) == len(self._answer_ids)

    def _count_suggestions(self, criterion: Criterion, *conditions: ColumnElement[bool]) -> int:
        counted = select(func.count()).join_from(Answer, Suggestion, suggested.on(criterion))
        return self._db.scalar(counted.where(Answer.current, *conditions)) or 0

    def _hold(self, sought: _Sought) -> bool:
        """Lock the question, and tell whether the criterion is still the one that was sought."""
        lock(self._db, self._question)
        self._db.expire_all()
        return not sought.criterion.removed and self._reading(sought.criterion) == sought.reading

    def _place(self, criterion: Criterion, grouped: types.PassageGroups) -> StoredGuide:
        places = dict.fromkeys(self._answer_ids, _NOWHERE)
        for answer_id, span, (cluster, subcluster) in zip(self._texts, grouped.passages, grouped.groups, strict=True):
            start, end = span or (None, None)
            places[answer_id] = {"start": start, "end": end, "cluster": cluster, "subcluster": subcluster}
        suggestions.place(self._db, criterion, places)
        stored = suggestions.guide_of(self._db, criterion)
        stored.clusters = [asdict(cluster) for cluster in grouped.clusters]
        return stored

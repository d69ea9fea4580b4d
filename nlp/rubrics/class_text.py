"""A class's answers as passages, each read once whatever the number of criteria."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse
from sklearn.preprocessing import normalize

from nlp.arrays import Array
from nlp.reading.languages import RULES
from nlp.reading.languages.rules import Rules
from nlp.reading.tally import BLANK, Tally
from nlp.reading.wording import wording_of
from nlp.rubrics.passages import passages_of
from nlp.rubrics.types import Span
from nlp.running.inference import Inference
from nlp.running.texts import Texts, read_texts
from nlp.types import Answer, Options, Question

# Runs of this many letters match a word's other forms and its misspellings, and few other words.
_RUN = 4


def letter_runs(term: str) -> set[str]:
    padded = f" {term} "
    return {padded[start : start + _RUN] for start in range(max(1, len(padded) - _RUN + 1))}


@dataclass(frozen=True)
class ClassText:
    """A wording is cut up in its commonest spelling. Its passages are entries, and equal entries share a row."""

    key: tuple[str, ...]
    tally: Tally
    spans: list[Span]
    """(entries,), wording by wording."""
    starts: Array
    """(wordings + 1,): where each wording's entries begin."""
    rows: Array
    """(entries,): each one's row in `passages`."""
    passages: Texts
    vocabulary: list[str]
    term_meaning: Array
    """(vocabulary, width): unit vectors."""

    @classmethod
    def read(cls, question: Question, answers: Sequence[str], inference: Inference) -> Self:
        tally = Tally([Answer(text) for text in answers], Options())
        rules = RULES[question.language]
        shown = [tally.shown[row] for row in range(len(tally.wordings))]
        cut = [cut_up(text, rules) for text in shown]
        entries = [wording for own in cut for wording in own.values()]
        distinct = sorted(set(entries))
        rows = {wording: row for row, wording in enumerate(distinct)}
        passages = read_texts(replace(question, key=()), distinct, inference)
        vocabulary = sorted({term for terms in passages.terms for term in terms})
        return cls(
            key=question.key,
            tally=tally,
            spans=[span for own in cut for span in own],
            starts=np.cumsum([0, *map(len, cut)]),
            rows=np.array([rows[wording] for wording in entries], int),
            passages=passages,
            vocabulary=vocabulary,
            term_meaning=inference.meanings(vocabulary, question.language),
        )

    @property
    def rules(self) -> Rules:
        return RULES[self.passages.question.language]

    @cached_property
    def owners(self) -> Array:
        """(entries,): each one's wording."""
        return np.repeat(np.arange(len(self.tally.wordings)), np.diff(self.starts))

    @cached_property
    def runs(self) -> list[str]:
        return sorted({run for term in self.vocabulary for run in letter_runs(term)})

    @cached_property
    def passage_terms(self) -> sparse.csr_array:
        """(passages, vocabulary): 1 where it has the term."""
        return _incidence([set(terms) for terms in self.passages.terms], self.vocabulary)

    @cached_property
    def term_runs(self) -> sparse.csr_array:
        """(vocabulary, runs): 1 where it has the run of letters."""
        return _incidence([letter_runs(term) for term in self.vocabulary], self.runs)

    @cached_property
    def passage_runs(self) -> sparse.csr_array:
        """(passages, runs), likewise."""
        return (self.passage_terms @ self.term_runs).sign()

    @cached_property
    def run_rarity(self) -> Array:
        """(runs,): the inverse document frequency among the entries."""
        uses = np.bincount(self.rows) @ self.passage_runs
        rarity: Array = 1 + np.log((1 + len(self.rows)) / (1 + uses))
        return rarity

    @cached_property
    def run_weights(self) -> sparse.csr_array:
        """(passages, runs): unit tf-idf vectors."""
        return sparse.csr_array(normalize(self.passage_runs * self.run_rarity))

    def among_runs(self, wanted: set[str]) -> Array:
        """Return (runs,): 1 for those that are `wanted`."""
        return np.array([run in wanted for run in self.runs], np.float32)

    def highest(self, values: Array) -> Array:
        """Return each wording's highest of `values` (passages, …)."""
        return np.maximum.reduceat(values[self.rows], self.starts[:-1])

    def written(self, entry: int) -> str:
        """Return an entry as the student wrote it."""
        return self.tally.shown[int(self.owners[entry])][slice(*self.spans[entry])]

    def span_in(self, answer: str, row: int, entries: Array) -> Span | None:
        """Return where an answer with the wording `row` has its one of `entries` (wordings,)."""
        if row == BLANK:
            return None
        entry = int(entries[row])
        if answer == self.tally.shown[row]:
            return self.spans[entry]
        # Another spelling has other offsets, and may break its lines elsewhere.
        own = cut_up(answer, self.rules)
        _, _, span = process.extractOne(wording_of(self.written(entry)), own, scorer=fuzz.ratio)
        return span


def cut_up(text: str, rules: Rules) -> dict[Span, str]:
    """Return the wording of each passage. A text that is no blank has at least one, be it only a bullet."""
    wordings = {span: wording_of(text[slice(*span)]) for span in passages_of(text, rules.connectives)}
    return {span: wording for span, wording in wordings.items() if wording} or {(0, len(text)): wording_of(text)}


def _incidence(sets: list[set[str]], columns: list[str]) -> sparse.csr_array:
    column_of = {name: column for column, name in enumerate(columns)}
    indices = [column_of[name] for own in sets for name in sorted(own)]
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), shape=(len(sets), len(columns)))

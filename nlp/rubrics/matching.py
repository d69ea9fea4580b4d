"""How far each wording resembles one statement, by vectors and words alone, and which passages do so most."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from nlp.arrays import Array
from nlp.reading.polarity import Stance, compare
from nlp.reading.wording import wording_of
from nlp.rubrics.class_text import ClassText, letter_runs
from nlp.running.inference import Inference
from nlp.running.tf_idf import term_weight

# Unrelated words have about this cosine, so a word begins to stand in for another above it.
UNRELATED_COSINE = 0.4
# A passage that is this much less relevant than an answer's best counts 1/e as much in the answer's vector.
FOCUS = 0.15
# Entailment's time grows with the words that it reads. Any passage is added up to the first number of words, and up to
# the second only one that brings this share of the statement's terms.
SHORT_PREMISE = 25
LONGEST_PREMISE = 50
LEAST_GAIN = 0.1
# Keeps a division finite where a vector is empty.
_TINY = 1e-9


@dataclass(frozen=True)
class Statement:
    spoken: str
    terms: list[str]
    """Each once."""
    stance: Stance
    meaning: Array
    term_meaning: Array
    beyond_prompt: Array
    """`meaning` without the direction of the question, which every answer shares."""

    @classmethod
    def read(cls, statement: str, text: ClassText, inference: Inference) -> Self:
        rules = text.rules
        spoken = rules.spoken(wording_of(statement))
        prompt = rules.spoken(wording_of(text.passages.question.prompt))
        (term_of,) = inference.terms([spoken], rules)
        found = (term for word in rules.words(spoken) if (term := term_of.get(word)))
        terms = list(dict.fromkeys(found)) or [spoken]
        vectors = inference.meanings([spoken, prompt, *terms], rules.code)
        meaning = vectors[0]
        beyond = meaning - vectors[1] * (vectors[1] @ meaning) if prompt else meaning
        return cls(spoken, terms, Stance.of(spoken, rules, term_of), meaning, vectors[2:], unit(beyond))

    @property
    def runs(self) -> set[str]:
        return {run for term in self.terms for run in letter_runs(term)}


@dataclass(frozen=True)
class Match:
    text: ClassText
    statement: Statement
    relevance: Array
    """(entries,): the cosine to the statement, plus the share of its terms that the passage has.

    What the question says too counts little in both, or a passage that repeats the question would win.
    """
    coverage: Array
    """(passages, terms): from 0 to 1, how nearly it has each of the statement's terms."""
    term_weights: Array
    """(terms,), summing to 1."""

    @classmethod
    def of(cls, statement: Statement, text: ClassText) -> Self:
        held = text.passage_terms
        coverage = np.maximum.reduceat(_stand_ins(statement, text)[held.indices], held.indptr[:-1])
        weights = np.array([term_weight(term, text.passages.prompt_terms) for term in statement.terms])
        weights = weights / weights.sum()
        relevance = text.passages.meaning @ statement.beyond_prompt + coverage**2 @ weights
        return cls(text, statement, relevance[text.rows], coverage, weights)

    @cached_property
    def best(self) -> Array:
        """(wordings,): each one's most relevant entry."""
        ranked: Array = np.lexsort((-self.relevance, self.text.owners))[self.text.starts[:-1]]
        return ranked

    @cached_property
    def opposed(self) -> Array:
        """(wordings,): whether the words of that entry deny the statement, reverse it or give another number."""
        stances = (self.text.passages.stances[row] for row in self.text.rows[self.best])
        compared = (compare(stance, self.statement.stance, self.text.rules) for stance in stances)
        return np.array([one.opposes or one.changes_number for one in compared])

    @property
    def focus(self) -> sparse.csr_array:
        """(wordings, passages): weights that sum to 1, nearly all on the most relevant."""
        owners = self.text.owners
        weights = np.exp((self.relevance - self.relevance[self.best][owners]) / FOCUS)
        weights /= np.bincount(owners, weights)[owners]
        shape = len(self.text.tally.wordings), self.text.passages.size
        return sparse.csr_array((weights.astype(np.float32), (owners, self.text.rows)), shape=shape)

    def premise(self, wording: int) -> str:
        """Return what entailment reads of a wording: its most relevant passage, and others that help, in their order.

        One that seems opposed is read alone, since the model overlooks a denial among other sentences.
        """
        spoken = self.text.passages.spoken
        rows = self.text.rows
        entries = np.arange(*self.text.starts[wording : wording + 2])
        best, *others = entries[np.argsort(-self.relevance[entries], kind="stable")].tolist()
        kept = [best]
        for entry in [] if self.opposed[wording] else others:
            words = sum(len(spoken[row].split()) for row in rows[[*kept, entry]])
            gain = self._share_of_terms([*kept, entry]) - self._share_of_terms(kept)
            if words <= SHORT_PREMISE or (words <= LONGEST_PREMISE and gain >= LEAST_GAIN):
                kept.append(entry)
        return ". ".join(spoken[row] for row in rows[sorted(kept)])

    def _share_of_terms(self, entries: list[int]) -> float:
        return float(self.coverage[self.text.rows[entries]].max(axis=0) ** 2 @ self.term_weights)


def _stand_ins(statement: Statement, text: ClassText) -> Array:
    """Return (vocabulary, terms): how well each of the class's terms stands in for each of the statement's."""
    by_meaning = (text.term_meaning @ statement.term_meaning.T - UNRELATED_COSINE) / (1 - UNRELATED_COSINE)
    runs = [letter_runs(term) for term in statement.terms]
    shared = text.term_runs @ np.column_stack([text.among_runs(own) for own in runs])
    by_letters = 2 * shared / np.add.outer(text.term_runs.sum(axis=1), [len(own) for own in runs])
    likeness: Array = np.maximum(by_meaning, by_letters).clip(0, 1).astype(np.float32)
    return likeness


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(_TINY)
    return scaled

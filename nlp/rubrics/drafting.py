"""Proposing items: the key's sentences, then the points that most answers make and nothing covers yet."""

from collections.abc import Sequence

import numpy as np

from nlp.arrays import Array, commonest
from nlp.rubrics.class_text import ClassText, cut_up
from nlp.rubrics.matching import Statement, unit
from nlp.rubrics.types import Proposal
from nlp.running.inference import Inference

# Likeness is the mean of two cosines, of sentence vectors and of runs of letters. It begins to count above the first
# value, and two passages make the same point from the second.
RELATED = 0.35
SAME_POINT = 0.55
# A teacher's sentences on one subject resemble each other, and are one point only from here.
SAME_SENTENCE = 0.7
# The key takes at most this share of the proposals, so that a long one leaves room for the class.
KEY_SHARE = 0.5
# A point is made by at least this many students.
FEWEST_STUDENTS = 2
# A passage with no more than this share of terms of its own only repeats the question.
ECHO = 0.25
# Points are sought among this many passages, which bounds time and memory. They are counted in all.
MAX_CANDIDATES = 1500


def propose(text: ClassText, items: Sequence[str], inference: Inference, how_many: int) -> list[Proposal]:
    """`items` are the statements that the rubric already has."""
    known = [Statement.read(item, text, inference) for item in items]
    from_key = _from_key(text, known, inference)[: int(np.ceil(KEY_SHARE * how_many))]
    proposals = [Proposal(written, True, _count(text, _likeness_to(text, one))) for written, one in from_key]
    if text.tally.wordings:
        proposals += _from_class(text, known + [one for _, one in from_key], how_many - len(proposals))
    return proposals


def _from_key(text: ClassText, known: list[Statement], inference: Inference) -> list[tuple[str, Statement]]:
    """Return the key's passages that say something new, those that most students make first."""
    found: list[tuple[str, Statement]] = []
    for entry in filter(str.strip, text.key):
        for start, end in cut_up(entry, text.rules):
            statement = Statement.read(entry[start:end], text, inference)
            if not any(_alike(statement, other) for other in [*known, *(one for _, one in found)]):
                found.append((entry[start:end], statement))
    return sorted(found, key=lambda pair: -_count(text, _likeness_to(text, pair[1])))


def _from_class(text: ClassText, known: list[Statement], how_many: int) -> list[Proposal]:
    """Choose greedily the passage that brings the most others nearer to a chosen one, as in facility location."""
    students = np.bincount(text.rows, text.tally.counts[text.owners])
    rows = commonest(np.flatnonzero(~_echoes(text)), students, MAX_CANDIDATES)
    likeness = _likeness(text, rows, rows)
    covered = np.max([np.zeros(len(rows)), *(_likeness_to(text, one)[rows] for one in known)], axis=0)
    # What a passage does for itself is no sign that others make its point, unless they wrote the same.
    weights = students[rows] - np.eye(len(rows))
    proposals: list[Proposal] = []
    while len(proposals) < how_many:
        gains = ((likeness - covered.clip(RELATED)).clip(0) * weights).sum(axis=1)
        gains[covered >= SAME_POINT] = 0
        if not gains.any():
            break
        best = gains.argmax()
        row = rows[best]
        count = _count(text, _likeness(text, np.array([row]), slice(None))[0])
        if count >= FEWEST_STUDENTS:
            proposals.append(Proposal(text.written(int((text.rows == row).argmax())), False, count))
        covered = np.maximum(covered, likeness[best])
        covered[best] = 1
    return proposals


def _likeness(text: ClassText, rows: Array, columns: Array | slice) -> Array:
    """Return (rows, columns), both of them passages."""
    meaning = text.passages.meaning
    letters = text.run_weights[rows] @ text.run_weights[columns].T
    likeness: Array = (meaning[rows] @ meaning[columns].T + letters.toarray()) / 2
    return likeness


def _likeness_to(text: ClassText, statement: Statement) -> Array:
    """Return (passages,)."""
    if not text.tally.wordings:
        return np.zeros(0)
    letters = text.run_weights @ unit(text.among_runs(statement.runs) * text.run_rarity)
    likeness: Array = (text.passages.meaning @ statement.meaning + letters) / 2
    return likeness


def _alike(one: Statement, other: Statement) -> bool:
    letters = len(one.runs & other.runs) / np.sqrt(len(one.runs) * len(other.runs))
    return bool((one.meaning @ other.meaning + letters) / 2 >= SAME_SENTENCE)


def _echoes(text: ClassText) -> Array:
    prompt = text.passages.prompt_terms
    return np.array([np.mean([term not in prompt for term in terms]) <= ECHO for terms in text.passages.terms])


def _count(text: ClassText, likeness: Array) -> int:
    if not len(likeness):
        return 0
    return int(text.tally.counts @ (text.highest(likeness) >= SAME_POINT))

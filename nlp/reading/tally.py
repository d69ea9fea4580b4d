"""A question's answers gathered into wordings, in an order that doesn't depend on theirs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nlp.arrays import Array
from nlp.reading.wording import wording_of
from nlp.types import Answer, Options

BLANK = -1


class Tally:
    """Arrays have one row for each wording. Blank answers are no wording."""

    def __init__(self, answers: Sequence[Answer], options: Options) -> None:
        spellings = Counter(answer.text for answer in answers)
        wording = {text: wording_of(text) for text in spellings}
        self.wordings = sorted(set(wording.values()) - {""})
        row_of = {text: row for row, text in enumerate(self.wordings)} | {"": BLANK}
        self.rows = [row_of[wording[answer.text]] for answer in answers]
        """Each answer's row, or BLANK."""
        self.passed = [None if answer.score is None else options.is_pass(answer.score) for answer in answers]
        """The teacher's verdict on each answer."""

        by_rising_use = sorted(spellings, key=lambda text: (spellings[text], text))
        self.shown = {row_of[wording[text]]: text for text in by_rising_use}
        """The commonest spelling of each row."""
        self.counts = np.zeros(len(self.wordings), int)
        self._graded = np.zeros(len(self.wordings), int)
        self._passes = np.zeros(len(self.wordings), int)
        self.groups: dict[int, tuple[int, int]] = {}
        """The group that a row must stay in; the lowest, should its answers be in several."""
        for answer, row, passed in zip(answers, self.rows, self.passed, strict=True):
            if answer.group:
                self.groups[row] = min(answer.group, self.groups.get(row, answer.group))
            if row != BLANK:
                self.counts[row] += 1
                self._graded[row] += passed is not None
                self._passes[row] += bool(passed)

    @property
    def share_passed(self) -> Array:
        """The share of passes among each wording's grades, or NaN where it has none."""
        return np.where(self._graded, self._passes / np.maximum(self._graded, 1), np.nan)

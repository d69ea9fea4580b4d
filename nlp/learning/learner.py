"""What a guide needs of a learner, and which learners there are."""

from typing import Literal, Protocol, Self

from nlp.arrays import Array
from nlp.learning.gaussian_process import GaussianProcess
from nlp.learning.space import Space

Kind = Literal["gaussian-process", "svm"]


class Learner(Protocol):
    """It starts from each wording's chance of a pass by the key, and corrects that by the teacher's grades."""

    def fit(self, rows: Array, passed: Array, distances: Array) -> Self:
        """Learn from graded `rows`, which may be none. `distances` (wordings, rows) are from every wording to them."""

    def predict(self) -> Array:
        """Return each wording's probability of a pass."""

    def most_informative(self, rows: Array, counts: Array, stakes: Array, how_many: int) -> list[int]:
        """Choose among ungraded `rows`, which `counts` students wrote, those most worth grading, the best first.

        Each one's gain is weighed by its `stakes`. Any first few make a varied batch.
        """


def learner_of(kind: Kind, space: Space, prior: Array) -> Learner:
    """`prior` (wordings,) is the probit of each wording's probability of a pass before any grade."""
    if kind == "gaussian-process":
        return GaussianProcess(space, prior)
    from nlp.learning.svm import Svm  # scikit-learn takes a web process most of a second to import.

    return Svm(space, prior)

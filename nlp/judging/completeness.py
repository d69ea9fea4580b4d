"""How much of what the class and the key both dwell on a wording has. A model answer says more than full marks need."""

from collections import Counter

import numpy as np

from nlp.arrays import Array
from nlp.running.texts import Texts
from nlp.running.tf_idf import term_weight

# A term of the key counts this many times as much as another that as many wordings have.
KEY_TERM_WEIGHT = 3
# The figure counts half among this many wordings, and less among fewer.
HALF_TRUSTED = 15
# Added to the spread of the shares, so that a class of equally full answers is not ranked by accidents.
LEAST_SPREAD = 0.02
# The figure stays within this many standard deviations.
LIMIT = 2.5


def company(texts: Texts) -> float:
    """From 0 to 1: how far there are enough wordings to be compared with one another."""
    return 1 / (1 + (HALF_TRUSTED / texts.size) ** 2)


def completeness(texts: Texts) -> Array:
    """Return (wordings,): the share of the class's terms that each has, in standard deviations from the mean."""
    terms = [sorted(set(own)) for own in texts.terms[: texts.size]]
    in_key = set().union(*texts.terms[texts.size :])
    uses = Counter(term for own in terms for term in own)
    weights = {
        term: count * term_weight(term, texts.prompt_terms) * (KEY_TERM_WEIGHT if term in in_key else 1)
        for term, count in uses.items()
    }
    shares = np.array([sum(weights[term] for term in own) for own in terms]) / sum(weights.values())
    standard = (shares - shares.mean()) / (shares.std() + LEAST_SPREAD)
    figure: Array = company(texts) * standard.clip(-LIMIT, LIMIT)
    return figure

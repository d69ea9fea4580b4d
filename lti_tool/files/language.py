"""The language of a file, which no column states."""

import re
from collections.abc import Iterable
from itertools import islice

from nlp.types import Language

# Frequent in one language and no word of the other, so "a", "in", "come", "per", "no" and "due" are left out.
_ENGLISH = re.compile(
    r"\b(?:the|of|and|to|is|are|was|it|that|for|with|what|why|how|which|who|does|not|because|from|they|by)\b"
)
_ITALIAN = re.compile(
    r"\b(?:il|lo|la|le|gli|un|una|di|del|della|dei|che|è|sono|si|non|perché|cosa|quale|qual|chi|con|nel|dal)\b"
)
_TEXTS, _CHARACTERS = 1000, 300


def language_of(texts: Iterable[str], default: Language = "en") -> Language:
    """Whichever language has more function words in the first texts; `default` on a tie."""
    sample = " ".join(text[:_CHARACTERS] for text in islice(texts, _TEXTS)).lower()
    lead = len(_ITALIAN.findall(sample)) - len(_ENGLISH.findall(sample))
    return default if lead == 0 else "it" if lead > 0 else "en"

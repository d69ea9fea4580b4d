"""One small module for each language."""

from nlp.reading.languages.english import ENGLISH
from nlp.reading.languages.italian import ITALIAN

RULES = {rules.code: rules for rules in (ENGLISH, ITALIAN)}

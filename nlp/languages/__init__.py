"""One small module for each language."""

from nlp.languages.english import ENGLISH
from nlp.languages.italian import ITALIAN

RULES = {rules.code: rules for rules in (ENGLISH, ITALIAN)}

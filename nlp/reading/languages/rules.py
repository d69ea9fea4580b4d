"""What the engine needs to know about a language, and the reading of a wording that follows from it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from nlp.types import Language

if TYPE_CHECKING:
    from simplemma import Lemmatizer

NEGATION = "¬"
_COMPARISON = re.compile(r"<=|>=|!=|[<>=]")
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}
_NUMBER = r"(?:(?<![\w)])-)?(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}(?:%|(?![\d.,]\d))|\w+(?:\+\+|#)?")
_PAUSE = re.compile(r"[;:()!?]|[.,](?!\d)")


Judge = Literal["english", "multilingual"]
"""One of the `JUDGES` of nlp.models."""


@dataclass(frozen=True)
class Typing:
    """What tells a language's prose from symbols and code.

    Wordings and guides are not told their language, so they use these of all languages together. A change to
    `short_words`, `letter_words`, `elided_letters`, `replies`, `after_names` or `block_keywords` changes wordings.
    """

    short_words: tuple[str, ...]
    """Words of one or two letters that may also be symbols (In, As, He), and are words only next to other words."""
    letter_words: tuple[str, ...]
    """Single letters that are words where they lead on to another word, and else variables."""
    letter_articles: tuple[str, ...]
    """Those of them that are articles."""
    replies: tuple[str, ...]
    """Short whole answers whose capitals mean nothing."""
    after_names: tuple[str, ...]
    """Words that show the letter before them to be a name: "A is dominant"."""
    ands: tuple[str, ...]
    """Words that join things whose order doesn't matter."""
    ending: str
    """A regular expression for the endings that grammar puts on a word."""
    elided_letters: tuple[str, ...] = ()
    """Single letters that are words before an apostrophe."""
    never_symbols: tuple[str, ...] = ()
    """Words of one letter that are never a variable, in each way that they are typed."""
    block_keywords: tuple[str, ...] = ()
    """Words that open a block of pseudocode, beyond those of programming languages."""


@dataclass(frozen=True)
class Rules:
    code: Language
    """As simplemma, Stanza and fastText name it."""
    judge: Judge
    """The entailment model that reads it best."""
    stanza_processors: str
    typing: Typing
    thousands_mark: str
    stop_words: frozenset[str]
    negations: frozenset[str]
    replies: Mapping[str, int]
    """Words that answer a question by themselves: 1 for yes, -1 for no."""
    alternatives: frozenset[str]
    """Words that offer a choice, as in a hedged answer."""
    connectives: frozenset[str]
    """Words that start a new clause, and so end a negation's reach."""
    passive: str
    """A regular expression for a passive verb with the word that brings in its agent: "is eaten by"."""
    negating_prefixes: tuple[str, ...]
    opposed_prefixes: tuple[tuple[str, str], ...]
    scales: tuple[tuple[str, ...], ...]
    """Each scale lists the words at its one end, at its other end and, if it has one, in its middle."""
    degrees: Mapping[str, int]
    """Words that only grade a scale's word right after them: 1 for "more", -1 for "less"."""
    unlike: frozenset[str]
    """Words that deny the middle of any scale without naming an end: "different"."""
    numbers: Mapping[str, int]
    giving_up: str
    """A regular expression for a whole answer that says "I don't know"."""
    signs: Mapping[str, str]
    respellings: Mapping[str, str]
    """Regular expressions for keyboard habits, and what they stand for."""

    def spoken(self, wording: str) -> str:
        """Return the text that the models read. They understand "greater than" far better than ">"."""
        for pattern, replacement in self.respellings.items():
            wording = re.sub(pattern, replacement, wording)
        spelt_out = _COMPARISON.sub(self._sign_in_words, wording)
        return " ".join(spelt_out.split())

    def _sign_in_words(self, match: re.Match[str]) -> str:
        sign = _SIGNS.get(match[0], match[0])
        return f" {self.signs[sign]} "

    def words(self, spoken: str) -> list[str]:
        return _TOKEN.findall(spoken.lower())

    def phrases(self, spoken: str) -> list[list[str]]:
        """Return the same words, divided at punctuation."""
        return [words for part in _PAUSE.split(spoken) if (words := self.words(part))]

    def term(self, word: str, lemma: str | None = None) -> str | None:
        """Return the base form of a word, the same one for every negation, or None for a stop word."""
        if word in self.negations:
            return NEGATION
        if word in self.stop_words:
            return None
        if word in self.numbers:
            return str(self.numbers[word])
        if not word.isalpha():
            return self._figure(word)
        return unaccented(lemma or _lemmatizer().lemmatize(word, self.code))

    def denied(self, spoken: str) -> str | None:
        """Return the text without its negation, if it has just one."""
        words = spoken.split()
        kept = [word for word in words if word not in self.negations]
        return " ".join(kept) if len(kept) == len(words) - 1 else None

    def reply_and_rest(self, spoken: str) -> tuple[str, str]:
        """Return an opening "Yes," or "No,", in lower case, and what follows it. Either may be empty."""
        opening, *rest = _PAUSE.split(spoken, maxsplit=1)
        if opening.lower() in self.replies:
            return opening.lower(), "".join(rest).strip()
        return "", spoken

    def knows(self, word: str) -> bool:
        from simplemma import is_known

        return is_known(word, self.code)

    def knows_as_name(self, word: str) -> bool:
        return _lemmatizer().lemmatize(word, self.code).istitle()

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """For each word on a scale, with or without accents: the scale's number, and 1, -1 or 0 for its place there."""
        places = {
            word: (number, place)
            for number, scale in enumerate(self.scales)
            for words, place in zip(scale, (1, -1, 0), strict=False)
            for word in words.split()
        }
        return {unaccented(word): place for word, place in places.items()} | places

    def _figure(self, word: str) -> str:
        """Write 0,50 and .5 alike. Three digits after the language's thousands mark are thousands."""
        if not re.fullmatch(_NUMBER, word):
            return word
        thousands = self.thousands_mark
        if re.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[^\d{thousands}]\d+)?", word):
            word = word.replace(thousands, "")
        word = word.replace(",", ".")
        word = re.sub(r"^(-?)\.", r"\g<1>0.", word)
        return word.rstrip("0").rstrip(".") if word.count(".") == 1 else word


@cache
def _lemmatizer() -> "Lemmatizer":
    from simplemma import Lemmatizer  # A guide needs the word lists, but no dictionary.

    # Its cache would keep students' words for the life of the process.
    return Lemmatizer(cache_max_size=0)


def unaccented(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(letter))


def number_words(units: str, tens: str, **others: int) -> dict[str, int]:
    """`units` counts from zero, and `tens` from twenty."""
    numbers = {word: number for number, word in enumerate(units.split())}
    return numbers | {word: 10 * number for number, word in enumerate(tens.split(), 2)} | others

"""English and Italian, for pages and for the feedback that a release composes."""

import gettext
from functools import cache
from importlib.resources import files
from io import BytesIO

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal

from lti_tool.messages import Message

LANGUAGES = {"en": "English", "it": "Italiano"}


def language_of(locale: str) -> str:
    """Our language for an LMS locale such as `it-IT`."""
    language = locale[:2].lower()
    return language if language in LANGUAGES else "en"


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    """Compiled in memory, so that no binary catalogue has to be built or kept in step."""
    if language == "en":
        return gettext.NullTranslations()
    compiled = BytesIO()
    with files(__name__).joinpath(f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def say(message: Message, language: str) -> str:
    values = {
        name: number(value, language) if isinstance(value, float) else value
        for name, value in message["values"].items()
    }
    return catalogue(language).gettext(message["template"]) % values


def number(value: float, language: str) -> str:
    """With the language's decimal mark and no thousands separator, so that a form takes it back."""
    return format_decimal(value, "0.##", locale=language)

"""Showing pages in the language of the person's LMS."""

from datetime import datetime

from babel.dates import format_date, format_datetime
from babel.numbers import format_decimal, format_percent
from flask import Flask, g, request

from lti_tool import translations


def language() -> str:
    """The launch's language. With no launch, or an expired one, the language that the form names, or the browser's."""
    known: str | None = g.get("language")
    return known or translations.language_of(request.args.get("language") or request.accept_languages.best or "en")


def moment(value: datetime) -> str:
    """In UTC. The page's script rewrites it in the browser's time zone."""
    return format_datetime(value, "d MMM y, HH:mm 'UTC'", locale=language())


def speak(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.add_extension("jinja2.ext.i18n")
    jinja.install_gettext_callables(  # type: ignore[attr-defined]
        lambda text: translations.catalogue(language()).gettext(text),
        lambda one, many, count: translations.catalogue(language()).ngettext(one, many, count),
        newstyle=True,
    )
    jinja.globals["language"] = language
    jinja.filters.update(
        say=lambda message: translations.say(message, language()),
        number=lambda value: translations.number(value, language()),
        grouped=lambda value: format_decimal(value, locale=language()),
        percent=lambda value: format_percent(value, locale=language()),
        day=lambda value: format_date(value, locale=language()),
        moment=moment,
    )

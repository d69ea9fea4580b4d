import re

from lti_tool.translations.__main__ import translated, used


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_italian_has_every_message_and_no_other():
    assert {message.id for message in translated("it")} == {message.id for message in used()}


def test_translations_keep_their_fields():
    for message in translated("it"):
        if message.id:
            for english, italian in zip(forms(message.id), forms(message.string), strict=True):
                assert sorted(re.findall(r"%\(\w+\)s|%.", english)) == sorted(re.findall(r"%\(\w+\)s|%.", italian))

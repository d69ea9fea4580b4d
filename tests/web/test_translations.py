import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path

from babel.messages.pofile import read_po

ROOT = Path(__file__).parents[2]


def translated(language):
    catalogue = read_po(BytesIO((ROOT / "lti_tool" / "translations" / f"{language}.po").read_bytes()))
    return [message for message in catalogue if message.id and all(forms(message.string)) and not message.fuzzy]


def used(folder):
    extract = [Path(sys.executable).with_name("pybabel"), "-q", "extract", "-F", "pyproject.toml"]
    subprocess.run([*extract, "-o", folder / "used.pot", "lti_tool", "workers"], cwd=ROOT, check=True)
    return [message for message in read_po(BytesIO((folder / "used.pot").read_bytes())) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_italian_has_every_message_and_no_other(tmp_path):
    assert {message.id for message in translated("it")} == {message.id for message in used(tmp_path)}


def test_translations_keep_their_fields():
    for message in translated("it"):
        if message.id:
            for english, italian in zip(forms(message.id), forms(message.string), strict=True):
                assert sorted(re.findall(r"%\(\w+\)s|%.", english)) == sorted(re.findall(r"%\(\w+\)s|%.", italian))

"""Print the messages that have no Italian yet, as entries to fill in: `python -m lti_tool.translations`."""

import sys
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).parents[1]


def used() -> Catalog:
    """Every message in the tool and its workers. The practice LMS has its own."""
    catalog = Catalog()
    methods = [("sandbox/**", "ignore"), ("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    options = {"**.html": {"silent": "false"}}
    for folder in (PACKAGE, PACKAGE.parent / "workers"):
        for _, _, message, _, _ in extract_from_dir(folder, methods, options):
            catalog.add(message)
    return catalog


def translated(language: str) -> Catalog:
    catalog = Catalog()
    for path in sorted((PACKAGE / "translations" / language).glob("*.po")):
        for message in read_po(BytesIO(path.read_bytes())):
            if message.id and all(message.string if message.pluralizable else [message.string]):  # type: ignore[arg-type]
                catalog[message.id] = message
    return catalog


if __name__ == "__main__":
    missing, italian = Catalog(), translated("it")
    for wanted in used():
        if wanted.id and wanted.id not in italian:
            missing.add(wanted.id)
    write_po(sys.stdout.buffer, missing, width=0, omit_header=True)

"""Row ids in addresses and forms. Anything longer than nine digits would overflow the database's integers."""

import re

from flask import abort, request
from werkzeug.routing import IntegerConverter


class IdConverter(IntegerConverter):
    regex = r"[0-9]{1,9}"


def parse_id(text: str) -> int | None:
    """None for anything that is no id."""
    return int(text) if re.fullmatch(IdConverter.regex, text) else None


def posted_id(field: str) -> int | None:
    """None for a field that is missing or empty."""
    text = request.form.get(field)
    if not text:
        return None
    row_id = parse_id(text)
    if row_id is None:
        abort(400)
    return row_id

"""Row ids in addresses and forms. Anything longer than nine digits would overflow the database's integers."""

import re

from flask import abort, request
from werkzeug.routing import IntegerConverter


class IdConverter(IntegerConverter):
    regex = r"[0-9]{1,9}"


def posted_id(field: str) -> int | None:
    value = request.form.get(field)
    if not value:
        return None
    return int(value) if re.fullmatch(IdConverter.regex, value) else abort(400)

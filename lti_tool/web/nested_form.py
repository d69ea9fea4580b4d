"""Forms whose fields lie in lists: `criteria.0.marks.1.points`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

#: The dots in a field's name.
_DEEPEST = 4


def nested(form: Mapping[str, str]) -> Any:
    """Names become dictionaries, and numbers lists."""
    if any(name.count(".") > _DEEPEST for name in form):
        raise ValueError("No form of ours has such a field.")
    if "" in form:
        return form[""]
    below: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, value in form.items():
        first, _, rest = name.partition(".")
        below[first][rest] = value
    parts = {name: nested(fields) for name, fields in below.items()}
    if all(name.isdecimal() for name in parts):
        return [parts[name] for name in sorted(parts, key=int)]
    return parts

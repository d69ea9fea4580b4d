"""What someone was sending when a request failed, for the error page to give back."""

import re

from flask import current_app, request

#: The names of the boxes that students and teachers write in. The picker's "key" is a button.
_BOX = re.compile(r"(answer|comment)-\d+|reason|prompt|key|feedback|note")


def unsent_texts() -> list[str]:
    length = request.content_length
    readable = length and length <= current_app.config["MAX_FORM_MEMORY_SIZE"]
    from_a_page = request.path.startswith("/v/") and request.blueprint != "sources"
    if not (readable and from_a_page) or request.mimetype != "application/x-www-form-urlencoded":
        return []
    return [text for name, text in request.form.items(multi=True) if _BOX.fullmatch(name) and text.strip()]

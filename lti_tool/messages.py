"""Messages that are worded below the web layer and translated when a page shows them."""

from typing import TypedDict


def N_(template: str) -> str:
    """Mark a template for the translation catalogue without translating it yet."""
    return template


class Message(TypedDict):
    """A message as the database stores it."""

    template: str
    values: dict[str, object]


def stored_message(template: str, **values: object) -> Message:
    return {"template": template, "values": values}


class UserError(Exception):
    """A failure with a cause that a person can read: a gettext template and its `%(name)s` values."""

    def __init__(self, template: str, **values: object) -> None:
        super().__init__(template % values)
        self.template = template
        self.values = values

    @property
    def message(self) -> Message:
        return stored_message(self.template, **self.values)

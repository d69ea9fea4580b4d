"""Long lists, a page at a time."""

from dataclasses import dataclass
from math import ceil
from typing import Self
from urllib.parse import urlencode

from flask import request

#: Rows on a page: most classes fit on one, and it is still quick to draw.
SIZE = 200


@dataclass(frozen=True)
class Page:
    number: int
    last: int

    @classmethod
    def asked(cls, rows: int) -> Self:
        last = max(1, ceil(rows / SIZE))
        wanted = request.args.get("page", 1, type=int)
        return cls(number=min(max(1, wanted), last), last=last)

    @property
    def start(self) -> int:
        return (self.number - 1) * SIZE

    @property
    def stop(self) -> int:
        return self.number * SIZE

    def url(self, number: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": number})

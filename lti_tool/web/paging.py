"""Long lists, a page at a time."""

from dataclasses import dataclass
from math import ceil
from typing import Self
from urllib.parse import urlencode

from flask import request

SIZE = 200


@dataclass(frozen=True)
class Page:
    number: int
    last: int

    @classmethod
    def asked(cls, rows: int) -> Self:
        last = max(1, ceil(rows / SIZE))
        return cls(min(max(1, request.args.get("page", 1, type=int)), last), last)

    @property
    def start(self) -> int:
        return (self.number - 1) * SIZE

    @property
    def stop(self) -> int:
        return self.number * SIZE

    def url(self, number: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": number})

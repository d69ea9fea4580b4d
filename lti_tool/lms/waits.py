"""How the code that is running waits for an LMS. A worker can take its time, and a web request cannot."""

from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from math import inf
from typing import Protocol

from lti_tool.messages import N_

TOO_SLOW = N_("The LMS did not answer in time.")


class Patience(Protocol):
    #: The longest wait, where it is shorter than the call's own time-out.
    seconds: float

    def waiting(self, site: str, *, shared: bool) -> AbstractContextManager[None]:
        """Surrounds each wait, or refuses it with a `TransientError`. A shared wait is for another thread's call."""


class _Unhurried:
    seconds = inf

    def waiting(self, site: str, *, shared: bool) -> AbstractContextManager[None]:
        return nullcontext()


_UNHURRIED = _Unhurried()
patience: ContextVar[Patience] = ContextVar("patience", default=_UNHURRIED)

"""What can go wrong with an LMS, sorted by what to do about it."""

from lti_tool.messages import N_, UserError


class LaunchRefused(UserError):
    """A login or launch that cannot be trusted or understood."""


class LmsError(UserError):
    """Retrying will not help, for any student."""


class Gone(LmsError):
    """The LMS has nothing at this address."""


class StudentRefused(LmsError):
    """The LMS will not take this student's grade, but may take the others."""


class Stale(StudentRefused):
    """The LMS stored nothing, because the cell has changed since it was read."""


class ConsentNeeded(LmsError):
    """The teacher has not let the tool act for her, or has withdrawn that."""


class TransientError(LmsError):
    """Worth another try later. The request may or may not have taken effect."""


class Throttled(TransientError):
    """The LMS wants fewer requests, whoever they are about."""


class Untried(TransientError):
    """Others in this student's lot failed or took too long. The student gets another try at once, alone."""

    def __init__(self) -> None:
        super().__init__(N_("The LMS did not answer in time."))

"""Moodle's Responses report with "All tries" has a row for each try within an attempt.

Only the first has the email address, and only the last has a state. A question has a dash in the rows past its own last
try. See `mod/quiz/report/responses/first_or_all_responses_table.php`.
"""

from collections.abc import Iterable, Iterator, Sequence

from lti_tool.files.sheet import Record


def last_tries(
    records: Iterable[Record], status: int | None, email: int | None, repeated: Sequence[int]
) -> Iterator[Record]:
    """A record for each attempt. The columns `repeated` are the same in all its rows."""
    if status is None:
        yield from records
        return
    unended: dict[tuple[str, ...], Record] = {}
    for line, own in records:
        attempt = tuple(own[i].strip() for i in repeated)
        cells = own
        if earlier := unended.pop(attempt, None):
            if email is not None and own[email].strip():
                yield earlier
            else:
                cells = [_latest(*tries) for tries in zip(earlier[1], own, strict=True)]
        if cells[status].strip():
            yield line, cells
        else:
            unended[attempt] = line, cells
    yield from unended.values()


def _latest(earlier: str, later: str) -> str:
    return earlier if later.strip() in ("", "-") else later

"""Files at and past the stated limits, each read in a process that is capped in memory and CPU time.

python -m benchmarks.limits
"""

import io
import json
import resource
import subprocess
import sys
import zipfile
from collections.abc import Callable

from lti_tool.files import FileError, read_answers
from lti_tool.files.limits import MAX_ANSWERS, MAX_FILE_BYTES, MEGABYTE

MEMORY, SECONDS = 1024 * MEGABYTE, 30
FULL = MAX_FILE_BYTES - 1000
TEXT = "The data would be this extreme less than 5% of the time if there were no effect, so p is small"
REPORT = ["Email address", "State", "Started on", "Response 1"]
ONLINE_TEXT = "A_{}_assignsubmission_onlinetext/onlinetext.html"


def _attempts(count: int, students: int = MAX_ANSWERS * 2) -> list[list[str]]:
    when = "{} January 2027 {}:{:02} AM"
    return [
        [f"s{n % students}@example.com", "Finished", when.format(n % 27 + 1, n % 11 + 1, n % 59), TEXT[:70]]
        for n in range(count)
    ]


def _csv(rows: list[list[str]]) -> bytes:
    return "\n".join(map(",".join, rows)).encode()


def _html(rows: list[list[str]]) -> bytes:
    return f"<table>{''.join('<tr><td>' + '</td><td>'.join(row) + '</td></tr>' for row in rows)}</table>".encode()


def _zip(members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _understated(method: int) -> bytes:
    size = 100 * MEGABYTE
    honest = _zip({ONLINE_TEXT.format(1): bytes(size)}, method)
    return honest.replace(size.to_bytes(4, "little"), (10).to_bytes(4, "little"))


def _nested(depth: int) -> bytes:
    return _zip({"inner.zip": _nested(depth - 1)}) if depth else _zip({ONLINE_TEXT.format(1): b"a"})


#: Files that must be read.
WITHIN: dict[str, Callable[[], bytes]] = {
    "200,000 answers, plain CSV": lambda: b"student,answer\n" + f'1,"{TEXT}"\n'.encode() * MAX_ANSWERS,
    "200,000 answers, Responses CSV": lambda: _csv([REPORT, *_attempts(MAX_ANSWERS)]),
    "200,000 attempts of 50,000 students": lambda: _csv([REPORT, *_attempts(MAX_ANSWERS, 50_000)]),
    "200,000 answers, Responses HTML": lambda: _html([REPORT, *_attempts(MAX_ANSWERS)]),
    "200,000 answers, Responses JSON": lambda: json.dumps(
        [[dict(zip(REPORT, row, strict=True)) for row in _attempts(MAX_ANSWERS)]]
    ).encode(),
    "200,000 answers, a form": lambda: b"Email,Why?\n" + f'a@x,"{TEXT}"\n'.encode() * MAX_ANSWERS,
    "a form's answer of 50 MB": lambda: b"Email,Why?,Notions\na@x,a," + b"ab " * (FULL // 3),
    "a choice of 50 MB": lambda: b"Email,Question 1,Response 1\na@x,Pick: a; b," + b"abcdef; " * (FULL // 8),
    "100,000 Canvas submissions": lambda: _zip({f"a_{n}_text.html": TEXT.encode() for n in range(100_000)}),
    "100,000 submissions": lambda: _zip({ONLINE_TEXT.format(n): f"<p>{TEXT}</p>".encode() for n in range(100_000)}),
    "one answer of 50 MB": lambda: b"answer\n" + b"a " * (FULL // 2),
    "HTML 500,000 levels deep": lambda: _zip({ONLINE_TEXT.format(1): b"<b>" * 500_000 + b"</i>" * 500_000}),
    "a submission of 50 MB": lambda: _zip({ONLINE_TEXT.format(1): b"ab " * (FULL // 3)}),
}
#: Files that must be refused.
PAST: dict[str, Callable[[], bytes]] = {
    "a byte over 50 MB": lambda: b"a" * (MAX_FILE_BYTES + 1),
    "25 million answers": lambda: b"answer\n" + b"a\n" * (FULL // 2),
    "200,001 attempts": lambda: _csv([REPORT, *_attempts(MAX_ANSWERS + 1)]),
    "3 million questions": lambda: b"question,answer\n" + b"".join(b"%d,a\n" % n for n in range(3_000_000)),
    "2 million rows without an attempt": lambda: b"Email,State,Response 1\n" + b"a,-,-\n" * 2_000_000,
    "5,000 slots of blanks": lambda: (
        _csv([["State"] + [f"Response {n}" for n in range(5000)]]) + (b"\nFinished" + b"," * 5000) * 9000
    ),
    "a form of 5,000 questions": lambda: b"Email" + b",Why?" * 5000 + (b"\na@x" + b",ab" * 5000) * 1900,
    "50 rows of 16,000 titles": lambda: (b"a," * 16_000 + b"\n") * 50,
    "a header of 50 million cells": lambda: b"answer" + b"," * FULL + b"\na",
    "a row of 9 million cells": lambda: b"student,answer\na,b" + b",xy" * 9_000_000,
    "a row of 50 million cells": lambda: b"student,answer\na,b" + b"," * FULL + b"a",
    "50 million empty lines": lambda: b"answer" + b"\n" * FULL,
    "100 MB once unpacked": lambda: _zip({ONLINE_TEXT.format(1): bytes(100 * MEGABYTE)}),
    "an archive that understates its size": lambda: _understated(zipfile.ZIP_DEFLATED),
    "the same with bzip2": lambda: _understated(zipfile.ZIP_BZIP2),
    "archives 100 deep": lambda: _nested(100),
    "JSON 500,000 levels deep": lambda: b'[{"a":' + b"[" * 500_000,
    "JSON of empty objects": lambda: b"[" + b"{}," * (FULL // 3) + b"{}]",
    "JSON whose rows share no name": lambda: json.dumps([{str(n): ""} for n in range(100_000)]).encode(),
    "a submission of entities": lambda: _zip({ONLINE_TEXT.format(1): b"a&lt;" * (FULL // 5)}),
    "HTML of entities": lambda: b"<table><td>" + b"ab&lt;" * (FULL // 6),
    "HTML of empty cells": lambda: b"<table>" + b"<td>" * (FULL // 4),
    "HTML of 3 million empty rows": lambda: b"<table>" + b"<tr><td>" * 2_900_000,
}


def capped_read(data: bytes) -> dict[str, object]:
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.limits", "--read"], input=data, capture_output=True, check=False
    )
    if done.returncode:
        return {"outcome": "crashed", "seconds": 0, "megabytes": 0, "said": done.stderr.decode()[-80:].strip()}
    return json.loads(done.stdout)


def _read() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    try:
        outcome, said = "read", f"{len(read_answers(sys.stdin.buffer.read(), 'file').rows)} answers"
    except FileError as error:
        outcome, said = "refused", str(error)
    with open("/proc/self/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    seconds = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(json.dumps({"outcome": outcome, "seconds": seconds, "megabytes": peak // 1024, "said": said}))


def main() -> int:
    wrong = 0
    for expected, files in (("read", WITHIN), ("refused", PAST)):
        for name, make in files.items():
            result = capped_read(make())
            wrong += result["outcome"] != expected
            print(
                f"{name:38}", "{outcome:8} {seconds:5.1f} s {megabytes:4} MB  {said:.70}".format(**result), flush=True
            )
    return wrong


if __name__ == "__main__":
    sys.exit(_read() if "--read" in sys.argv else main())

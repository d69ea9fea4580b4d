"""Starting child processes, restarting those that die, and stopping them all."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

log = logging.getLogger(__name__)

#: Seconds between restarts of a process that keeps dying.
RESTART_PAUSE = 1
#: Seconds between looks at whether the tool has started.
STARTING_PAUSE = 0.2
#: Seconds that a process gets to finish before it is killed. Its work is in the database either way.
GRACE = 6
_PR_SET_PDEATHSIG = 1


@dataclass
class Child:
    name: str
    command: Sequence[str]
    pass_fds: Sequence[int] = ()
    #: Others need it while they stop.
    stop_last: bool = False


def supervise(children: Sequence[Child], environment: Mapping[str, str], until_true: Callable[[], bool]) -> None:
    """Run the children until a signal asks to stop. `until_true` is called at intervals until it returns true."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    running: list[subprocess.Popen[bytes]] = []
    try:
        running.extend(_start(child, environment) for child in children)
        settled = False
        while not stopping.wait(RESTART_PAUSE if settled else STARTING_PAUSE):
            for index, child in enumerate(children):
                status = running[index].poll()
                if status is not None and not stopping.wait(RESTART_PAUSE):
                    log.warning("The %s stopped with status %s. Starting it again.", child.name, status)
                    running[index] = _start(child, environment)
            settled = settled or until_true()
    finally:
        for last in (False, True):
            _stop([process for child, process in zip(children, running, strict=False) if child.stop_last == last])


def _start(child: Child, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None

    def prepare() -> None:
        # A terminal may otherwise stop a background process that writes to it.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        if prctl:
            # The child also ends when the supervisor is killed outright.
            prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)

    return subprocess.Popen(
        child.command,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        pass_fds=child.pass_fds,
        # Out of the terminal's reach, so that Ctrl-C stops them in order.
        process_group=0,
        preexec_fn=prepare,
    )


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    end = time.monotonic() + GRACE
    for process in processes:
        try:
            process.wait(max(0, end - time.monotonic()))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

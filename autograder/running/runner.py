"""The trusted end of one student's worker: it sends jobs, enforces the limits and believes only plain values."""

import contextlib
import json
import queue
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psutil

from autograder.language import UserError, tr
from autograder.running import limits, scratch, values
from autograder.running.launcher import Launcher

MAX_REPLY_BYTES = 16 * 2**20
_POLL_SECONDS = 0.02


class Unavailable(UserError):
    """The grader's own problem: a worker did not start, or lacks a library."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, reason)


class Cancelled(Exception):
    """Nobody wants the result any more."""


class _Stopped(Exception):
    """The worker ended, or passed the limit that the argument names."""


@dataclass
class Raised:
    type: str
    message: str
    lines: list[int]  # the student's frames, outermost first


@dataclass
class Outcome:
    values: list[Any] = field(default_factory=list)  # one per case, up to the first error
    printed: list[str] = field(default_factory=list)
    error: Raised | None = None
    stopped: str | None = None  # "ended", or the name of a limit
    changed: str | None = None
    forgiven: list[str] = field(default_factory=list)


class Runner:
    def __init__(self, launcher: Launcher, cancel: threading.Event | None = None, later: Iterable[str] = ()) -> None:
        """`later` names libraries that coming jobs will need, so that one worker can serve them all."""
        self._launcher = launcher
        self._later = frozenset(later)
        self._cancel = cancel or launcher.closing
        self._worker: _Worker | None = None

    def run(self, job: dict[str, Any], libraries: Iterable[str], imports: Iterable[str], seconds: float) -> Outcome:
        """The task cannot be checked without `libraries`. The `imports` are the student's, and may fail."""
        worker = self._worker_with(frozenset(libraries))
        try:
            if new := sorted(set(imports) - worker.imported):
                worker.imported.update(new)
                worker.ask({"libraries": new}, limits.IMPORT_SECONDS, memory_mb=2048)
            outcome, spent = _outcome(worker.ask(job, seconds, limits.MEMORY_MB), len(job["cases"]))
            if spent or worker.bloated() or (outcome.error and "Memory" in outcome.error.type):
                self.retire()
        except _Stopped as stop:
            self.retire()
            return Outcome(stopped=stop.args[0])
        return outcome

    def retire(self) -> None:
        """End the current worker. The next job gets a new one."""
        if self._worker:
            self._worker.end()
            self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.retire()

    def _worker_with(self, libraries: frozenset[str]) -> "_Worker":
        for wanted in (libraries | self._later, libraries):  # another homework's library may be fatal
            if self._worker is None or not libraries <= self._worker.loaded:
                self.retire()
                self._worker = _Worker(self._launcher, wanted, self._cancel)
                if not self._worker.start():
                    self.retire()
                    continue
            if missing := sorted(libraries & self._worker.errors.keys()):
                raise Unavailable(self._worker.errors[missing[0]])
            return self._worker
        raise Unavailable(tr("加载库的时候进程结束了", "the process ended while it loaded its libraries"))


class _Worker:
    def __init__(self, launcher: Launcher, libraries: frozenset[str], cancel: threading.Event) -> None:
        self._cancel = cancel
        self._scratch = Path(tempfile.mkdtemp(dir=launcher.scratch))
        self._connection = launcher.connect(libraries)
        self._process: psutil.Process | None = None
        self._memory = 0
        self.loaded = libraries | self._connection.libraries
        self.imported = set(self.loaded)
        self.errors: dict[str, str] = {}

    def start(self) -> bool:
        """No submitted code has run yet, so these replies can be believed."""
        try:
            self._process = psutil.Process(self._exchange(None)["pid"])
            self.errors = self._exchange({"scratch": str(self._scratch), "libraries": sorted(self.loaded)})["errors"]
            self._memory = self._process.memory_info().rss
        except (_Stopped, psutil.Error):
            return False
        return True

    def ask(self, message: dict[str, Any], seconds: float, memory_mb: float) -> Any:
        try:
            meter = limits.Meter(self._process, self._scratch, seconds, memory_mb)
            reply = self._exchange(message, meter)
            if (limit := meter.exceeded()) and limit != "time":
                raise _Stopped(limit)
        except psutil.Error:
            raise _Stopped("ended") from None
        return reply

    def bloated(self) -> bool:
        try:
            return not self._process or self._process.memory_info().rss > self._memory + limits.MEMORY_MB * 2**19
        except psutil.Error:
            return True

    def end(self) -> None:
        self._connection.end(self._process.pid if self._process else None)
        scratch.remove(self._scratch)

    def _exchange(self, message: dict[str, Any] | None, meter: limits.Meter | None = None) -> Any:
        """The pipes are used from a thread: either can block, and Windows cannot wait on one with a timeout."""
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

        def talk() -> None:
            try:
                if message:
                    self._connection.requests.write(json.dumps(message).encode() + b"\n")
                    self._connection.requests.flush()
                lines.put(self._connection.replies.readline(MAX_REPLY_BYTES))
            except OSError:
                with contextlib.suppress(OSError):  # or Python complains of the unsent bytes when it collects them
                    self._connection.requests.close()
                lines.put(b"")

        threading.Thread(target=talk, daemon=True).start()
        started = time.monotonic()
        while meter or time.monotonic() - started < limits.IMPORT_SECONDS:
            try:
                line = lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                line = None
            if self._cancel.is_set():
                raise Cancelled
            if line is not None:
                try:
                    return json.loads(line)
                except (ValueError, RecursionError):
                    raise _Stopped("ended") from None
            if meter and (limit := meter.exceeded()):
                raise _Stopped(limit)
        raise _Stopped("time")


def _outcome(reply: Any, cases: int) -> tuple[Outcome, bool]:
    """The reply, in which the student's code could have written anything, and whether the worker is spent."""
    try:
        error = reply["error"]
        outcome = Outcome(
            values=[values.decode(value) for value in reply["values"]],
            printed=[str(text)[:2000] for text in reply["printed"]],
            error=Raised(str(error["type"])[:80], str(error["message"])[:2000], [int(n) for n in error["lines"][:4]])
            if error
            else None,
            changed=str(reply["changed"])[:80] if reply["changed"] else None,
            forgiven=[str(call) for call in reply["forgiven"]],
        )
        if len(outcome.values) < cases if outcome.error else len(outcome.values) == cases:
            return outcome, bool(reply["spent"])
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise _Stopped("ended")

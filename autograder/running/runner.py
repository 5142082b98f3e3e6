"""Running one student's jobs in a worker, and telling the machine's faults from the student's."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from autograder.language import UserError, tr
from autograder.running import limits, messages, scratch
from autograder.running.launcher import Launcher
from autograder.running.messages import Import, Job, Outcome
from autograder.running.remote import Cancelled, Remote, Stopped

__all__ = ["Cancelled", "LibraryMissing", "Runner", "Unavailable"]

Checks = tuple[Path, Path]
# How often a job is tried before its worker's death is put down to it. A silent death may be a kill from outside.
_TRIES = {"ended": 2, "vanished": 12, "no room": 3}
_STARTS = 8


class Unavailable(UserError):
    """The machine's problem, and so no mark."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, reason)


class LibraryMissing(Unavailable):
    def __init__(self, reason: str, libraries: Iterable[str]) -> None:
        super().__init__(reason)
        self.libraries = libraries


class _NoRoom(Exception):
    """The argument is the outcome, if the student's code was what could not write."""


class Runner:
    def __init__(
        self, launcher: Launcher, cancel: threading.Event | None = None, control: Callable[[], bool] = lambda: True
    ) -> None:
        """`control` says whether the solution passes in another worker just now."""
        self.launcher, self._control = launcher, control
        self.cancel = cancel or launcher.closing
        self._worker: Remote | None = None
        self._later: set[str] = set()
        self._checks: set[Checks] = set()
        self._fatal: set[frozenset[str]] = set()  # libraries with which no worker would start

    def expect(self, libraries: Iterable[str], checks: Checks) -> None:
        """Name what coming jobs will need, so that one worker can serve them all."""
        self._later.update(libraries)
        self._checks.add(checks)

    def run(self, job: Job, libraries: Iterable[str], imports: Iterable[str]) -> Outcome:
        """The job cannot be done without `libraries`. The `imports` are the student's, and may fail."""
        tries, imports = dict(_TRIES), set(imports)
        while True:
            worker = self._worker_for(job, frozenset(libraries))
            try:
                return self._try(worker, job, imports)
            except Stopped as stop:
                reason, outcome = stop.args[0], Outcome(stopped=stop.args[0], step=worker.step)
            except _NoRoom as full:
                reason, outcome = "no room", full.args[0]
                time.sleep(0.5)  # a classmate who has filled the disk is about to be stopped
            except OSError:  # its reply may yet come, and be taken for the next job's
                self.retire()
                raise
            self.retire()
            tries[reason] = tries.get(reason, 0) - 1
            if tries[reason] <= 0:
                return self._blamed(outcome)

    def retire(self) -> None:
        """End the current worker. The next job gets a new one."""
        if self._worker:
            self._worker.end()
            self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.retire()

    def _try(self, worker: Remote, job: Job, imports: set[str]) -> Outcome:
        if new := sorted(imports - worker.imported):
            worker.imported.update(new)
            try:
                worker.ask(Import(new), limits.IMPORT_SECONDS, memory_mb=2048)
            except Stopped:
                imports.clear()  # next time the file imports them itself, which shows the statement at fault
                raise Stopped("vanished") from None
        if job.load.alone:
            worker.reserved = job.load.key
        reply = worker.ask(job, limits.IMPORT_SECONDS, limits.MEMORY_MB)
        if "unfit" in reply:
            raise _NoRoom(None)
        try:
            outcome = messages.outcome(reply, job)
        except Exception:
            raise Stopped("ended") from None
        raised = [error for error in [outcome.error, *(failure.error for failure in outcome.failures)] if error]
        if any(error.no_room for error in raised):
            raise _NoRoom(outcome)
        if outcome.spent or worker.meter.bloated() or (outcome.error and "Memory" in outcome.error.type):
            self.retire()
        return outcome

    def _blamed(self, outcome: Outcome | None) -> Outcome:
        """The outcome, if the machine is well now that the student's worker has gone."""
        if not (outcome and outcome.stopped) and not scratch.has_room(self.launcher.scratch):
            raise Unavailable(str(scratch.no_room(self.launcher.scratch.parent)))
        if outcome is None:  # nothing but the student's own code can have spoilt its folder
            return Outcome(stopped="disk")
        if outcome.stopped in ("ended", "vanished"):
            if not self._control():
                raise Unavailable(tr("这台电脑上的进程反复意外结束", "this computer keeps ending the workers"))
            outcome.stopped = "ended"
        return outcome

    def _worker_for(self, job: Job, libraries: frozenset[str]) -> Remote:
        self._checks.update([job.probe.checks] if job.probe else [])
        worker = self._worker
        if not (worker and libraries <= worker.loaded and self._checks <= worker.checks) or (
            worker.reserved not in (None, job.load.key)
        ):
            worker = self._start(libraries | self._later) or self._start(libraries)  # another's library may be fatal
        if worker is None:
            raise LibraryMissing(
                tr("加载库的时候进程结束了", "the process ended while it loaded its libraries"), libraries
            )
        if missing := sorted(libraries & worker.errors.keys()):
            raise LibraryMissing(worker.errors[missing[0]], missing)
        return worker

    def _start(self, libraries: frozenset[str]) -> Remote | None:
        for _ in range(0 if libraries in self._fatal else _STARTS):
            self.retire()
            try:
                self._worker = Remote(self.launcher, libraries, self.cancel)
                if unfit := self._worker.start(set(self._checks)):
                    self.retire()
                    raise Unavailable(unfit)
                return self._worker
            except Stopped:
                continue
            except OSError as error:
                raise Unavailable(str(scratch.no_room(error))) from None
        self.retire()
        self._fatal.add(libraries)
        return None

"""The grader's end of a worker or a tester: its folder, and its limits over the many requests of one test."""

import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import psutil

from autograder.language import tr
from autograder.notebooks.model import SANDBOX
from autograder.notebooks.sandbox.tracing import mark_untouched
from autograder.running import limits, scratch
from autograder.running.launcher import Launcher
from autograder.running.messages import Become
from autograder.running.remote import Remote, Stopped
from autograder.running.runner import LibraryMissing, Unavailable

Files = Mapping[str, Path | bytes]  # by their paths beside the notebook

MEMORY_MB = 1024
_STARTS = 8
_LOOK_EVERY = 0.05  # seconds, between requests too short for the meter to be read during them
_SECONDS_OF_IMPORTS = 60


class Process(Remote):
    @classmethod
    def open(cls, launcher: Launcher, libraries: Iterable[str], files: Files, role: Become, cancel: Any) -> Self:
        """No student's code has run yet, so whatever goes wrong here is the machine's fault."""
        needed = frozenset([SANDBOX, *libraries])
        for _ in range(_STARTS):
            process = None
            try:
                process = cls(launcher, needed, cancel)
                process._prepare(needed, files, role)
                return process
            except BaseException as problem:
                if process:
                    process.end()
                if isinstance(problem, OSError):
                    raise Unavailable(str(scratch.no_room(problem))) from None
                if not isinstance(problem, Stopped):
                    raise
        raise Unavailable(tr("这台电脑上的进程反复意外结束", "this computer keeps ending the workers"))

    def begin(self, seconds: float) -> None:
        """A statement or a test starts."""
        self.meter.begin(seconds + limits.GRACE_SECONDS, MEMORY_MB)
        self._allowed, self._looked = seconds, time.monotonic()

    def call(self, *request: Any) -> dict[str, Any]:
        """A method of the sandbox's Worker or Tester, and its arguments."""
        return self.send(request)

    def send(self, message: object) -> dict[str, Any]:
        try:
            reply = self._exchange(message, self.meter)
            if time.monotonic() - self._looked > _LOOK_EVERY:
                self._looked = time.monotonic()
                if limit := self.meter.exceeded(thorough=False):
                    raise Stopped(limit)
        except psutil.Error:
            raise Stopped("vanished") from None
        return reply

    def _prepare(self, needed: frozenset[str], files: Files, role: Become) -> None:
        if unfit := self.start(set()):
            raise Unavailable(unfit)
        if missing := sorted(needed & self.errors.keys()):
            raise LibraryMissing(self.errors[missing[0]], ["cloudpickle" if n == SANDBOX else n for n in missing])
        for name, content in files.items():
            self._put(self._scratch / name, content)
        self.begin(limits.IMPORT_SECONDS)
        self.send(role)

    def _put(self, path: Path, content: Path | bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_bytes(content)
        mark_untouched(path)
        self.meter.spare(path.stat().st_size)
        if user := self._launcher.user:
            for own in [path, *path.parents[: len(path.relative_to(self._scratch).parts) - 1]]:
                shutil.chown(own, user)

    def _follow(self, job: object, at: object) -> None:
        """The worker says that it is importing a library, which costs it no time."""
        if self.meter.used < _SECONDS_OF_IMPORTS:
            self.meter.allow(self._allowed + limits.GRACE_SECONDS)

"""What one request to a worker may use, measured from outside it."""

import time
from pathlib import Path
from typing import NamedTuple

import psutil

from autograder.running.scratch import exceeds

STATEMENT_SECONDS = 1.0
GRACE_SECONDS = 3.0  # beyond a limit, for code that the worker's own clock cannot interrupt
IMPORT_SECONDS = 180.0
MEMORY_MB = 512
DISK_MB = 64
FILES = 1000
THREADS = 64
_STILL_SECONDS = 1.0


class Usage(NamedTuple):
    seconds: float  # of processor time
    memory: int
    threads: int
    asleep: bool = False  # where the system says


class Meter:
    """Time is what the process spends computing or sleeping. Waiting for a busy machine's processors is free."""

    def __init__(self, process: psutil.Process, scratch: Path) -> None:
        self._process, self._scratch = process, scratch
        self._first = self._last = self._usage()
        self._most_files, self._most_bytes = FILES, DISK_MB * 2**20

    def spare(self, size: int) -> None:
        """The grader has put a file of this size in the scratch folder, which does not count against the process."""
        self._most_files += 2  # and perhaps a folder for it
        self._most_bytes += size

    def begin(self, seconds: float, memory_mb: float) -> None:
        """A new request, with these limits."""
        self._seconds, self._most_memory = seconds, self._last.memory + memory_mb * 2**20
        self._polled = time.monotonic()
        self.used = self._still = self._still_cpu = 0.0

    def bloated(self) -> bool:
        """Whether earlier requests have left too much behind for the worker to be kept."""
        return self._last.memory > self._first.memory + MEMORY_MB * 2**19

    def allow(self, seconds: float) -> None:
        """From now on, this much more."""
        self._seconds = self.used + seconds

    def exceeded(self, thorough: bool = True) -> str | None:
        """The name of a limit that the process has passed."""
        now, usage = time.monotonic(), self._usage()
        waited = min(now - self._polled, 0.1)  # a longer gap means that the grader itself was held up
        computed = usage.seconds - self._last.seconds
        self._polled, self._last = now, usage
        self.used += computed + self._slept(waited, computed)
        if usage.memory > self._most_memory:
            return "memory"
        if usage.threads > THREADS:
            return "threads"
        if exceeds(self._scratch, self._most_files, self._most_bytes - self._hidden_bytes(thorough)):
            return "disk"
        return "time" if self.used > self._seconds else None

    def _usage(self) -> Usage:
        process = self._process
        with process.oneshot():
            return Usage(sum(process.cpu_times()[:2]), process.memory_info().rss, process.num_threads())

    def _slept(self, waited: float, computed: float) -> float:
        """Windows and macOS do not say when a process sleeps. But one that can run always gets a turn."""
        self._still, self._still_cpu = self._still + waited, self._still_cpu + computed
        if self._still < _STILL_SECONDS:
            return 0
        slept = self._still if self._still_cpu < 0.02 * self._still else 0
        self._still = self._still_cpu = 0
        return slept

    def _hidden_bytes(self, thorough: bool) -> int:
        """What the process keeps on disk under no name."""
        return 0

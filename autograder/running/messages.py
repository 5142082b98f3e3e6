"""What the grader and a worker say to each other.

Requests are pickled, since a worker trusts the grader. Replies are JSON, and are believed only as plain values.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.running import values

FILENAME = "submission.py"  # of the student's code, in its tracebacks
CALLED = "__buquan_called__"  # each graded function begins by calling this
FAILED = "__buquan_failed__"  # and this is called when a statement between graded methods raises
PROBING = -1  # the step that follows the file's own
KEPT_OUTPUT = 2000


@dataclass(frozen=True)
class Start:
    scratch: Path
    libraries: list[str]
    checks: list[tuple[Path, Path]]  # each homework's folder and data


@dataclass(frozen=True)
class Import:
    modules: list[str]


@dataclass(frozen=True)
class Become:
    """From now on, `role(requests, send, clock, *arguments)` answers for the worker. Notebooks' tests run so."""

    role: Callable[..., object]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Step:
    """One top-level statement."""

    code: bytes  # compiled and marshalled
    line: int
    binds: frozenset[str]
    seconds: float
    guarded: bool  # only a script runs it
    reads_name: bool  # it may tell a script from an import
    harmless: bool = False  # the lesson's own def or import, which is run unannounced
    stopped: str | None = None  # it had to be stopped from outside, for this reason, and is not run again


@dataclass(frozen=True)
class Load:
    key: int  # a worker that holds this file already does not run it again
    text: str
    steps: tuple[Step, ...]
    neighbours: dict[str, bytes]
    graded: list[str]
    any_order: bool  # a notebook's cells may have been run in another order
    alone: bool  # it may change a library's settings, so no other file follows it in a worker


@dataclass(frozen=True)
class Script:
    rehearsal: dict[str, Any]


@dataclass(frozen=True)
class Replacement:
    """What takes the place of a failed function: its task's stand-in, else its recorded calls, else NaN."""

    task: str
    parameters: list[str]  # as the student named them
    results: list[Any] | None = None  # for a stand-in, the right result on each case
    calls: dict[str, Any] | None = None
    over_own: bool = False  # the student's function is called too, for any attributes and keys that it adds


@dataclass(frozen=True)
class Probe:
    checks: tuple[Path, Path]
    task: str
    cases: list[Any]
    seconds: float
    replacements: list[Replacement] = field(default_factory=list)
    at_last_call: bool = False
    record: bool = False


@dataclass(frozen=True)
class Job:
    load: Load
    script: Script | None = None
    probe: Probe | None = None


@dataclass
class Raised:
    type: str
    message: str
    lines: list[int]  # the student's frames, outermost first
    machine: bool = False  # it may depend on the machine
    no_room: bool = False  # a disk was full
    name: str = ""  # the one that was not defined


@dataclass
class Failure:
    step: int
    error: Raised


@dataclass
class Outcome:
    values: list[Any] = field(default_factory=list)  # one per case, up to the first error
    printed: list[str] = field(default_factory=list)
    error: Raised | None = None
    changed: list[str] = field(default_factory=list)  # the inputs that were changed in place
    served: list[str] = field(default_factory=list)  # the tasks whose replacements were called
    missed: list[str] = field(default_factory=list)  # those among them that had no answer to a call
    failures: list[Failure] = field(default_factory=list)  # of the import, or of the script if one was asked for
    has_last_call: bool = False
    rehearsed: list[int] = field(default_factory=list)  # the steps that ran the lesson's main
    forgiven: list[str] = field(default_factory=list)
    recording: dict[str, Any] = field(default_factory=dict)
    spent: bool = False  # the worker should not be used again
    stopped: str | None = None  # set by the grader: "ended", or the name of a limit
    step: int = PROBING  # where it was stopped


def top_names(neighbours: Iterable[str]) -> set[str]:
    """What the modules at these paths are imported as."""
    return {re.split(r"[./]", path)[0] for path in neighbours}


def outcome(reply: Any, job: Job) -> Outcome:
    """A student's code could have written anything. On nonsense, this may raise any Exception."""
    found = Outcome(
        values=[values.decode(value) for value in reply["values"]],
        printed=_texts(reply["printed"], KEPT_OUTPUT),
        error=raised(reply["error"]) if reply["error"] else None,
        failures=[Failure(range(len(job.load.steps))[f["step"] + 0], raised(f["error"])) for f in reply["failures"]],
        has_last_call=bool(reply["has_last_call"]),
        rehearsed=[int(step) for step in reply["rehearsed"]],
        recording=dict(reply["recording"]) if job.probe and job.probe.record else {},
        spent=bool(reply["spent"]),
    )
    for name in ("changed", "served", "missed", "forgiven"):
        setattr(found, name, _texts(reply[name], 80))
    cases = len(job.probe.cases) if job.probe else 0
    if len(found.values) >= cases if found.error else len(found.values) != cases:
        raise ValueError("not a result for each case")
    return found


def raised(error: Any) -> Raised:
    kind, name = _texts([error["type"], error["name"]], 80)
    lines = [int(line) for line in error["lines"][:40]]
    return Raised(kind, str(error["message"])[:2000], lines, bool(error["machine"]), bool(error["no_room"]), name)


def _texts(items: Any, length: int) -> list[str]:
    return [str(item)[:length] for item in items]

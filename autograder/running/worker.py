"""The untrusted process. It answers each request with a line of JSON, until its input ends."""

import contextlib
import faulthandler
import json
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, BinaryIO, NoReturn

from autograder.running import errors, guard, jupyter
from autograder.running.checks import import_checks
from autograder.running.clock import Clock
from autograder.running.importing import load_libraries
from autograder.running.messages import FILENAME, PROBING, Become, Import, Job, Load, Outcome, Probe, Script, Start
from autograder.running.module import Module, new_folder
from autograder.running.probing import Probing, Scene, captured

_MOST_MODULES = 12
end = os._exit


class _Worker:
    def __init__(self, replies: BinaryIO, restrict: Callable[[Start], None]) -> None:
        self._replies, self._restrict = replies, restrict
        self._pid = os.getpid()
        self._modules: dict[object, Module] = {}

    def send(self, reply: dict[str, Any]) -> None:
        self._replies.write(json.dumps(reply).encode() + b"\n")
        self._replies.flush()

    def start(self, start: Start) -> dict[str, Any]:
        failed = load_libraries(start.libraries)
        try:
            for checks in start.checks:
                import_checks(*checks)
            self._scratch = start.scratch
            os.chdir(folder := str(start.scratch))
            os.environ.update(TMPDIR=folder, TEMP=folder, TMP=folder, HOME=folder, USERPROFILE=folder)
            tempfile.tempdir, sys.dont_write_bytecode = folder, True
            self._restrict(start)
        except Exception as error:
            return {"errors": failed, "unfit": f"{type(error).__name__}: {error}"}
        guard.install(start.scratch)
        jupyter.silence_test_cells()
        # A death that the code brings on itself is announced, so that it can be told from a kill.
        faulthandler.enable(self._replies.fileno(), all_threads=False)
        os._exit = self._announce_exit
        sys.addaudithook(self._announce_suicide)
        self.clock = Clock(lambda file: file == FILENAME or file.startswith(folder), lambda: self.send({"at": None}))
        return {"errors": failed}

    def do(self, job: Job) -> dict[str, Any]:
        threads = threading.active_count()
        try:
            with captured():
                outcome = self._outcome(job)
        except OSError as error:  # not the student's, whose errors are caught where they are raised
            return {"unfit": str(error)}
        outcome.spent = threading.active_count() > threads
        light = replace(outcome, values=[], recording={})  # asdict would copy these deeply
        return asdict(light) | {"values": outcome.values, "recording": outcome.recording}

    def _outcome(self, job: Job) -> Outcome:
        module = self._module(job.load, job.script)
        probed = module
        if job.probe and job.probe.at_last_call and 0 < module.steps_to_last_call < len(job.load.steps):
            probed = self._module(job.load, job.script, module.steps_to_last_call)  # the rest may close a file, say
        outcome = self._probe(probed, job.probe) if job.probe else Outcome()
        if outcome.error:
            outcome.error = module.first_cause(outcome.error)
        outcome.failures, outcome.has_last_call = module.failures[:100], bool(module.last_call)
        outcome.forgiven, outcome.rehearsed = sorted(module.forgiven), module.rehearsed
        return outcome

    def _module(self, load: Load, script: Script | None, steps: int | None = None) -> Module:
        """The file as imported, or as run, up to so many steps. No two of these share anything."""
        if not any(step.guarded or step.reads_name for step in load.steps):
            script = None  # the file cannot tell one from the other
        key = load.key, repr(script), steps
        if (module := self._modules.pop(key, None)) is None:
            if script or steps:
                module = self._module(load, None).again(steps)
            else:
                module = Module(load, new_folder(self._scratch), self.clock, self._announce)
            with module:
                module.run(script)
        self._modules[key] = module
        if len(self._modules) > _MOST_MODULES:
            self._modules.pop(next(iter(self._modules))).discard()
        return module

    def _probe(self, module: Module, probe: Probe) -> Outcome:
        def scene() -> Scene:
            current = module
            if probe.replacements and not probe.at_last_call and _remembers(module.namespace):
                current = module.again()
                entered.callback(current.discard)
                entered.enter_context(current)
                current.run(None)
            self._announce(PROBING)
            return current.namespace, (probe.at_last_call and current.last_call) or current.ended

        with module, contextlib.ExitStack() as entered:
            return Probing(probe, self.clock, errors.in_submission).run(scene)

    def _announce(self, step: int) -> None:
        self.send({"at": step})

    def _announce_suicide(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.kill" and arguments[0] == self._pid and arguments[1] in (9, 15):
            self.send({"exit": True})

    def _announce_exit(self, status: int) -> NoReturn:
        if os.getpid() == self._pid:
            self.send({"exit": True})
        end(status)


def _remembers(namespace: dict[str, Any]) -> bool:
    """Whether a function is wrapped, as by tf.function or a cache, and so may keep what an earlier helper returned."""
    wrappers = (value for value in namespace.values() if callable(value) and not isinstance(value, type))
    return any(getattr(getattr(w, "__wrapped__", None), "__globals__", None) is namespace for w in wrappers)


def serve(requests: BinaryIO, replies: BinaryIO, restrict: Callable[[Start], None] = lambda start: None) -> None:
    worker = _Worker(replies, restrict)
    worker.send({"pid": os.getpid()})
    while requests.peek(1):  # type: ignore[attr-defined]
        match pickle.load(requests):
            case Start() as start:
                worker.send(worker.start(start))
            case Import(modules):
                worker.send({"errors": load_libraries(modules)})
            case Become(role, arguments):
                role(requests, worker.send, worker.clock, *arguments)
            case job:
                worker.send(worker.do(job))


def _main(parent: int, libraries: list[str]) -> None:
    """As a process of its own, for systems without fork. It dies with its parent."""
    import psutil

    def follow_parent() -> None:
        with contextlib.suppress(psutil.Error):
            psutil.Process(parent).wait()
        end(1)

    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    threading.Thread(target=follow_parent, daemon=True).start()
    load_libraries(libraries)
    serve(requests, replies)
    end(0)


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2:])

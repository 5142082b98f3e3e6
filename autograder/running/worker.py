"""The untrusted process. It answers one JSON line with another until its input ends."""

import contextlib
import gc
import importlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from autograder.running import figures
from autograder.running.execute import execute


def load_libraries(names: Iterable[str]) -> dict[str, str]:
    """Import these, and return the error of each that fails."""
    errors = {}
    gc.disable()  # importing makes many objects and little garbage
    for name in names:
        try:
            importlib.import_module(name)
        except Exception as error:
            errors[name] = f"{type(error).__name__}: {error}"
    if "matplotlib.pyplot" in sys.modules:
        figures.make_inert()
    gc.freeze()  # and a collection in a fork would copy every page that holds one
    gc.enable()
    return errors


def serve(requests: BinaryIO, replies: BinaryIO, restrict: Callable[[Path], None] = lambda scratch: None) -> None:
    def send(reply: dict[str, Any]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    send({"pid": os.getpid()})
    for line in requests:
        match json.loads(line):
            case {"scratch": folder, "libraries": libraries}:
                errors = load_libraries(libraries)
                scratch = Path(folder)
                os.chdir(scratch)
                os.environ.update(TMPDIR=folder, TEMP=folder, TMP=folder, HOME=folder)
                sys.path.append(folder)
                sys.dont_write_bytecode = True
                restrict(scratch)
                send({"errors": errors})
            case {"libraries": libraries}:
                send({"errors": load_libraries(libraries)})
            case job:
                send(execute(job, scratch))


def _main(parent: int, libraries: list[str]) -> None:
    """As a process of its own, for systems without fork. It dies with its parent."""
    import psutil

    def follow_parent() -> None:
        with contextlib.suppress(psutil.Error):
            psutil.Process(parent).wait()
        os._exit(1)

    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    threading.Thread(target=follow_parent, daemon=True).start()
    load_libraries(libraries)
    serve(requests, replies)
    os._exit(0)


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2:])

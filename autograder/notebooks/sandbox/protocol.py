"""What the grader sends to a worker or a tester, and how they name the cells of code in a traceback."""

import io
import linecache
import pickle
import re
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple, NoReturn

LINES = 100_000  # a place in the code is one number: its cell's key times this, plus its line
_KEPT_OUTPUT = 1_000_000

REMEMBER = "__buquan_remember__"  # a builtin that is given the value of each top-level expression


class Code(NamedTuple):
    """One statement."""

    key: int  # of its cell
    source: str  # the whole cell, for `inspect` and `tf.function`
    compiled: bytes


class Link:
    """A process's line to the grader. Requests are pickled, and replies are JSON."""

    def __init__(self, requests: BinaryIO, send: Callable[[dict[str, Any]], None]) -> None:
        self._requests, self.send = requests, send

    def receive(self) -> Any:
        return pickle.load(self._requests)

    def serve(self, server: object) -> NoReturn:
        """A request names a method and its arguments. It ends with an EOFError, once the grader has gone."""
        self.send({})
        while True:
            method, *arguments = self.receive()
            self.send(getattr(server, method)(*arguments) or {})


class Output(io.StringIO):
    """Stands for stdout or stderr, and keeps the start of what is printed."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        super().write(text[: max(_KEPT_OUTPUT - self.tell(), 0)])
        return len(text)

    def take(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text

    def close(self) -> None:
        """It has to outlive whatever the code does with it."""


def filename(key: int) -> str:
    return f"<cell {key}>.py"


def place_of(file: str, line: int) -> int | None:
    found = re.fullmatch(r"<cell (\d+)>\.py", file)
    return int(found[1]) * LINES + line if found else None


def remember_source(file: str, source: str) -> None:
    linecache.cache[file] = (len(source), None, [line + "\n" for line in source.split("\n")], file)

"""The ways in, which a plain worker is asked to call. It imports this module before it is confined."""

from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn

from autograder.notebooks.sandbox.protocol import Link
from autograder.notebooks.sandbox.tester import Tester
from autograder.notebooks.sandbox.worker import Worker
from autograder.running.clock import Clock

Send = Callable[[dict[str, Any]], None]


def worker(requests: BinaryIO, send: Send, clock: Clock, traced: bool) -> NoReturn:
    Link(requests, send).serve(Worker(clock, traced))


def tester(requests: BinaryIO, send: Send, clock: Clock, libraries: list[str]) -> NoReturn:
    link = Link(requests, send)
    link.serve(Tester(link, libraries))

"""Workers forked from a server that has imported the heavy libraries once."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from collections.abc import Iterable

from autograder.running.launcher import Connection, Launcher


class ForkLauncher(Launcher):
    def __init__(self, confined: bool) -> None:
        super().__init__(confined)
        self._start_server()

    def preload(self, libraries: Iterable[str], spares: int = 0) -> None:
        self._send(frozenset(libraries), [])

    def connect(self, libraries: frozenset[str]) -> Connection:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._send(libraries, [theirs.fileno()])
            return Connection(ours.makefile("wb"), ours.makefile("rb"), self._libraries, _end_group)

    def close(self) -> None:
        self.closing.set()
        self._server.kill()
        self._server.wait()
        self._control.close()
        super().close()

    def _start_server(self) -> None:
        self._libraries = frozenset()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            arguments = [str(theirs.fileno()), *["confined"] * self.confined]
            self._server = self._python(
                "autograder.running.linux.server",
                *arguments,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )

    def _send(self, libraries: frozenset[str], descriptors: list[int]) -> None:
        with self._lock:
            if self._server.poll() is not None and not self.closing.is_set():  # an import can be fatal
                self._control.close()
                self._start_server()
            self._libraries |= libraries
            with contextlib.suppress(OSError):  # the worker's silence reports it
                socket.send_fds(self._control, [json.dumps(sorted(libraries)).encode()], descriptors)


def _end_group(pid: int | None) -> None:
    if pid is not None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

"""An exception in a student's code, as plain data."""

import errno
import re
import traceback
from collections.abc import Callable, Iterator

from autograder.running.clock import Overrun
from autograder.running.messages import FILENAME, Raised

Locate = Callable[[str, int], int | None]  # a frame's file and line → the line in the student's text

_OF_THE_MACHINE = (OSError, EOFError, ModuleNotFoundError, MemoryError, SystemExit, Overrun)
_PRINTED_ARRAY = re.compile(r"\[[\[\]\s\d.,e+-]{80,}")  # it would crowd out the words after it
_NO_ROOM = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))


def in_submission(filename: str, line: int) -> int | None:
    return line if filename == FILENAME else None


def describe(error: BaseException, locate: Locate = in_submission) -> Raised:
    chain = list(_chain(error))
    frames = traceback.walk_tb(error.__traceback__)
    lines = [found for frame, line in frames if (found := locate(frame.f_code.co_filename, line))]
    try:
        message = _PRINTED_ARRAY.sub("[...] ", str(error))
    except Exception:
        message = ""
    return Raised(
        type(error).__name__,
        message if len(message) <= 2000 else f"{message[:1200]}\n…\n{message[-790:]}",
        lines[:20] + lines[20:][-20:],
        machine=any(isinstance(link, _OF_THE_MACHINE) or type(link).__name__ == "TclError" for link in chain),
        no_room=any(isinstance(link, OSError) and link.errno in _NO_ROOM for link in chain),
        name=(error.name or "") if isinstance(error, NameError) else "",
    )


def _chain(error: BaseException) -> Iterator[BaseException]:
    chain = [error]
    for link in chain:
        yield link
        causes = [link.__cause__, link.__context__]
        chain += [cause for cause in causes if cause and len(chain) < 50 and all(cause is not seen for seen in chain)]

"""What a notebook's code may expect of Jupyter's kernel, in the worker and the tester alike."""

import builtins
import multiprocessing.context
import random
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy.random  # here, so that it is loaded once for all forks

from autograder.notebooks.sandbox.protocol import REMEMBER
from autograder.running import importing, state


def imitate(seed: int) -> None:
    """`seed` is for the global generators, so that the same file always gets the same mark."""
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = ["notebook"]
    setattr(builtins, REMEMBER, _remember)
    warnings.simplefilter("ignore")
    state.seed()
    random.seed(seed)
    numpy.random.seed(seed)
    # A pool of threads asks for a lock between processes, which confinement refuses. There are no other processes.
    multiprocessing.context.BaseContext.Lock = lambda self: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
    if "matplotlib.pyplot" in sys.modules:
        for owner, name, real in importing.make_inert_once():
            if name in ("savefig", "__init__", "clear"):  # a test may look for the saved file
                setattr(owner, name, real)
        vars(sys.modules["matplotlib.pyplot"])["show"] = _close_figures


def _remember(value: Any) -> None:
    """In Jupyter, `_` is the last value that was shown."""
    if value is not None:
        vars(builtins)["_"] = value


def begin_cell(prelude: str, names: dict[str, Any]) -> None:
    _close_figures()
    if prelude:
        exec(prelude, names)


def _close_figures(*positional: Any, **named: Any) -> None:
    """Jupyter does so after each cell, and at each `plt.show()`."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")

"""Loading libraries for a worker, at the least cost."""

import contextlib
import functools
import gc
import importlib
import sys
import types
from collections.abc import Iterable, Iterator

from autograder.running import figures

make_inert_once = functools.cache(figures.make_inert)


def import_each(names: Iterable[str]) -> dict[str, str]:
    """Returns the error of each that fails."""
    failed = {}
    for name in names:
        try:
            importlib.import_module(name)
        except Exception as error:
            failed[name] = f"{type(error).__name__}: {error}"
    return failed


def load_libraries(names: Iterable[str]) -> dict[str, str]:
    gc.disable()  # importing makes many objects and little garbage
    failed: dict[str, str] = {}
    for name in names:
        with _without_keras() if name == "tensorflow" else contextlib.nullcontext():
            failed |= import_each([name])
    if "matplotlib.pyplot" in sys.modules:
        make_inert_once()
    if "tensorflow" in sys.modules:
        _shorten_first_operation()
    gc.freeze()  # and a collection in a fork would copy every page that holds one
    gc.enable()
    return failed


@contextlib.contextmanager
def _without_keras() -> Iterator[None]:
    """A third of TensorFlow's import is one optional import of Keras. `tf.keras` still loads it on first use."""
    real = importlib.import_module

    def import_module(name: str, package: str | None = None) -> types.ModuleType:
        if name == "keras.src.optimizers" and "keras" not in sys.modules:
            raise ImportError(name)
        return real(name, package)

    importlib.import_module = import_module
    try:
        yield
    finally:
        importlib.import_module = real


@functools.cache
def _shorten_first_operation() -> None:
    """A process's first operation copies TensorFlow's table of kernels twice, which is most of a short worker's time.

    One copy is made here, without running an operation or starting a thread. The other comes from wrapping each
    operation in a graph for XLA, which calls the same kernel in the end. These names are private, so may vanish.
    """
    with contextlib.suppress(ImportError, AttributeError):
        from tensorflow.python import pywrap_tfe
        from tensorflow.python.framework import kernels

        set_wrapping = pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction
        pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction = lambda options, wrap: set_wrapping(options, False)
        kernels.get_registered_kernels_for_op("Add")

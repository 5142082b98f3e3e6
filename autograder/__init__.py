"""buquan's engine. An author of checks imports these names from here; docs/architecture.md is the map of the rest."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.declaring.homework import Cases, Finding, Homework, Trial
    from autograder.language import Text
    from autograder.running.probes import Inputs, Student, needs

__all__ = ["Cases", "Finding", "Homework", "Inputs", "Student", "Text", "Trial", "needs"]

VERSION = "0.3.0"

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, since a command starts its worker before it imports NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'autograder' has no attribute {name!r}")
        module = "running.probes" if name in ("Inputs", "Student", "needs") else "declaring.homework"
        return getattr(importlib.import_module(f"autograder.{module}"), name)

"""A case as a call that a student can paste and run, with what a right answer then prints."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.declaring.homework import Task
from autograder.declaring.references import WHOLE, Reference
from autograder.explaining.printing import EXACT, array_as_python, written
from autograder.language import tr
from autograder.running.probes import returned
from autograder.running.values import decode

_LONGEST = 900
_IMPORTS = {"np": "numpy as np", "pd": "pandas as pd", "tf": "tensorflow as tf", "torch": "torch"}


def invitation(task: Task, reference: Reference, case: int, lines: Sequence[str]) -> str:
    """`lines` are the student's, for what they import.

    Empty if the case cannot be written as a call, or if what the function returns is not what was recorded.
    That may be so whenever the probe handles another of the file's names, as in `student.RATE = 7`.
    """
    part = WHOLE if task.probe is returned else reference.returns
    stands_alone = set(reference.names) <= {task.function}
    if not (part and stands_alone and (text := call(task, reference, case, lines))):
        return ""
    right = written(reference.expected[case] if part == WHOLE else reference.expected[case][part])
    return tr(
        f"自己试一试：把下面的代码贴在函数后面，顶格运行\n{text}\n正确的结果：{right}",
        f"To try it, run this below the function, unindented:\n{text}\nA right answer gives: {right}",
    )


def call(task: Task, reference: Reference, case: int, lines: Sequence[str]) -> str:
    """It assigns nothing, since a variable left behind could be read in place of a parameter."""
    arguments = reference.cases[case] if task.probe is returned else reference.quoted[case]
    if not arguments or "." in task.function:  # a method needs its object
        return ""
    try:
        text = f"print({task.function}({', '.join(map(_argument, arguments['fields'].values()))}))"
    except ValueError:
        return ""
    imports = [f"import {library}" for alias, library in _IMPORTS.items() if re.search(rf"[(\[ ]{alias}\.", text)]
    absent = [line for line in imports if not any(re.match(rf"{line}\s*(#|$)", own) for own in lines)]
    return "\n".join([*absent, text]) if len(text) <= _LONGEST else ""


def _argument(encoded: Any) -> str:
    """Decoding turns a tensor into an array, so its kind is taken from the encoded form."""
    if isinstance(encoded, dict) and "tensor" in encoded:
        return array_as_python(np.asarray(decode(encoded), encoded.get("dtype", "float64")), encoded["tensor"])
    if '"tensor": ' in json.dumps(encoded):
        raise ValueError("a tensor inside something else")
    return written(decode(encoded), EXACT)

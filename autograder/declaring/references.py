"""What the solution returned on seeded inputs. The inputs are stored too, so no NumPy release can shift them."""

import functools
import json
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.declaring.homework import Homework
from autograder.language import UserError
from autograder.running.values import decode

WHOLE = "*"


@dataclass
class Reference:
    """One task's record. The values are encoded, as they travel to and from a worker."""

    cases: list[Any]
    results: list[Any]
    stand_ins: dict[str, list[Any]] = field(default_factory=dict)  # a used task's results on these cases
    mistakes: list[dict[str, Any]] = field(default_factory=list)  # id, zh, en, and the results of each spelling
    calls: dict[str, Any] = field(default_factory=dict)  # by task: the recorded calls of its function, or None
    names: list[str] = field(default_factory=list)  # those of the student's file that the probe asks for
    changed: list[str] = field(default_factory=list)  # the inputs that the solution itself changes
    quoted: list[Any] = field(default_factory=list)  # by case: the probe's first call of the task's function
    returns: str = ""  # the field of a probe's result that this call returned, or WHOLE, if it is there at all
    fixed: bool = False  # the results give away an answer that no input changes, as that of `def choice()`

    @property
    def withheld(self) -> bool:
        """Whether this is a student's copy, from which the results of a fixed answer have been left out."""
        return self.fixed and not self.results

    @functools.cached_property
    def inputs(self) -> list[Any]:
        return [decode(case) for case in self.cases]

    @functools.cached_property
    def expected(self) -> list[Any]:
        return [decode(result) for result in self.results]

    def only(self, case: int) -> "Reference":
        """The record of that one case."""
        one = slice(case, case + 1)
        return replace(
            self,
            cases=self.cases[one],
            results=self.results[one],
            stand_ins={id: results[one] for id, results in self.stand_ins.items()},
            mistakes=[m | {"results": [results[one] for results in m["results"]]} for m in self.mistakes],
            quoted=self.quoted[one],
        )


References = dict[str, Reference]


def loads(text: str) -> References:
    return {task: Reference(**{"results": []} | record) for task, record in json.loads(text).items()}


def dumps(references: References) -> str:
    """A line per field, so that a change can be located in a diff."""
    tasks = []
    for task, reference in references.items():
        fields = {name: getattr(reference, name) for name in Reference.__dataclass_fields__}
        lines = [f'  "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in fields.items() if value]
        tasks.append(f' "{task}": {{\n' + ",\n".join(lines) + "\n }")
    return "{\n" + ",\n".join(tasks) + "\n}\n"


@functools.cache
def visible(homework: Homework) -> References:
    try:
        recorded = loads(homework.generated("reference.json"))
    except (ValueError, TypeError, AttributeError):
        raise UserError(
            f"{homework.folder / 'reference.json'} 已损坏。请重新解压作业包，或运行 buquan build。",
            f"{homework.folder / 'reference.json'} is damaged. Unpack the handout again, or run buquan build.",
        ) from None
    if [id for id in recorded if id in homework.tasks] != [id for id in homework.checks if id in homework.tasks]:
        raise UserError(
            f"{homework.name} 的任务变了，请运行 buquan build。",
            f"{homework.name}'s tasks have changed: run buquan build.",
        )
    return recorded

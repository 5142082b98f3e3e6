"""Running a changed copy of a student's function, apart from the run that decides their marks."""

import __future__

import ast
import copy
import functools
import marshal
from collections.abc import Collection

from autograder.declaring.homework import Task
from autograder.declaring.references import Reference
from autograder.explaining.repairs.repair import with_fields
from autograder.judging.attempt import Attempt, Plan
from autograder.judging.verdict import passes
from autograder.reading.program import Program
from autograder.reading.source import Source
from autograder.reading.statements import at_line, parse
from autograder.running.compare import fault
from autograder.running.messages import FILENAME, Outcome
from autograder.running.runner import Runner

_MOST_TURNS = 20_000  # of a function's while loops, in one call


class Halted(Exception):
    """A changed function had to be stopped, and the next might cost as much."""


class Experiment:
    def __init__(
        self, attempt: Attempt, runner: Runner, task: Task, reference: Reference, replaced: Collection[Task]
    ) -> None:
        """`replaced` are the failed tasks whose functions this one calls."""
        self.task, self.reference = task, reference
        self._homework, self._program, self._runner = attempt.homework, attempt.program, runner
        definition = attempt.program.definitions[task.function].node
        self._has_a_while_loop = definition and any(isinstance(node, ast.While) for node in ast.walk(definition))
        self._replaced = replaced

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two files on which every experiment comes out the same."""
        statements = [(s.code, s.verbatim, s.guarded) for s in self._program.statements]
        return self.task, *self._replaced, *statements, *self._program.source.neighbours.items()

    def run(self, function: ast.FunctionDef, reference: Reference) -> Outcome:
        """With `function` in the place of the task's own."""
        if self._has_a_while_loop:
            function = _with_bounded_loops(function)
        module = ast.Module([with_fields(function, decorator_list=[])], [])
        code = compile(module, FILENAME, "exec", __future__.annotations.compiler_flag, dont_inherit=True)
        outcome = self._attempt.run(self.task, reference, Plan(self._replaced, repaired=marshal.dumps(code)))
        if outcome.stopped or (outcome.error and outcome.error.type in ("Overrun", "Stopped", "MemoryError")):
            raise Halted
        return outcome

    def right_parts(self, function: ast.FunctionDef) -> set[tuple[int, object]]:
        """(case, None) for each case that passes, and (case, key) for each field of a dict that is right.

        Each case is run alone, since an exception ends a run.
        """
        right: set[tuple[int, object]] = set()
        for case, expected in enumerate(self.reference.expected):
            alone = self.reference.only(case)
            outcome = self.run(function, alone)
            if passes(self.task, alone, outcome):
                right.add((case, None))
            got = outcome.values[0] if outcome.values else None
            if isinstance(got, dict) and isinstance(expected, dict):
                numeric = [key for key, part in expected.items() if not isinstance(part, str)]
                right |= {(case, key) for key in numeric if not fault(got.get(key), expected[key], self.task.tolerance)}
        return right

    @functools.cached_property
    def _attempt(self) -> Attempt:
        """Of a file that holds only the function, what it needs, and what a repair may call."""
        program = self._program
        imported = [alias for found in program.names.values() for alias in found.aliases if alias in ("np", "tf")]
        wanted = [*self.reference.names, *imported, *self._homework.skeleton.above(self.task.function)]
        kept = program.needed_by(wanted, [program.definitions[self.task.function.partition(".")[0]]])
        text = "\n".join(ast.unparse(s.node) for s in program.statements if s in kept and s.node and not s.guarded)
        source = Source("repair", text, neighbours=program.source.neighbours)
        return Attempt(self._homework, Program(source), self._runner, wanted)


def _with_bounded_loops(function: ast.FunctionDef) -> ast.FunctionDef:
    """A copy that raises StopIteration where a repair has made a loop endless, which is quicker than timing out."""
    function = copy.deepcopy(function)
    start, turn = parse(f"_turns = iter(range({_MOST_TURNS}))\nnext(_turns)").body
    for loop in [node for node in ast.walk(function) if isinstance(node, ast.While)]:
        loop.body.insert(0, at_line(turn, function.lineno))
    function.body.insert(0, at_line(start, function.lineno))
    return function

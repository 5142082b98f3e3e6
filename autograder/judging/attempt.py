"""One student's file for one homework, ready to be run: as an import, as a script, or under a task's probe."""

import ast
import itertools
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograder.declaring.homework import Homework, Task
from autograder.declaring.references import Reference
from autograder.judging import steps
from autograder.judging.recognise import untouched
from autograder.reading.edits import Edits, changes_libraries
from autograder.reading.program import Program
from autograder.reading.skeleton import parameters
from autograder.reading.source import Source
from autograder.reading.statements import Statement
from autograder.running.messages import PROBING, Failure, Job, Load, Outcome, Probe, Replacement, Script, top_names
from autograder.running.probing import RepairProbe
from autograder.running.runner import Runner

_MOST_STOPS = 3  # statements stopped from outside, after which only definitions and imports are run
_SCRIPT_SECONDS = 10.0  # for the lesson's main, to see whether what failed after a rehearsal fails in earnest
_keys = itertools.count()


@dataclass(frozen=True)
class Plan:
    """One way to run a task."""

    replaced: Collection[Task] = ()  # by their stand-ins or their recorded calls
    over_own: bool = False  # laid over what the student's own versions do
    silenced: Collection[Task] = ()  # by a function that returns NaN
    at_last_call: bool = False
    without_stubs: bool = False
    steps: int | None = None  # only so many of the file's statements are run
    record: bool = False
    repaired: bytes = b""  # a compiled `def`, which takes the place of the task's own function


class Rebinding(NamedTuple):
    """Such as `max = 4`, below a function that calls max."""

    steps: int  # so many of the file's statements leave it out
    line: int
    name: str


class Attempt:
    def __init__(self, homework: Homework, program: Program, runner: Runner, names: Iterable[str] = ()) -> None:
        """`names` are those that the probes ask for, besides the graded functions."""
        self.homework, self.program, self._runner = homework, program, runner
        written = [task.id for task in homework.tasks.values() if task.written]
        self.edits = Edits(program, homework.skeleton.program, homework.graded, written)
        self.blank = {function for function in homework.graded if untouched(homework, program, function)}
        self.is_script = self.edits.any and not program.source.cells
        self.statements = self.edits.statements if self.is_script else self._needed(names)
        self.forgiven: set[str] = set()
        self._script = Script(homework.rehearsal)
        self._script_outcome: Outcome | None = None
        self._loads: dict[tuple[bool, int | None], Load] = {}
        self._stopped: dict[int, str] = {}
        self._seconds: dict[int, float] = {}
        self._slow: set[int] = set()
        self._find_imports()
        tried = [task for task in homework.tasks.values() if task.function and task.function not in self.blank]
        if tried:
            runner.expect(self._libraries.union(*(task.libraries for task in tried)), homework.address)

    def run(self, task: Task, reference: Reference, plan: Plan = Plan()) -> Outcome:
        """Probe the task on the reference's cases."""
        replacements = [
            self._replacement(other, reference, plan) for other in plan.replaced if other not in plan.silenced
        ]
        replacements += [Replacement(other.id, []) for other in plan.silenced]
        fields = self.homework.address, task.id, reference.cases, task.seconds, replacements, plan.at_last_call
        probe = RepairProbe(*fields, code=plan.repaired) if plan.repaired else Probe(*fields, plan.record)
        libraries = task.libraries.union(*(self.homework.tasks[id].libraries for id in task.needs))
        imports = {library for other in plan.replaced for library in other.stand_in_libraries}
        return self._do(self._script if plan.at_last_call else None, probe, libraries, imports, plan)

    def script(self) -> Outcome:
        """The file run as a program. One that is the lesson's, but for its graded functions, need not be."""
        if self._script_outcome is None:
            self._script_outcome = (
                self._do(self._script, None, self.homework.libraries) if self.edits.any else Outcome()
            )
        return self._script_outcome

    def stop_rehearsing(self, failure: Failure) -> bool:
        """Run the lesson's main with its own arguments from now on. False if that changes nothing."""
        shortened = [step for step in self.script().rehearsed if step <= failure.step]
        if not (self._script.rehearsal and shortened):
            return False
        self._script = Script({})
        self._seconds |= dict.fromkeys(shortened, _SCRIPT_SECONDS)
        self._start_again()
        return True

    def lengthen_for(self, task: Task) -> bool:
        """Give the task's own limit to each slow statement that its function may need. False if there is none."""
        program, own = self.program, [name.partition(".")[0] for name in self._functions_of(task)]
        feeding = program.needed_by(own)
        variables = program.reach(own) & program.variables
        needed = []
        for step in self._slow - self._seconds.keys():
            statement = self.statements[step]
            touched = program.reach(program.names[statement].reads, apart=self.homework.graded)
            if statement in feeding or variables & touched:
                needed.append(step)
        for step in needed:
            self._seconds[step] = task.seconds
            self._stopped.pop(step, None)
        if needed:
            self._start_again()
        return bool(needed)

    def rebindings(self, task: Task, reference: Reference) -> list[Rebinding]:
        """The first statement after the lesson, and after the function, that assigns to something that the task reads.

        In a notebook, only later cells count, and so does one of the student's that may change such a value in place.
        """
        program = self.program
        owners = [name.partition(".")[0] for name in self._functions_of(task)]
        read = program.reach([*owners, *reference.names]) - set(self.homework.graded)
        in_the_lesson = [s for s in self.edits.statements if s not in self.edits.own or s.defines in owners]
        found = []
        for last in [*in_the_lesson[-1:], *filter(None, [program.definitions.get(task.function)])]:
            end = program.source.end_of_cell(last.line) if program.source.cells else last.last_line
            for statement in self.statements:
                names = read & (program.names[statement].binds | self._handled_in_a_cell(statement))
                if statement.line > end and names:
                    found.append(Rebinding(sum(s.line <= end for s in self.statements), statement.line, min(names)))
                    break
        return list(dict.fromkeys(found))

    def reads_variables(self, task: Task) -> bool:
        return bool(self.program.reach(f.partition(".")[0] for f in self._functions_of(task)) & self.program.variables)

    def parameters(self, function: str) -> list[str]:
        """As the student named them, if the definition compiles."""
        definition = self.program.definitions.get(function)
        if definition and isinstance(definition.node, ast.FunctionDef):
            return parameters(definition.node)
        return self.homework.skeleton.parameters(function)

    def _handled_in_a_cell(self, statement: Statement) -> set[str]:
        """The variables that a student's own statement in a notebook gets hold of, as `shuffle(T)` does."""
        program = self.program
        if not (program.source.cells and statement in self.edits.own):
            return set()
        return program.reach(program.names[statement].reads, apart=self.homework.graded) & program.variables

    def _functions_of(self, task: Task) -> list[str]:
        return [task.function] if task.function else self.homework.graded

    def _needed(self, names: Iterable[str]) -> list[Statement]:
        """All that the student wrote, and as much of the lesson as it reads."""
        tried = [function for function in self.homework.graded if function not in self.blank]
        owners = [function.partition(".")[0] for function in tried]
        kept = self.program.needed_by([*owners, *(name for name in names if name not in self.blank)], self.edits.own)
        return [s for s in self.edits.statements if s in kept and (s in self.edits.own or not s.guarded)]

    def _find_imports(self) -> None:
        found = [self.program.names[statement] for statement in self.statements]
        for path, code in self.program.source.neighbours.items():
            found += Program(Source(path, code.decode(errors="replace"))).names.values()
        modules = {module for names in found for module in names.imports}
        modules |= {"keras"} & {name for names in found for name in names.attributes}  # tf.keras is loaded lazily
        own = top_names(self.program.source.neighbours)
        self.imports = {module for module in modules if module.partition(".")[0] not in own}
        self._neighbours = dict(self.program.source.neighbours) if modules != self.imports else {}
        self._libraries = frozenset(self.imports & self.homework.skeleton.imports)
        self._alone = bool(self._neighbours) or changes_libraries(self.program, self.homework.skeleton.program)

    def _replacement(self, other: Task, reference: Reference, plan: Plan) -> Replacement:
        results = reference.stand_ins.get(other.id, [None] * len(reference.cases)) if other.stand_in else None
        calls = reference.calls.get(other.id) or {"parameters": [], "defaults": {}, "calls": []}
        return Replacement(other.id, self.parameters(other.function), results, calls, plan.over_own)

    def _load(self, plan: Plan) -> Load:
        variant = plan.without_stubs, plan.steps
        if variant not in self._loads:
            noticed = self.homework.graded if self.edits.any else ()
            compiled = steps.compiled(self.program, self.statements[: plan.steps], noticed, plan.without_stubs)
            timed = [
                replace(
                    step,
                    seconds=self._seconds.get(number, step.seconds),
                    stopped=self._stopped.get(number),
                    harmless=self._is_harmless(self.statements[number]),
                )
                for number, step in enumerate(compiled)
            ]
            text, cells = self.program.source.text, bool(self.program.source.cells)
            load = Load(next(_keys), text, tuple(timed), self._neighbours, self.homework.graded, cells, self._alone)
            self._loads[variant] = load
        return self._loads[variant]

    def _is_harmless(self, statement: Statement) -> bool:
        declaration = isinstance(statement.node, ast.FunctionDef | ast.Import | ast.ImportFrom)
        return declaration and statement not in self.edits.own and statement.defines not in self.homework.graded

    def _do(
        self,
        script: Script | None,
        probe: Probe | None,
        libraries: frozenset[str],
        imports: Collection[str] = (),
        plan: Plan = Plan(),
    ) -> Outcome:
        """A statement that takes its worker with it is set aside, and the job is done again without it."""
        while True:
            job = Job(self._load(plan), script, probe)
            outcome = self._runner.run(job, libraries | self._libraries, {*self.imports, *imports})
            if not outcome.stopped or outcome.step == PROBING or outcome.step in self._stopped:
                break
            self._set_aside(outcome.step, outcome.stopped)
        self._slow |= {failure.step for failure in outcome.failures if failure.error.type == "Overrun"}
        self.forgiven.update(outcome.forgiven)
        return outcome

    def _set_aside(self, step: int, reason: str) -> None:
        self._stopped[step] = reason
        if len(self._stopped) >= _MOST_STOPS:
            for number, statement in enumerate(self.statements):
                declares = self.program.names[statement].declares and len(self._stopped) < len(self.statements) / 2
                if number > step and not declares:
                    self._stopped.setdefault(number, reason)
        self._loads.clear()

    def _start_again(self) -> None:
        self._loads.clear()
        self._script_outcome = None

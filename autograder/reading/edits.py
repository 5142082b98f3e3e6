"""What a student has added, changed or deleted outside the graded functions."""

import ast
import copy
from collections.abc import Collection

from autograder.reading.memo import remembered
from autograder.reading.program import Program
from autograder.reading.statements import Statement


class Edits:
    """Statements are matched by their trees, so comments and layout are no edit. Nor is a written answer."""

    def __init__(self, program: Program, lesson: Program, graded: Collection[str], written: Collection[str]) -> None:
        self._program, self._lesson, self._graded = program, lesson, frozenset(graded)
        self.statements = _without_answers(program, written)
        given = [_outline(statement, self._graded) for statement in _without_answers(lesson, written)]
        same_text = {s.code: s for s in lesson.statements if s.verbatim}
        outlines = [_outline(same_text.get(s.code, s), self._graded) for s in self.statements]
        known = set(given)
        self.own = {s for s, outline in zip(self.statements, outlines, strict=True) if outline not in known}
        self.any = outlines != given or _guarded(program) != _guarded(lesson)
        self.errors = [part for s in self.statements for part in (s, *s.methods) if part.error]

    def changed(self, function: str) -> bool:
        """Whether a function that the lesson gives is no longer the lesson's."""
        theirs, ours = self._program.plain_definition(function), self._lesson.definitions[function]
        return theirs is None or _outline(theirs, self._graded) != _outline(ours, self._graded)

    def replacement(self, function: str) -> Statement | None:
        """The student's last statement that binds this name anew, below a `def` that is still the lesson's."""
        definition = self._program.definitions.get(function)
        if definition is None or definition in self.own:
            return None
        later = [s for s in self.statements if s in self.own and s.line > definition.line]
        return next((s for s in reversed(later) if function in self._program.names[s].binds), None)


def changes_libraries(program: Program, lesson: Program) -> bool:
    """Whether the student's code may change a library for good, as np.seterr(…) and plt.rcParams[…] = … do."""
    aliases = {name: module for found in program.names.values() for name, module in found.aliases.items()}

    def acts(of: Program) -> set[str]:
        settings = {name for found in of.names.values() for name in found.settings}
        commands = {name for found in of.names.values() for name in found.commands}
        return settings | {name for name in commands if "matplotlib" not in aliases.get(name.partition(".")[0], "")}

    return any(name.partition(".")[0] in aliases for name in acts(program) - acts(lesson))


@remembered
def _outline(statement: Statement, graded: frozenset[str]) -> str:
    if statement.defines in graded:
        return f"def {statement.defines}"
    node = statement.node
    if isinstance(node, ast.ClassDef):
        owner, node = node.name, copy.copy(node)
        node.body = [ast.Pass() if f"{owner}.{getattr(n, 'name', '')}" in graded else n for n in node.body]
    try:
        return ast.dump(node) if node else statement.code
    except RecursionError:
        return statement.code


def _without_answers(program: Program, written: Collection[str]) -> list[Statement]:
    return [statement for statement in program.statements if statement.assigns not in written]


def _guarded(program: Program) -> int:
    return sum(statement.guarded for statement in program.statements)

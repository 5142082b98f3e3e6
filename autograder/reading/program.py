"""What to run of a student's file: the statements that a function needs, and not the script around them."""

import ast
import builtins
import math
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from autograder.reading.names import names, root
from autograder.reading.source import Source
from autograder.reading.statements import Statement, split

_SETTING = re.compile(r"(^|_)(set|enable|disable|run_functions)")  # np.seterr, tf.config.run_functions_eagerly


@dataclass
class Slice:
    statements: list[Statement]
    reaches: set[str]
    imports: set[str]
    changes_settings: bool


class Program:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = source.text.split("\n")
        self._names = {statement: names(statement) for statement in split(source.text)}
        self.statements = list(self._names)
        self.definitions = {s.defines: s for s in self.statements if s.defines}  # the last of each name
        self._modules = {name: module for n in self._names.values() for name, module in n.aliases.items()}
        self._declared = {name for n in self._names.values() for name in n.declares}
        self._script_lines: dict[tuple[str, ...], float] = {}
        self._touching: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in self._touched(statement):
                self._touching[name].append(statement)

    def binds(self, name: str) -> bool:
        return any(name in self._names[statement].binds for statement in self._touching.get(name, []))

    def plain_definition(self, name: str) -> Statement | None:
        """The `def` of this name, if nothing afterwards wraps or replaces it."""
        definition = self.definitions.get(name)
        return definition if self._needed_for(name, [name])[-1:] == [definition] else None

    def slice(self, wanted: Collection[str], graded: Collection[str], replaced: Collection[str] = ()) -> Slice:
        """What `wanted` needs, where the `replaced` functions are supplied by the grader."""
        kept = {s for s, n in self._names.items() if "*" in n.aliases or "__future__" in n.imports}
        reaches, pending = set(wanted), list(wanted)
        while pending:
            name = pending.pop()
            for statement in [] if name in replaced else self._needed_for(name, graded):
                if statement not in kept:
                    kept.add(statement)
                    pending += self._names[statement].reads - reaches
                    reaches |= self._names[statement].reads
        return Slice(
            [statement for statement in self.statements if statement in kept],
            reaches,
            {module for statement in kept for module in self._names[statement].imports},
            any(name in self._modules for statement in kept for name, _ in self._names[statement].calls_on),
        )

    def _touched(self, statement: Statement) -> set[str]:
        """The names that it binds or changes. On a library, only a setting counts as a change: not plt.show()."""
        found = self._names[statement]
        changed = found.stores_into | {
            n for n, call in found.calls_on if n not in self._modules or _SETTING.search(call)
        }
        touched = found.binds | {name for name in changed if not self._modules.get(name, "").startswith("matplotlib")}
        if not statement.defines:
            for called in found.reads & self.definitions.keys():
                touched |= self._names[self.definitions[called]].binds_when_called
        return touched

    def _needed_for(self, name: str, graded: Collection[str]) -> list[Statement]:
        needed: list[Statement] = []
        is_function = False
        for statement in self._touching.get(name, []):
            found = self._names[statement]
            if statement.defines == name and name not in found.reads:
                needed.clear()  # as in Python, the last definition stands
            if name in found.declares or (name in found.binds and self._assigns_function(statement)):
                is_function = True
            elif (needed or hasattr(builtins, name)) and (statement.error or statement.line >= self._script(graded)):
                continue  # such as a training loop, or `sum = 0` after it
            elif is_function and name in found.binds:
                continue  # such as loss = history[-1]
            needed.append(statement)
        return needed

    def _script(self, graded: Collection[str]) -> float:
        """The line at which the file begins to use the answers. They see the names as they are at that point."""
        if (key := tuple(graded)) not in self._script_lines:
            users = set(graded)
            for statement in self.statements:
                if not self._names[statement].reads.isdisjoint(users):
                    if not (statement.defines or self._assigns_function(statement)):
                        return self._script_lines.setdefault(key, statement.line)
                    users |= self._names[statement].binds
        return self._script_lines.setdefault(key, math.inf)

    def _assigns_function(self, statement: Statement) -> bool:
        """As `sigmoid = np.vectorize(sigmoid)` does, and `loss = loss(X, y, w)` does not."""
        value = statement.node.value if isinstance(statement.node, ast.Assign | ast.AnnAssign) else None
        while isinstance(value, ast.Call) and value.args:
            value = value.args[0]
        if isinstance(value, ast.Name | ast.Attribute):
            return root(value) in self._declared
        return isinstance(value, ast.Lambda)

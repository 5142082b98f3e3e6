"""The names in one graded function, and which of its statements the student wrote."""

import ast
import builtins
import functools
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.reading.blanks import own_lines
from autograder.reading.program import Program
from autograder.reading.skeleton import Skeleton, parameters

_ARRAY_LIBRARIES = ("numpy", "tensorflow", "torch")
_MOST_KEYS = 8


class Scope:
    def __init__(
        self, program: Program, skeleton: Skeleton, function: str, node: ast.FunctionDef, arguments: Mapping[str, Any]
    ) -> None:
        """`arguments` are those of one call, under the lesson's names, with `self.name` for an attribute."""
        self.program, self.skeleton, self.function, self.node = program, skeleton, function, node
        self._arguments = arguments
        self.parameters = [name for name in parameters(node) if name not in ("self", "cls")]
        self.own_lines = own_lines(node, skeleton.given(function))
        self._nodes = [inner for statement in node.body for inner in ast.walk(statement)]
        self._names = [inner for inner in self._nodes if isinstance(inner, ast.Name)]
        self.reads = [name for name in self._names if isinstance(name.ctx, ast.Load)]

    @classmethod
    def of(
        cls, program: Program, skeleton: Skeleton, function: str, arguments: Mapping[str, Any] | None = None
    ) -> "Scope | None":
        """None unless the function is a plain `def` that compiles."""
        node = getattr(program.definitions.get(function), "node", None)
        return cls(program, skeleton, function, node, arguments or {}) if isinstance(node, ast.FunctionDef) else None

    def repaired(self, node: ast.FunctionDef) -> "Scope":
        return Scope(self.program, self.skeleton, self.function, node, self._arguments)

    @functools.cached_property
    def variables(self) -> list[str]:
        """The parameters, and then what the function assigns."""
        assigned = [name.id for name in self._names if isinstance(name.ctx, ast.Store) and name.id != "_"]
        return list(dict.fromkeys([*self.parameters, *assigned]))

    @functools.cached_property
    def unused(self) -> list[str]:
        """The variables on which nothing depends. `y = y.reshape(-1, 1)` is no use of y."""
        idle: set[ast.AST] = set()
        for node in self._nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=target)]):
                    idle.update(part for part in ast.walk(node) if getattr(part, "id", None) == target)
        used = {name.id for name in self.reads if name not in idle}
        return [name for name in self.variables if name not in used]

    @property
    def ignored(self) -> list[str]:
        """The unused parameters, but for those that have a default."""
        defaulted = self.node.args.args[len(self.node.args.args) - len(self.node.args.defaults) :]
        optional = {argument.arg for argument in [*defaulted, *self.node.args.kwonlyargs]}
        return [name for name in self.parameters if name in self.unused and name not in optional]

    @functools.cached_property
    def outside(self) -> list[ast.Name]:
        """Where it reads a value that is neither its own nor offered to it: a global, or an undefined name."""
        files = [*self.program.names.values(), *self.skeleton.program.names.values()]
        inner = {node.arg for node in self._nodes if isinstance(node, ast.arg)}
        inner |= {str(node.name) for node in self._nodes if isinstance(node, ast.FunctionDef | ast.ExceptHandler)}
        known = {"self", "cls", *self.variables, *inner, *self._offered, *dir(builtins)}
        known = known.union(*(found.declares | found.aliases.keys() for found in files))
        answers = {node.id for node in ast.walk(self.skeleton.functions[self.function]) if isinstance(node, ast.Name)}
        known |= answers - self.program.variables  # such as `result`, which the blank has yet to assign
        # A notebook's kernel does not show where a name came from. One that is called is taken for a library's.
        called = {_root(node.func) for node in self._nodes if isinstance(node, ast.Call)}
        return [
            name
            for name in self.reads
            if name.id not in known and (name.id in self.program.variables or not ("*" in known or name.id in called))
        ]

    @property
    def _offered(self) -> set[str]:
        """What the lesson sets above the function. Its data is suspect, though, while a parameter goes unused."""
        lesson, line = self.skeleton.program, self.skeleton.program.definitions[self.function].line
        above = {name for statement, found in lesson.names.items() if statement.line < line for name in found.binds}
        return above & lesson.constants if self.ignored else above

    @functools.cached_property
    def unassigned(self) -> list[str]:
        """The names that it reads, and that neither it nor the file assigns."""
        known = {"self", *self.variables, *dir(builtins)}
        return [name.id for name in self.reads if name.id not in known and not self.program.binds(name.id)]

    # What a repair can build with. Each value is given as code.

    @functools.cached_property
    def held(self) -> list[str]:
        """What its arguments hold: `params['W1']`, `self.centres`."""
        attributes = [name for name in self._arguments if name.startswith("self.")]
        given = zip(self.parameters, self._arguments.values(), strict=False)
        dicts = {name: value for name, value in given if isinstance(value, dict)}
        lookups = [node for node in self._nodes if isinstance(node, ast.Subscript) and _root(node.value) in dicts]
        variables = [node.slice.id for node in lookups if isinstance(node.slice, ast.Name)]  # as in a loop over keys
        items = []
        for name, value in dicts.items():
            keys = variables or [repr(key) for key in value if isinstance(key, str)]
            items += [f"{name}[{key}]" for key in dict.fromkeys(keys[:_MOST_KEYS])]
        return [*attributes, *items]

    def holding(self, name: str) -> list[tuple[str, str]]:
        """Each argument that holds something of this name, with the code that takes it out."""
        found = [(value.partition("[")[0], value) for value in self.held if value.endswith(f"[{name!r}]")]
        owner = self.function.rpartition(".")[0]
        if f"self.{name}" in self.held or (owner and f"{owner}.{name}" in self.skeleton.functions):
            found.append(("self", f"self.{name}"))
        return found

    def values_at(self, node: ast.AST) -> list[str]:
        """The variables that have been assigned by this node's statement, and what the arguments hold."""
        last_line = self.statement_of(node).end_lineno or 0
        assigned = {name.id for name in self._names if isinstance(name.ctx, ast.Store) and name.lineno <= last_line}
        return [name for name in self.variables if name in assigned or name in self.parameters] + self.held

    def values_in(self, node: ast.AST) -> list[str]:
        """The variables, items and attributes that it reads."""
        if isinstance(node, ast.Name):
            return [node.id] if node.id in self.variables else []
        if isinstance(node, ast.Subscript | ast.Attribute) and ast.unparse(node) in self.held:
            return [ast.unparse(node)]
        return list(dict.fromkeys(value for part in ast.iter_child_nodes(node) for value in self.values_in(part)))

    @property
    def masks(self) -> list[ast.Compare]:
        """Its comparisons of the form `labels == j`."""
        return [node for node in self._nodes if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)][:2]

    @functools.cached_property
    def unread(self) -> list[str]:
        """The unused variables, and the parameters and what they hold that the student's own lines never mention."""
        own = [statement for statement in self.statements if not hasattr(statement, "body")]
        read = {value for statement in own for value in self.values_in(statement)}
        holders = {value.partition("[")[0] for value in self.held}
        return [*self.unused, *(value for value in [*self.parameters, *self.held] if value not in read | holders)]

    @property
    def sample_counts(self) -> list[str]:
        return [f"len({name})" for name in self.parameters[:1]]

    @functools.cached_property
    def libraries(self) -> dict[str, str]:
        """By alias, the array libraries that the file imports."""
        aliases = {alias: module for found in self.program.names.values() for alias, module in found.aliases.items()}
        imported = {alias: module for alias, module in aliases.items() if module in _ARRAY_LIBRARIES}
        return {alias: module for alias, module in imported.items() if alias in ("np", "tf", module)}

    def earlier_function(self, arguments: int) -> list[str]:
        """The lesson's nearest function above this one that takes so many arguments, if there is one.

        For a method, it is a method of the same class, as `self.name`.
        """
        owner = self.function.rpartition(".")[0]
        above = [name for name in self.skeleton.above(self.function) if name.rpartition(".")[0] == owner]
        fitting = [name for name in above if len(self.skeleton.parameters(name)) == arguments + bool(owner)]
        return [name.replace(f"{owner}.", "self.") if owner else name for name in fitting if "__" not in name][-1:]

    @property
    def loop_variables(self) -> list[str]:
        loops = [node for node in self._nodes if isinstance(node, ast.For | ast.comprehension)]
        return [name for loop in loops for name in self.values_in(loop.target)]

    @functools.cached_property
    def loop_steps(self) -> dict[str, ast.expr]:
        """By its variable, the step of each loop over range(start, stop, step)."""
        steps = {}
        for node in self._nodes:
            match node:
                case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [_, _, step])):
                    steps[name] = step
        return steps

    # Where a node stands.

    @functools.cached_property
    def statements(self) -> list[ast.stmt]:
        """The student's own."""
        return [node for node in self._nodes if isinstance(node, ast.stmt) and node.lineno in self.own_lines]

    @functools.cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in [self.node, *self._nodes] for child in ast.iter_child_nodes(node)}

    def around(self, node: ast.AST) -> ast.AST:
        """Enough to quote for a student to find a name or a number: the expression or statement that it is in."""
        too_little = (ast.keyword, ast.Tuple, ast.Slice, ast.UnaryOp, ast.Attribute, ast.comprehension, ast.withitem)
        outer = next(outer for outer in self._ancestors(node) if not isinstance(outer, too_little))
        return node if isinstance(outer, ast.stmt) and hasattr(outer, "body") else outer

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(outer for outer in [node, *self._ancestors(node)] if isinstance(outer, ast.stmt))

    def is_in_a_loop(self, node: ast.AST) -> bool:
        return any(isinstance(outer, ast.For | ast.While) for outer in self._ancestors(node))

    def is_in_a_target(self, node: ast.AST) -> bool:
        return any(isinstance(getattr(outer, "ctx", None), ast.Store) for outer in self._ancestors(node))

    def is_in_an_index(self, node: ast.AST) -> bool:
        return any(isinstance(outer, ast.Slice | ast.Tuple) for outer in self._ancestors(node))

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute):
        node = node.value
    return getattr(node, "id", "")

"""Finding a slip by experiment: small repairs of the student's own lines are run until one passes every case.

If none does, those that come nearest are repaired once more, since an answer may hold two slips.
"""

import ast
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.declaring.homework import SECONDS, Finding, Task
from autograder.explaining import findings, slips
from autograder.explaining.repairs import Change, applied, changes
from autograder.explaining.repairs.steps import AS_AN_ARRAY
from autograder.explaining.scope import Scope
from autograder.judging.experiment import Experiment
from autograder.judging.verdict import passes
from autograder.running.messages import Outcome
from autograder.running.runner import Cancelled
from autograder.running.values import digest


class _Budget(NamedTuple):
    """Counts, and not seconds, so that a hint is the same on every machine."""

    first_repairs: int
    halfway: int  # of those, how many are repaired again
    second_repairs: int  # for each of them
    may_delete: bool = True


_USUAL = _Budget(1100, 3, 400)
_WITH_TENSORS = _Budget(200, 3, 120)  # a call takes several times as long
_WITH_FIGURES = _Budget(130, 2, 40)
_WITH_A_LONGER_LIMIT = _Budget(24, 0, 0, may_delete=False)  # such checks are loose, and deleting may pass them
_LEFT_TO_THE_AUTHOR = _Budget(0, 0, 0)
_LONGEST_FUNCTION = 1500  # nodes
_DELETIONS = (
    slips.EXTRA, slips.STEP, slips.OUTERMOST, slips.STATEMENT, slips.CONDITION, slips.LOOKUP, slips.OTHER_STEP,
)  # fmt: skip
# A repair that deletes or bypasses a step turns any slip in it into the recorded mistake "this step is missing".
# These keep all that the student wrote at work, so only they are told without a second repair to bear them out.
_KEEPING = (
    slips.SIGN, slips.ORDER, slips.FUNCTION, slips.LIBRARY, slips.PACKED, slips.HELD, slips.MISSING, slips.LEFT_OUT,
    slips.NOT_AVERAGED, slips.AXIS, slips.NO_AXIS, slips.AXIS_DROPPED, slips.TRANSPOSE, slips.ELEMENTWISE,
    slips.OFF_BY_ONE, slips.SLICE_END, slips.STRIDE, slips.IN_PLACE, slips.NOT_COPIED, slips.ONE_TERM,
)  # fmt: skip


class Located(NamedTuple):
    """A slip, and the lines at which it was made."""

    finding: Finding
    lines: list[int]


class Shown(NamedTuple):
    """What the experiments have shown."""

    slips: list[Located]  # one or two, in the order in which they were mended
    ending: list[Finding]  # what happens once they are

    def moved(self, by: int) -> "Shown":
        """For the same function, so many lines further down."""
        return Shown([Located(slip.finding, [line + by for line in slip.lines]) for slip in self.slips], self.ending)


_searched: dict[object, Shown | None] = {}  # a class repeats its mistakes; lines count from the `def`


@dataclass
class _Tried:
    change: Change
    function: ast.FunctionDef  # as repaired
    outcome: Outcome  # on the one case

    @property
    def deletes(self) -> bool:
        return self.change[0].slip in _DELETIONS

    def leaves_open(self, change: Change) -> bool:
        """Whether that change is worth trying next.

        It is not if it lies beyond a crash; nor if it only reworks this one, which would tell one slip as two.
        """
        crash = self.outcome.error.lines[:1] if self.outcome.error else []
        unreached = [s.lineno for s in self.function.body if crash and s.lineno > crash[0]]
        if unreached and all(_span(repair.old)[0][0] >= unreached[0] for repair in change):
            return False
        if not self.change:
            return True
        replaces_again = change[0].slip is self.change[0].slip and change[0].slip not in (slips.LEFT_OUT, slips.MISSING)
        may_rework = self.deletes or change[0].slip in _DELETIONS or replaces_again
        return not may_rework or not any(_overlap(one.old, other.old) for one in self.change for other in change)


def _span(node: Any) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


def _overlap(one: ast.AST, other: ast.AST) -> bool:
    (start, end), (other_start, other_end) = _span(one), _span(other)
    return start < other_end and other_start < end


def search(experiment: Experiment, scope: Scope, case: int) -> Shown | None:
    """Each repair is first tried on `case`, which the student's own function fails."""
    key, first_line = (case, *experiment.key), scope.node.lineno
    if key not in _searched:
        try:
            shown = _Search(experiment, scope, case).run()
        except Cancelled:
            raise
        except Exception:  # the mark is settled, and neither the machine nor an odd tree may lose it for a hint's sake
            return None
        _searched[key] = shown and shown.moved(-first_line)
    shown = _searched[key]
    return shown and shown.moved(first_line)


def _budget(task: Task) -> _Budget:
    if task.seconds > SECONDS:
        return _LEFT_TO_THE_AUTHOR if task.findings or task.errors else _WITH_A_LONGER_LIMIT
    if any(library.startswith("matplotlib") for library in task.libraries):
        return _WITH_FIGURES
    return _USUAL if task.libraries == {"numpy"} else _WITH_TENSORS


class _Search:
    def __init__(self, experiment: Experiment, scope: Scope, case: int) -> None:
        self._experiment, self._scope, self._task = experiment, scope, experiment.task
        self._whole, self._screen = experiment.reference, experiment.reference.only(case)
        self._budget = _budget(self._task)

    def run(self) -> Shown | None:
        scope = self._scope
        if not self._budget.first_repairs or len(list(ast.walk(scope.node))) > _LONGEST_FUNCTION:
            return None
        own = _Tried([], scope.node, self._experiment.run(scope.node, self._screen))
        if self._is_right(own):
            return None  # the fault lies in what the rest of the file does
        firsts = []
        for first in self._each(scope, own, self._budget.first_repairs):
            if self._is_right(first):
                return Shown([self._located(first, self._is_one_of_several(first, scope))], [slips.ONE_CHANGE])
            firsts.append(first)
        halfway = self._nearest(firsts, own)
        for first in halfway:
            mended = scope.repaired(first.function)
            for second in self._each(mended, first, self._budget.second_repairs):
                if self._is_right(second):
                    last = self._located(second, self._is_one_of_several(second, mended))
                    return Shown([self._located(first), last], [slips.TWO_CHANGES])
        for first in halfway:
            if first.change[0].slip in _KEEPING and (left := self._what_is_left(first)):
                return Shown([self._located(first)], left)
        return None

    def _each(self, scope: Scope, before: _Tried, most: int) -> Iterator[_Tried]:
        """The repairs of the function as it was `before`, each with how it comes out."""
        barred = () if self._budget.may_delete else (*_DELETIONS, slips.ARGUMENT)
        allowed = (change for change in changes(scope) if change[0].slip not in barred and before.leaves_open(change))
        return self._tried(itertools.islice(allowed, most), scope)

    def _tried(self, candidates: Iterable[Change], scope: Scope) -> Iterator[_Tried]:
        for change in candidates:
            function = applied(change, scope.node, scope.parents)
            try:
                yield _Tried(change, function, self._experiment.run(function, self._screen))
            except (SyntaxError, ValueError, TypeError):  # such as a `break` that has left its loop
                continue

    def _is_right(self, tried: _Tried) -> bool:
        if not passes(self._task, self._screen, tried.outcome):
            return False
        return passes(self._task, self._whole, self._experiment.run(tried.function, self._whole))

    def _nearest(self, tried: list[_Tried], own: _Tried) -> list[_Tried]:
        """The few that come nearer than the student's own. Of those that behave alike, the first speaks for all."""
        distinct: dict[str, _Tried] = {}
        for one in [own, *tried]:
            error = one.outcome.error
            distinct.setdefault(str(error.lines) if error else digest([one.outcome.values, one.outcome.changed]), one)
        progress = {key: self._progress(one.outcome) for key, one in distinct.items()}
        start = self._progress(own.outcome)
        nearer = [key for key in distinct if progress[key] > start]
        nearer.sort(key=lambda key: (not distinct[key].deletes, progress[key]), reverse=True)
        deletions = [key for key in nearer if distinct[key].deletes][:1]
        return [distinct[key] for key in dict.fromkeys([*nearer[: self._budget.halfway], *deletions])]

    def _progress(self, outcome: Outcome) -> tuple[bool, bool, float, list[int]]:
        """Larger is nearer: the case passes; only a recorded mistake is left; more is right; it crashes later."""
        if outcome.error:
            return False, False, -1, outcome.error.lines[:1]
        recorded = findings.known_mistake(self._task, self._screen, outcome.values)
        likeness = findings.likeness(outcome.values[0], self._screen.expected[0], self._task.tolerance)
        return passes(self._task, self._screen, outcome), bool(recorded), likeness, []

    def _what_is_left(self, tried: _Tried) -> list[Finding]:
        """Empty, unless the repair has put something right: it may merely have turned one mistake into another."""
        before, after = (self._experiment.right_parts(function) for function in (self._scope.node, tried.function))
        if not before < after:
            return []
        outcome = self._experiment.run(tried.function, self._whole)
        if not outcome.error and (recorded := findings.known_mistake(self._task, self._whole, outcome.values)):
            return [slips.THEN, recorded]
        mended_cases = [case for case, field in after - before if field is None]
        return [slips.SOME_LEFT] if len(mended_cases) > len(self._whole.cases) / 2 else []

    def _is_one_of_several(self, tried: _Tried, scope: Scope) -> bool:
        """Whether another step works in the same place. A sum and a mean both turn an array of one into a number."""
        repair = tried.change[0]
        if repair.slip not in (slips.MISSING, slips.OTHER_STEP) or repair.detail == AS_AN_ARRAY:
            return False
        places = [repair.old for repair in tried.change]
        here = (change for change in changes(scope) if [other.old for other in change] == places)
        rivals = (change for change in here if change[0].slip is repair.slip and change[0].detail != repair.detail)
        return any(map(self._is_right, self._tried(rivals, scope)))

    def _located(self, tried: _Tried, only_the_place: bool = False) -> Located:
        parts, text = [repair.quoted for repair in tried.change], self._scope.program.source.text
        quoted = [ast.get_source_segment(text, part) or ast.unparse(part) for part in parts]
        slip = slips.HERE if only_the_place else tried.change[0].slip
        return Located(slip.at(quoted, tried.change[0].detail), [vars(part)["lineno"] for part in parts])

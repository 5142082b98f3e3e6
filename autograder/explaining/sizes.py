"""The sizes of input for which a function is right, when it fails for every other."""

import ast
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.explaining.scope import Scope
from autograder.language import Text

Size = tuple[int, ...]  # one number, or a whole shape


def limited_to(scope: Scope, arguments: Sequence[Mapping[str, Any]], passing: Collection[int]) -> Finding | None:
    """`arguments` are each case's, and `passing` the numbers of the cases that come out right."""
    cases = [dict(_sizes(case)) for case in arguments]
    shared = [measure for measure in cases[0] if all(measure in case for case in cases)]
    right = [case for number, case in enumerate(cases) if number in passing]
    wrong = [case for number, case in enumerate(cases) if number not in passing]
    if not (right and wrong):
        return None
    return _one_size(scope, shared, right, wrong) or _two_alike(shared, right, wrong)


def _one_size(
    scope: Scope, measures: list[Text], right: list[dict[Text, Size]], wrong: list[dict[Text, Size]]
) -> Finding | None:
    """A few passing cases have sizes in common by chance. So only one that the code spells out is named."""
    spelt = _counts_spelt_out(scope)
    for measure in measures:
        size, others = right[0][measure], sorted({case[measure] for case in wrong})
        divides_them = size not in others and all(case[measure] == size for case in right)
        is_telling = len(right) > 1 or len(size) > 1
        if divides_them and is_telling and set(size) <= spelt:
            *firsts, last = map(_written, others)
            listed = " or ".join(filter(None, [", ".join(firsts), last]))
            return finding(
                "one_size_only",
                f"{measure.zh}是 {_written(size)} 时结果正确，是 {'、'.join([*firsts, last])} 时就不对了。"
                "代码里是不是默认了这个大小？它应该随传进来的参数变化。",
                f"It is right when {measure.en} is {_written(size)}, and fails when it is {listed}. "
                "Does the code take that size for granted? It has to follow the arguments.",
            )
    return None


def _two_alike(measures: list[Text], right: list[dict[Text, Size]], wrong: list[dict[Text, Size]]) -> Finding | None:
    for one, other in itertools.combinations(measures if len(right) > 1 else [], 2):
        if all(case[one] == case[other] for case in right) and all(case[one] != case[other] for case in wrong):
            return finding(
                "two_sizes_confused",
                f"只有{one.zh}和{other.zh}相等时，结果才正确。是不是有一处把其中一个当成了另一个？",
                f"It is right only when {one.en} equals {other.en}. Is one of them used somewhere for the other?",
            )
    return None


def _counts_spelt_out(scope: Scope) -> set[int]:
    """As a number; as the last index, which is one less; or as that of the names into which something is unpacked."""
    counts = set()
    for node in (node for statement in scope.statements for node in ast.walk(statement)):
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            counts.add(len(node.elts))
        if isinstance(node, ast.Constant) and type(node.value) is int:
            around = scope.around(node)
            if isinstance(around, ast.Subscript):
                counts.add(node.value + 1)
            if not isinstance(getattr(around, "op", None), ast.Pow):
                counts.add(node.value)
    return counts


def _sizes(arguments: Mapping[str, Any]) -> Iterator[tuple[Text, Size]]:
    for name, value in arguments.items():
        if type(value) is int:
            yield Text(f"`{name}` ", f"`{name}`"), (value,)
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            rows, columns = Text("行数", "rows"), Text("列数", "columns")
            if name in ("X", "x"):
                rows, columns = Text("样本数（行数）", "samples (rows)"), Text("特征数（列数）", "features (columns)")
            for words, size in zip((rows, columns), value.shape, strict=True):
                yield Text(f"`{name}` 的{words.zh}", f"the number of {words.en} in `{name}`"), (size,)
            yield Text(f"`{name}` 的形状", f"the shape of `{name}`"), value.shape
        elif isinstance(value, list | str) or (isinstance(value, np.ndarray) and value.ndim == 1):
            yield Text(f"`{name}` 的长度", f"the length of `{name}`"), (len(value),)


def _written(size: Size) -> str:
    return "×".join(map(str, size))

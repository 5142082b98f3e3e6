"""The one size of input for which a function is right, when it fails for every other."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.language import Text


def right_for_one_size(
    arguments: Sequence[Mapping[str, Any]], passing: Collection[int], numbers: Collection[object]
) -> Finding | None:
    """`arguments` are each case's, and `numbers` are those written in the function.

    A single passing case differs from the others in many ways. Then only a size that the code spells out is named.
    """
    sizes = [dict(_sizes(case)) for case in arguments]
    for measure in sizes[0]:
        right = {size.get(measure) for case, size in enumerate(sizes) if case in passing}
        wrong = {size.get(measure) for case, size in enumerate(sizes) if case not in passing}
        if len(right) != 1 or not wrong or right & wrong or None in right | wrong:
            continue
        (size,) = right
        if len(passing) > 1 or (isinstance(size, tuple) and set(size) <= set(numbers)):
            others = [_written(other) for other in sorted(wrong, key=lambda other: other or 0)]
            return finding(
                "one_size_only",
                f"{measure.zh}是 {_written(size)} 时结果正确，是 {'、'.join(others)} 时就不对了。"
                "代码里是不是默认了这个大小？它应该随传进来的参数变化。",
                f"It is right when {measure.en} is {_written(size)}, and fails when it is {_either(others)}. "
                "Does the code take that size for granted? It has to follow the arguments.",
            )
    return None


def _sizes(arguments: Mapping[str, Any]) -> Iterator[tuple[Text, Any]]:
    for name, value in arguments.items():
        if type(value) is int:
            yield Text(f"`{name}` ", f"`{name}`"), value
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            rows, columns = Text("行数", "rows"), Text("列数", "columns")
            if name in ("X", "x"):
                rows, columns = Text("样本数（行数）", "samples (rows)"), Text("特征数（列数）", "features (columns)")
            for words, size in zip((rows, columns), value.shape, strict=True):
                yield Text(f"`{name}` 的{words.zh}", f"the number of {words.en} in `{name}`"), size
            yield Text(f"`{name}` 的形状", f"the shape of `{name}`"), value.shape
        elif isinstance(value, list | str) or (isinstance(value, np.ndarray) and value.ndim == 1):
            yield Text(f"`{name}` 的长度", f"the length of `{name}`"), len(value)


def _either(sizes: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(sizes[:-1]), sizes[-1]]))


def _written(size: Any) -> str:
    return "×".join(map(str, size)) if isinstance(size, tuple) else str(size)

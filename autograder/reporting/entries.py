"""A wrong array beside the right one, as two tables in which the entries that differ stand out."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from autograder.explaining.printing import without_noise
from autograder.language import tr
from autograder.running.compare import close_entries

_ROWS, _COLUMNS = 5, 6  # that fit in the picture
_RIGHT, _WRONG, _SAME = "#9ecae1", "#fdba74", "#f3f4f6"


def can_draw(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "biuf" and array.ndim in (1, 2) and array.size > 0


def draw(got: Any, expected: Any, tolerance: float) -> tuple[Figure, str]:
    """The figure, and a remark on it. Large tables are cut to the part round their first difference."""
    same_shape = got.shape == expected.shape
    differs = np.atleast_2d(~close_entries(got, expected, tolerance)) if same_shape else None
    corner = _corner(differs) if differs is not None else (0, 0)
    figure = Figure(figsize=(4.4, 3.6))
    sides = [(tr("参考答案", "reference"), expected, _RIGHT), (tr("你的结果", "yours"), got, _WRONG)]
    for axes, (name, array, colour) in zip(figure.subplots(2, gridspec_kw={"hspace": 0.55}), sides, strict=True):
        axes.set_title(tr(f"{name}，形状 {array.shape}", f"{name}, shape {array.shape}"), fontsize=10, loc="left")
        table = np.atleast_2d(without_noise(array))
        _table(axes, table, np.ones(table.shape, bool) if differs is None else differs, corner, colour)
        axes.tick_params(labelleft=array.ndim == 2)
    figure.subplots_adjust(left=0.08, right=0.98, top=0.92, bottom=0.08)
    if differs is None:
        return figure, tr("两者的形状不同。", "The shapes differ.")
    count = int(differs.sum())
    is_cut = differs.shape[0] > _ROWS or differs.shape[1] > _COLUMNS
    return figure, tr("这里只画了一部分。", "Only a part is drawn. ") * is_cut + tr(
        f"{differs.size} 个数里有 {count} 个不同，用颜色标出。",
        f"The entries that differ are coloured: {count} of {differs.size}.",
    )


def _corner(differs: Any) -> tuple[int, int]:
    row, column = np.argwhere(differs)[0] if differs.any() else (0, 0)
    return max(row - _ROWS + 1, 0), max(column - _COLUMNS + 1, 0)


def _table(axes: Any, table: Any, coloured: Any, corner: tuple[int, int], colour: str) -> None:
    rows = range(corner[0], min(corner[0] + _ROWS, table.shape[0]))
    columns = range(corner[1], min(corner[1] + _COLUMNS, table.shape[1]))
    for row in rows:
        for column in columns:
            fill = colour if coloured[row, column] else _SAME
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=fill, edgecolor="white"))
            axes.text(column, row, f"{float(table[row, column]):.4g}", ha="center", va="center", fontsize=8)
    axes.set(
        xticks=columns, xlim=(columns[0] - 0.5, columns[-1] + 0.5), yticks=rows, ylim=(rows[-1] + 0.5, rows[0] - 0.5)
    )
    axes.tick_params(length=0, labelsize=8, colors="gray")
    axes.set_frame_on(False)

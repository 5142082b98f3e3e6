"""Draw data.xls and data_test.xls again: python data/make_synthetic.py (needs the `dev` extra)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xlwt

HEADER = ["身高（米）", "月薪（元）", "是否喜欢（1 = 是，0 = 否）"]
SHARE_OF_ONES = 0.4
MEAN = np.array([[1.694, 4459], [1.814, 8504]])  # a row per class: height, salary
SPREAD = np.array([[0.095, 2153], [0.080, 1756]])


def draw(path: Path, rows: int, rng: np.random.Generator) -> None:
    labels = rng.permutation(np.arange(rows) < SHARE_OF_ONES * rows).astype(int)
    features = rng.normal(MEAN[labels], SPREAD[labels])
    book = xlwt.Workbook(encoding="utf-8")
    sheet = book.add_sheet("synthetic")
    samples: list[Sequence[object]] = [
        [round(h, 2), max(round(s), 500), y] for (h, s), y in zip(features.tolist(), labels.tolist(), strict=True)
    ]
    for row, cells in enumerate([HEADER, *samples]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


if __name__ == "__main__":
    generator = np.random.default_rng(2)
    draw(Path(__file__).with_name("data.xls"), 50, generator)
    draw(Path(__file__).with_name("data_test.xls"), 50, generator)

"""The table reader: any usual way of saving a sheet gives the same numbers, or a message that names the cell."""

import re

import numpy as np
import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from support import write

from autograder.language import UserError
from autograder.lesson import read_samples

ROWS = [[1.7, 4704.5, 0], [1.85, 10138, 1], [1.625, 5490, 0]]
CLEAN = "身高,月薪,喜欢\n1.7,4704.5,0\n1.85,10138,1\n1.625,5490,0\n"


def save(path, rows):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        book.add_sheet("empty")
        sheet = book.add_sheet("data")
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                sheet.write(r, c, cell)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("gbk"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";")
        .replace(".", ",")
        .replace("身高", "Größe")
        .replace("月薪;喜欢", "Lohn;mag")
        .encode("cp1252"),
        "第二次作业，2027\n\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("10138", '"10,138"').replace(",", ", ").replace(', "10, 138"', ',"10,138"'),
        CLEAN.replace("1.7", "１．７"),
        CLEAN.partition("\n")[2],
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_csv_as_people_save_it(tmp_path, content):
    assert read_samples(write(tmp_path / "a.csv", content), 2).tolist() == ROWS


@pytest.mark.parametrize("name", ["a.xls", "a.xlsx"])
def test_workbooks_with_a_title_gaps_and_text_numbers(tmp_path, name):
    rows = [
        ["数据", 2027],
        [],
        ["", "身高", "月薪", "喜欢"],
        ["", *ROWS[0]],
        [],
        *(["", *map(str, row)] for row in ROWS[1:]),
    ]
    path = save(tmp_path / name, rows)
    assert read_samples(path, 2).tolist() == ROWS
    assert read_samples(path.rename(tmp_path / "misnamed.csv"), 2).tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("10138", ""), "row 3, column 2: the cell is empty"),
        (CLEAN.replace("1.7,4704.5,0", "高,,"), "row 2, column 1"),
        (CLEAN.partition("\n")[2].replace("1.7,4704.5", "?,?"), "row 1, column 1"),
        (CLEAN.replace("10138", "nan"), 'row 3, column 2: "nan" is not a number'),
        (CLEAN.replace("10138,1", "10138,2"), "row 3, column 3: a label is 0 or 1"),
        (CLEAN.replace("10138,1", "10138,0"), "column 3: every row has 0: there is only one class"),
        (re.sub(r"1\.\d+", "1.7", CLEAN), "column 1: every row has 1.7"),
        ('h;s;y\n170;"4,704";0\n180;5000;1\n', "may mean 4704 or 4.704"),
        ("a,b\n1,0\n2,1\n", "needs 3 columns"),
        ("\n\n", "empty"),
        (b"PK\x03\x04 xl/ broken", "damaged"),
        (b"%PDF-1.7", "PDF"),
        ("1,2,0\n" * 1_000_001, "too large"),
    ],
    ids=range(13),
)
def test_a_doubtful_sheet_is_an_error_that_names_the_place(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read_samples(write(tmp_path / "a.csv", content), 2)


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "a.csv"


number = st.integers(-(10**8), 10**8).map(lambda n: n / 100)


@given(
    rows=st.lists(st.tuples(number, number, st.sampled_from([0, 1])), min_size=1, max_size=8),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_any_numbers_survive_any_style(sheet, rows, style, encoding, newline):
    delimiter, mark = style
    lines = [["身高", "月薪", "标签"], *([str(cell).replace(".", mark) for cell in row] for row in rows)]
    write(sheet, newline.join(map(delimiter.join, lines)).encode(encoding))
    np.testing.assert_array_equal(read_samples(sheet, 2, training=False), rows)


@given(content=st.binary(max_size=60) | st.text('01.,;"\n e-高\0', max_size=60).map(str.encode))
def test_any_bytes_give_finite_numbers_or_a_message(sheet, content):
    try:
        samples = read_samples(write(sheet, content), 2)
    except UserError as error:
        assert "a.csv" in str(error)
    else:
        assert np.isfinite(samples).all()

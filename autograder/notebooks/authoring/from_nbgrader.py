"""Reading a source notebook of nbgrader's, with its default markers or ones like them."""

import re
from dataclasses import replace

from autograder.notebooks.authoring.draft import Draft, Refused, points_of
from autograder.notebooks.model import Kind, Notebook, Score, Test
from autograder.reading.cells import Cell

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"
_AUTOTEST = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)
_REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_OWN_WORDS = {"HIDDEN TESTS": "hidden|secret|private|隐藏", "SOLUTION": "solution|答案"}
_OWN_EDGES = {"BEGIN": "begin|start|开始", "END": "end|结束"}


def read(file: str, cells: list[Cell]) -> Draft:
    draft = Draft(Notebook(file, "nbgrader", [], {}))
    for number, cell in enumerate(cells, 1):
        try:
            _add(draft, _with_usual_markers(cell))
        except Refused as refusal:
            raise Refused(f"第 {number} 格：{refusal}", f"cell {number}: {refusal}") from None
    return draft


def _with_usual_markers(cell: Cell) -> Cell:
    """A course may have markers of its own, such as "# start hidden". What stands between them is not handed out."""
    source = cell.source
    for region, words in _OWN_WORDS.items() if cell.kind == "code" else ():
        usual, counts = source, set()
        for edge, edges in _OWN_EDGES.items():
            marker = (
                rf"(?im)^([ \t]*)#[^\w\n]*(?:(?:{edges})[ _-]?(?:{words})|(?:{words}).{{0,7}}?(?:{edges})).{{0,12}}$"
            )
            usual, count = re.subn(marker, rf"\1### {edge} {region}", usual)
            counts.add(count)
        if len(counts) == 1 and f"BEGIN {region}" not in source:
            source = usual
    return replace(cell, source=source)


def _add(draft: Draft, cell: Cell) -> None:
    _check_markers(cell)
    role, is_code = cell.nbgrader, cell.kind == "code"
    stub = CODE_STUB if is_code else TEXT_STUB
    unsolved = _cut(cell.source, "SOLUTION", stub)
    if role.get("solution") and "BEGIN SOLUTION" not in cell.source:
        unsolved = stub
    released = _cut(_cut(unsolved, "HIDDEN TESTS"), "MARK SCHEME")
    kind = _kind(cell)
    task = _declare(draft, cell, written=kind is not Kind.TEST) if role.get("grade") or role.get("task") else ""
    source = {Kind.TEST: unsolved, Kind.ANSWER: _cut(cell.source, "HIDDEN TESTS")}.get(kind, released)
    added = draft.add(_protected(replace(cell, source=source if is_code else cell.source)), kind, released, task)
    if kind is Kind.TEST:
        added.test = Test(hidden="BEGIN HIDDEN TESTS" in cell.source, points=draft.notebook.tasks[task].points)


def _kind(cell: Cell) -> Kind:
    role = cell.nbgrader
    if cell.kind != "code":
        return Kind.TEXT
    if role.get("solution"):
        return Kind.ANSWER
    if role.get("grade"):
        return Kind.TEST
    if "BEGIN SOLUTION" in cell.source:
        return Kind.ANSWER
    return Kind.LOCKED if role.get("locked") else Kind.GIVEN


def _declare(draft: Draft, cell: Cell, written: bool) -> str:
    id = str(cell.nbgrader.get("grade_id") or "")
    if not id or id in draft.notebook.tasks:
        raise Refused(f"grade_id {id!r} 是空的，或与别的格子重复", f"its grade_id {id!r} is empty, or is used twice")
    points = cell.nbgrader.get("points") or 0
    if isinstance(points, str) and re.fullmatch(r"\d+\.?\d*", points):  # early versions stored it as text
        points = float(points)
    draft.notebook.tasks[id] = Score(id, points_of(points), written)
    return id


def _protected(cell: Cell) -> Cell:
    """With the metadata by which Jupyter keeps a student from deleting or editing it."""
    role = cell.nbgrader
    if not any(role.get(name) for name in ("solution", "grade", "locked")):
        return cell
    locks = {"deletable": False} if role.get("solution") else {"deletable": False, "editable": False}
    return replace(cell, metadata=cell.metadata | locks | {"nbgrader": role | {"cell_type": cell.kind}})


def _check_markers(cell: Cell) -> None:
    if cell.kind == "code" and _AUTOTEST.search(cell.source):
        raise Refused(
            "不支持 AUTOTEST。请先运行 nbgrader generate_assignment --source_with_tests，"
            "再复制 source_with_tests/ 里的文件夹",
            "AUTOTEST is not supported. Run nbgrader generate_assignment --source_with_tests, "
            "and copy the folder from source_with_tests/",
        )
    for region in _REGIONS:
        markers = " ".join(re.findall(rf"(BEGIN|END) {region}", cell.source))
        if not re.fullmatch(r"(BEGIN END ?)*", markers):
            raise Refused(f"BEGIN {region} 和 END {region} 不成对", f"BEGIN {region} and END {region} are not in pairs")


def _cut(source: str, region: str, stub: str = "") -> str:
    """With each marked region replaced by the stub, at the marker's indent."""
    kept, inside = [], False
    for line in source.split("\n"):
        if f"BEGIN {region}" in line:
            inside = True
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + part for part in stub.splitlines()]
        elif f"END {region}" in line:
            inside = False
        elif not inside:
            kept.append(line)
    return "\n".join(kept)

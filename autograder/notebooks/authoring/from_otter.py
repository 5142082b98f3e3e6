"""Reading a master notebook of Otter Assign's."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.notebooks.authoring import otter_cases
from autograder.notebooks.authoring import otter_markup as markup
from autograder.notebooks.authoring.draft import Draft, Refused, points_of
from autograder.notebooks.model import Kind, Notebook, Score
from autograder.reading.cells import Cell

TEXT_STUB = "_Type your answer here, replacing this text._"
_UNSUPPORTED = ("plugins", "student_files", "score_threshold", "grade_from_log")
_SEEDING = "__import__('numpy').random.seed({0}); __import__('random').seed({0})"


def is_otters(cells: list[Cell]) -> bool:
    return any(markup.directive(cell) for cell in markup.unfenced(cells))


def read(path: Path, cells: list[Cell]) -> Draft:
    cells = list(markup.unfenced(cells))
    reader = _Reader(path.name, _configuration(path.parent, cells))
    for cell in cells:
        try:
            reader.take(cell)
        except Refused as refusal:
            where = reader.question.get("name") or repr(cell.source[:30])
            raise Refused(f"{where}：{refusal}", f"{where}: {refusal}") from None
    return reader.finished()


def _configuration(folder: Path, cells: list[Cell]) -> dict[str, Any]:
    """The assignment's, with the keys under `generate` beside its own."""
    config: dict[str, Any] = {}
    for cell in cells:
        if markup.directive(cell) == "assignment config":
            config |= markup.settings(cell.source)
    if file := config.get("config_file"):
        if not (folder / str(file)).is_file():
            raise Refused(f"找不到 config_file {file}", f"its config_file, {file}, is missing")
        config = markup.settings((folder / str(file)).read_text("utf-8-sig", "replace")) | config
    for key in _UNSUPPORTED:
        if config.get(key) or _section(config, "generate").get(key):
            raise Refused(f"不支持 Otter 的 {key}", f"Otter's {key} is not supported")
    return config


def _section(config: dict[str, Any], key: str) -> dict[str, Any]:
    return config[key] if isinstance(config.get(key), dict) else {}


class _Reader:
    def __init__(self, file: str, config: dict[str, Any]) -> None:
        self._config, self._draft = config, Draft(Notebook(file, "otter", [], {}))
        self._blocks: list[str] = []  # those that are open, outermost first
        self.question: dict[str, Any] = {}
        self._cases: list[otter_cases.Case] = []
        self._has_prompt = False

    def take(self, cell: Cell) -> None:
        edge, _, block = markup.directive(cell).partition(" ")
        if edge == "begin":
            self._begin(block, cell)
        elif edge == "end":
            self._end(block)
        elif not edge:
            self._content(cell, self._blocks[-1] if self._blocks else "")

    def finished(self) -> Draft:
        if self._blocks:
            name = self.question["name"]
            raise Refused(
                f"{name} 缺少 # END {self._blocks[-1].upper()}", f"{name} lacks # END {self._blocks[-1].upper()}"
            )
        draft, generate, seed = self._draft, _section(self._config, "generate"), _section(self._config, "seed")
        draft.files = list(map(str, self._config.get("files") or []))
        draft.private_files = list(map(str, self._config.get("autograder_files") or []))
        variable = seed.get("variable") or generate.get("seed_variable")
        value = seed.get("autograder_value") if seed.get("variable") else generate.get("seed")
        if isinstance(value, int):
            draft.notebook.prelude = f"{variable} = {value}" if variable else _SEEDING.format(value)
        automatic = [score for score in draft.notebook.tasks.values() if not score.written]
        total = sum(score.points for score in automatic)
        if total and generate.get("points_possible") is not None:
            for score in automatic:
                score.points *= points_of(generate["points_possible"]) / total
        return draft

    def _begin(self, block: str, cell: Cell) -> None:
        if self._blocks != ([] if block == "question" else ["question"]):
            raise Refused(f"# BEGIN {block.upper()} 不能放在这里", f"# BEGIN {block.upper()} cannot stand here")
        self._blocks.append(block)
        self._has_prompt |= block == "prompt"
        if block == "question":
            self.question, self._cases, self._has_prompt = markup.settings(cell.source), [], False
            if not self.question.get("name"):
                raise Refused("这道题没有 name", "this question has no name")
            if self.question.get("manual"):
                points = self.question.get("points")
                self._declare(self._written, points_of(1 if points is None else points), written=True)

    def _end(self, block: str) -> None:
        if self._blocks[-1:] != [block]:
            raise Refused(f"# END {block.upper()} 没有对应的 BEGIN", f"# END {block.upper()} has no BEGIN")
        self._blocks.pop()
        if block == "question":
            if self._written and not any(cell.task == self._written for cell in self._draft.notebook.cells):
                self._draft.add(Cell("markdown", ""), Kind.TEXT, None, self._written)
            self._add_tests()
            self.question = {}

    @property
    def _written(self) -> str:
        """The question's id, if a person marks it."""
        return str(self.question["name"]) if self.question.get("manual") else ""

    def _content(self, cell: Cell, block: str) -> None:
        cell = replace(cell, source=markup.without_ignored(cell.source))
        task = self._written if block in ("solution", "prompt") else ""
        if block == "tests":
            by_display = _section(self._config, "tests").get("ok_format", True)
            self._cases += [otter_cases.read_case(cell, by_display)] if cell.kind == "code" else []
        elif cell.kind == "code":
            released = markup.without_solution(cell.source)  # outside a solution block too, where Otter would leak it
            is_answer = block in ("solution", "prompt") or "SOLUTION" in cell.source
            self._draft.add(cell, Kind.ANSWER if is_answer else Kind.GIVEN, self._reseeded(released), task)
        elif block != "solution" or "otter_include" in cell.tags:
            self._draft.add(cell, Kind.TEXT, cell.source, task)
        else:  # a model answer
            asks = task and not self._has_prompt
            self._draft.add(cell, Kind.TEXT, TEXT_STUB if asks else None, task)
            self._has_prompt = True

    def _reseeded(self, code: str) -> str:
        seed = _section(self._config, "seed")
        if not seed.get("variable"):
            return code
        assignment = rf"^([ \t]*{re.escape(str(seed['variable']))})\s*=.*"
        return re.sub(assignment, lambda found: f"{found[1]} = {seed.get('student_value')}", code, flags=re.MULTILINE)

    def _add_tests(self) -> None:
        """At the end of the question, where Otter's check cell stands."""
        if not self._cases:
            return
        name, points = str(self.question["name"]), otter_cases.shares(self.question.get("points"), self._cases)
        ids = [f"{name}-{number}" for number in range(1, len(points) + 1)]
        scores = dict(zip(ids, points, strict=True))
        if self.question.get("all_or_nothing"):
            scores = {f"{name}-tests" if self._written else name: sum(points)}
            ids = [*scores] * len(ids)
        for id, share in scores.items():
            self._declare(id, share, written=False)
        first = len(self._draft.notebook.cells)
        for id, case in zip(ids, self._cases, strict=True):
            stored = Cell("code", case.code, metadata={"deletable": False, "editable": False})
            self._draft.add(stored, Kind.TEST, None if case.test.hidden else _as_cell(id, case), id).test = case.test
        self._draft.notebook.cells[first].ids.insert(0, f"otter:{name}")

    def _declare(self, id: str, points: float, written: bool) -> None:
        if id in self._draft.notebook.tasks:
            raise Refused("有两道题同名", "two questions have this name")
        self._draft.notebook.tasks[id] = Score(id, points, written)


def _as_cell(id: str, case: otter_cases.Case) -> str:
    """A public test, which students run without Otter."""
    expected = (case.test.displays or "").strip().replace("\n", "\n# ")
    aim = f"应显示 / should show: {expected}" if expected else "应不报错 / should raise no error"
    return f"# {id} {aim}\n{case.code}"

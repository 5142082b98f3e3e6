"""An instructor's solution/<name>/: its source notebooks, and the files beside them."""

import functools
import hashlib
import re
from collections import Counter
from pathlib import Path

from autograder.declaring.course import Course
from autograder.language import UserError
from autograder.notebooks.authoring import from_nbgrader, from_otter
from autograder.notebooks.authoring.draft import Draft, Refused
from autograder.notebooks.homework import read_built
from autograder.notebooks.model import Built
from autograder.reading.cells import Cell, read_notebook

_OLD_OTTER = re.compile(r"```\s*\n\s*BEGIN QUESTION")


class Folder:
    def __init__(self, course: Course, name: str) -> None:
        self.name, self.path = name, course.solution / name
        self.built_path = course.solution / "built" / f"{name}.json"  # with the answers and the hidden tests
        self.public_path = course.checks / name / "notebooks.json"

    @functools.cached_property
    def files(self) -> dict[str, Path]:
        """All that are not hidden, by their paths in the folder."""
        paths = {path.relative_to(self.path).as_posix(): path for path in sorted(self.path.rglob("*"))}
        hidden = re.compile(r"(^|/)(\.|__pycache__/)")
        return {name: path for name, path in paths.items() if path.is_file() and not hidden.search(name)}

    @functools.cached_property
    def digest(self) -> str:
        return digest(ascii([(name, digest(path.read_bytes())) for name, path in self.files.items()]).encode())

    def current(self) -> Built:
        """As it was built, if nothing in it has changed since."""
        if not self.path.is_dir():
            raise UserError(
                f"缺少 solution/{self.name}/。如果不再要这份作业，请删除 {self.public_path.parent}。",
                f"solution/{self.name}/ is missing. If it is no longer wanted, delete {self.public_path.parent}.",
            )
        built = read_built(self.built_path)
        if built.digest != self.digest:
            raise UserError(
                f"solution/{self.name}/ 改过了，生成的文件已经过时。请先运行 buquan build。",
                f"solution/{self.name}/ has changed since it was built. Run buquan build first.",
            )
        return built

    def drafts(self) -> list[Draft]:
        """nbgrader releases every notebook in the folder, and Otter only its own."""
        names = [name for name in self.files if name.endswith(".ipynb") and "/" not in name]
        drafts = [self._read(name) for name in names]
        if any(draft.notebook.tool == "otter" for draft in drafts):
            drafts = [draft for draft in drafts if draft.notebook.tool == "otter" or draft.notebook.tasks]
        if not any(cell.task or cell.source != cell.released for draft in drafts for cell in draft.notebook.cells):
            raise UserError(
                f"solution/{self.name}/ 里没有带 nbgrader 或 Otter 标记的源 notebook。",
                f"solution/{self.name}/ has no source notebook with nbgrader's or Otter's markings.",
            )
        _tell_ids_apart(drafts)
        return drafts

    def _read(self, name: str) -> Draft:
        shown = f"solution/{self.name}/{name}"
        cells, metadata = read_notebook(shown, self.files[name].read_bytes())
        try:
            _check_kind(cells, metadata)
            return (
                from_otter.read(self.files[name], cells)
                if from_otter.is_otters(cells)
                else from_nbgrader.read(name, cells)
            )
        except Refused as refusal:
            raise UserError(f"{shown}：{refusal}。", f"{shown}: {refusal}.") from None


def digest(content: bytes) -> str:
    """Line endings aside, which git may change."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def _check_kind(cells: list[Cell], metadata: dict[str, object]) -> None:
    kernel = metadata.get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if not language.lower().startswith("python"):
        raise Refused(f"只支持 Python，不支持 {language}", f"only Python is supported, and not {language}")
    if any(cell.kind == "markdown" and _OLD_OTTER.search(cell.source) for cell in cells):
        raise Refused(
            "不支持 Otter 的旧格式（v0，题目写在 Markdown 格里）。请先转换成 v1",
            "Otter's old format (v0), with questions in Markdown cells, is not supported. Convert it to v1",
        )
    is_released = any("grader.check(" in cell.source for cell in cells) and "otter" in metadata
    if is_released and not from_otter.is_otters(cells):
        raise Refused(
            "这是 otter assign 生成的文件。请改用它的源 notebook",
            "this is what otter assign wrote. Use the master notebook that it was made from",
        )


def _tell_ids_apart(drafts: list[Draft]) -> None:
    """An id that two notebooks share gets each one's name before it."""
    counts = Counter(id for draft in drafts for id in draft.notebook.tasks)
    for notebook in (draft.notebook for draft in drafts):
        stem = notebook.file.removesuffix(".ipynb")
        renamed = {id: f"{stem}.{id}" if counts[id] > 1 else id for id in notebook.tasks}
        notebook.tasks = {renamed[id]: score for id, score in notebook.tasks.items()}
        for cell in notebook.cells:
            cell.task = renamed.get(cell.task, "")

"""A solution file: its blanks, the skeleton cut from it, and mistakes in how it was authored."""

import ast
import functools
import itertools
import keyword
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring import lessons
from autograder.authoring.lessons import BEGIN, END
from autograder.declaring.course import Course
from autograder.declaring.homework import AuthoringError, Homework, Task
from autograder.language import UserError, tr
from autograder.reading.blanks import MARK, STUB
from autograder.reading.program import Program
from autograder.reading.source import Source
from autograder.reading.statements import syntax_error
from autograder.running.probes import returned

Blank = tuple[int, int]  # the line numbers of a pair of markers

_KINDS = r"(BEGIN|END)[\s_]*(SOLUTION|HIDDEN[\s_]*TESTS?|MARK[\s_]*SCHEME)\b"
# nbgrader finds its markers anywhere in a line, and Otter cuts a line that ends in # SOLUTION.
_MARKER = re.compile(rf"{_KINDS}|(?i:^[\s#=]*{_KINDS}[\s#=]*$)|#\s*(HASHED\s+)?AUTOTEST\b|#\s*SOLUTION\b")
_ANSWER_CELL = re.compile(r'# %%.*"solution":\s*true')


class Solution:
    def __init__(self, homework: Homework, path: Path) -> None:
        self.homework, self.path = homework, path
        self.written = [task.id for task in homework.tasks.values() if task.written]
        _check_written_ids(homework)
        self.cells = lessons.read_cells(path, self.written) if path.suffix == ".ipynb" else None
        try:
            self.text = lessons.as_text(self.cells, self.written) if self.cells else path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise AuthoringError(path, 1, "请把它存为 UTF-8 编码", "save it as UTF-8") from None
        if error := syntax_error(self.text):
            raise self.error(error.lineno or 1, error.msg, error.msg)
        self.blanks = list(self._marked())
        self._check_markers_are_inside()
        _check_tasks(self)
        self._check_blanks()

    @functools.cached_property
    def program(self) -> Program:
        return self.as_program(self.text)

    @functools.cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        return {name: s.node for name, s in self.program.definitions.items() if isinstance(s.node, ast.FunctionDef)}

    def as_program(self, text: str) -> Program:
        return Program(Source(f"{self.homework.name}.py", text))

    def skeleton(self) -> str:
        in_words = [blank for id in self.written for blank in self.blanks_in(id)]
        return _filled(self.text, {blank: MARK if blank in in_words else STUB for blank in self.blanks})

    def student_notebook(self) -> str | None:
        """If the solution is a notebook, the same without its answers."""

        def cut(source: str) -> str:
            stub = MARK if any(re.search(rf"^{id}\s*=", source, re.MULTILINE) for id in self.written) else STUB
            return re.sub(rf"{BEGIN}.*?{END}", stub, source, flags=re.DOTALL)

        return lessons.for_students(self.cells, self.written, cut) if self.cells else None

    def blanks_in(self, name: str) -> list[Blank]:
        """Of a function, a method, or the string that answers a written question."""
        answers = (statement for statement in self.program.statements if statement.assigns == name)
        holder = next(answers, None) if name in self.written else self.program.definitions.get(name)
        if holder is None:
            return []
        return [blank for blank in self.blanks if holder.line < blank[0] <= holder.last_line]

    def answer(self, blank: Blank) -> str:
        return textwrap.dedent("\n".join(self.program.lines[blank[0] : blank[1] - 1]))

    def with_answer(self, function: str, answer: str) -> str:
        """With `answer` in place of everything from the function's first blank to its last."""
        blanks = self.blanks_in(function)
        return _filled(self.text, {(blanks[0][0], blanks[-1][1]): answer})

    def with_each_blank(self, function: str, code: str) -> str:
        return _filled(self.text, dict.fromkeys(self.blanks_in(function), code))

    def with_edit(self, function: str, old: str, new: str) -> str | None:
        """With the function's last `old` replaced, if it has one."""
        node, lines = self.functions[function], [line + "\n" for line in self.program.lines]
        before, found, after = "".join(lines[node.lineno - 1 : node.end_lineno]).rpartition(old)
        return "".join([*lines[: node.lineno - 1], before, new, after, *lines[node.end_lineno :]]) if found else None

    def error(self, line: int, zh: str, en: str) -> AuthoringError:
        if self.cells is None:
            return AuthoringError(self.path, line, zh, en)
        lines = self.text.split("\n")[:line]
        cell, quoted = sum(bool(re.match(r"# %%( |$)", text)) for text in lines), lines[-1].strip()[:60]
        return AuthoringError(self.path, 1, f"第 {cell} 格（{quoted}）：{zh}", f"cell {cell} ({quoted}): {en}")

    def _marked(self) -> Iterator[Blank]:
        """Whatever any tool would take for a marker is one of ours, or is refused."""
        begin = None
        for number, line in enumerate([*self.text.split("\n"), BEGIN], 1):
            if not _MARKER.search(line):
                continue
            if line.strip() not in (BEGIN, END):
                raise self.error(number, *_misplaced(line))
            if line.strip() == BEGIN and begin:
                raise self.error(begin, f"缺少对应的 {END}", f"this marker has no {END}")
            if line.strip() == END and not begin:
                raise self.error(number, f"缺少对应的 {BEGIN}", f"this marker has no {BEGIN}")
            if begin:
                yield begin, number
            begin = None if begin else number

    def _check_markers_are_inside(self) -> None:
        for name in self.homework.graded:
            definition = self.program.definitions.get(name)
            for begin, end in self.blanks:
                if definition and begin < definition.line < end:
                    raise self.error(
                        begin,
                        f"这对标记括住了整个 {name}。请把它们移到函数里面，让学生拿到 def 那一行和函数说明",
                        f"these markers enclose the whole of {name}. Move them inside its body, so that students get "
                        "its def line and its description",
                    )

    def _check_blanks(self) -> None:
        graded = {blank for name in [*self.homework.graded, *self.written] for blank in self.blanks_in(name)}
        for blank in self.blanks:
            if blank not in graded:
                raise self.error(blank[0], "这处空白不在任何被打分的函数里", "this blank is in no graded function")
        if error := syntax_error(self.skeleton()):
            line = next((b[0] for b in self.blanks if syntax_error(_filled(self.text, {b: STUB}))), error.lineno or 1)
            raise self.error(line, "挖掉这处空白后无法编译", "the file does not compile with this blank cut out")
        lines = self.program.lines
        starts = [number for number, line in enumerate(lines, 1) if re.match(r"# %%( |$)", line)]
        for first, following in itertools.pairwise([*starts, len(lines) + 1]):
            if _ANSWER_CELL.match(lines[first - 1]) and not any(first < begin < following for begin, _ in self.blanks):
                raise self.error(
                    min(first + 1, len(lines)),
                    "这是 nbgrader 的答案格，却没有标出答案。"
                    f"请用 {BEGIN} 和 {END} 括住答案，或用 homework.written 声明它",
                    f"this is an nbgrader answer cell with no answer marked. Put {BEGIN} and {END} round the answer, "
                    "or declare it with homework.written",
                )


def solutions(course: Course, names: list[str] | None) -> list[Solution]:
    """Of the named homeworks, or of all, those that have a checks.py."""
    if not course.solution.is_dir():
        raise UserError(
            "这个命令需要 solution/，请在课程的文件夹里运行（buquan init 可以新建一个）。"
            "安装包和学生的作业包都不含答案。",
            "This command needs solution/: run it in a course's folder (buquan init starts one). "
            "The wheel and the handout hold no answers.",
        )
    for path in [*course.solution.glob("*.py"), *course.solution.glob("*.ipynb")]:
        if path.stem not in course.homeworks and b"BEGIN SOLUTION" in path.read_bytes():
            checks = (course.checks_path / path.stem / "checks.py").as_posix()
            raise AuthoringError(path, 1, f"缺少它的检查文件 {checks}", f"its checks are missing: {checks}")
    return [
        Solution(homework, _path(course, homework))
        for homework in course.select(names)
        if homework in course.with_checks
    ]


def _path(course: Course, homework: Homework) -> Path:
    names = [f"{homework.name}.py", f"{homework.name}.ipynb"]
    paths = [course.solution / name for name in names if (course.solution / name).is_file()]
    if not paths:
        raise homework.error(
            None, f"缺少 solution/{names[0]}（或 .ipynb）", f"solution/{names[0]} (or .ipynb) is missing"
        )
    if len(paths) > 1:
        raise homework.error(None, f"{' 和 '.join(names)} 只能留一个", f"keep only one of {' and '.join(names)}")
    return paths[0]


def _misplaced(line: str) -> tuple[str, str]:
    if re.search("HIDDEN|SCHEME|AUTOTEST", line, re.IGNORECASE):
        return (
            "这个文件会发给学生，不能含隐藏的测试或评分细则。请删掉这一段；测试写在 checks.py 里",
            "students get this file, so it can hold no hidden test or mark scheme. "
            "Delete that part: tests go in checks.py",
        )
    marker = END if re.search("END", line, re.IGNORECASE) else BEGIN
    return (
        f"应写作 {marker}，独占一行，放在被打分的函数里。文字题的答案见 homework.written",
        f"write {marker} alone on its line, in a graded function. For an answer in words, see homework.written",
    )


def _check_written_ids(homework: Homework) -> None:
    """Such an id becomes a variable's name, which nbgrader's own, as in cell-9385ab, cannot be."""
    for task in homework.tasks.values():
        if task.written and (not task.id.isidentifier() or keyword.iskeyword(task.id)):
            raise homework.error(
                task,
                "文字题的 id 要像变量名，例如 why_scale。请在这里换一个，再把它写成那一格的 nbgrader ID 或标签（tag）",
                "a written question's id is like a variable's name, such as why_scale. Choose one here, and give it "
                "to the cell as its nbgrader ID or as a tag",
            )


def _check_tasks(solution: Solution) -> None:
    homework = solution.homework
    if not homework.tasks:
        raise homework.error(None, "没有声明任何任务", "no task is declared")
    if not re.fullmatch(r"\w[\w-]*", homework.name):
        raise homework.error(
            None, "作业名只能含字母、数字、_ 和 -", "a homework's name holds only letters, digits, _ and -"
        )
    for task in [*homework.tasks.values(), *homework.given_checks.values()]:
        for problem in _problems(solution, task):
            raise homework.error(task, problem, problem)


def _problems(solution: Solution, task: Task) -> Iterator[str]:
    file, tasks = solution.path.name, solution.homework.tasks
    if not task.watches and not re.fullmatch("[a-z0-9_]+", task.id):
        yield tr("id 只能含小写英文字母、数字和 _", "an id holds only a-z, 0-9 and _")
    if not task.watches and not (isinstance(task.points, int | float) and 0 < task.points < 10**6):
        yield tr("points 应是一个正数", "points must be a positive number")
    if task.written and not solution.blanks_in(task.id):
        form = f'{task.id} = r"""\n{BEGIN}\n…\n{END}\n"""'
        yield tr(
            f"{file} 里缺少它的参考答案。请在顶层写：\n{form}",
            f"{file} lacks its model answer. At the top level, write:\n{form}",
        )
    if task.function and not (task.function in solution.functions and solution.blanks_in(task.function)):
        yield tr(f"{file} 里没有带空白的函数 {task.function}", f"{file} has no function {task.function} with a blank")
    for name in set(task.watches) - solution.functions.keys():
        yield tr(f"{file} 里没有函数 {name}", f"{file} has no function {name}")
    is_method = "." in task.function and _takes_self(solution.functions[task.function])
    if task.probe is returned and not task.written and (is_method or not task.function):
        yield tr("方法和没有 function 的任务都需要 probe", "a method, like a task without a function, needs a probe")
    for other in [*task.uses, *task.needs]:
        if other not in tasks or other == task.id or tasks[other].written:
            yield tr(f"{other} 不是另一个自动打分的任务的 id", f"{other} is not the id of another automatic task")


def _takes_self(function: ast.FunctionDef) -> bool:
    return not {"staticmethod", "classmethod"} & set(map(ast.unparse, function.decorator_list))


def _filled(text: str, answers: dict[Blank, str]) -> str:
    lines = text.split("\n")
    for (first, last), code in sorted(answers.items(), reverse=True):
        lines[first - 1 : last] = [textwrap.indent(code.strip("\n"), lines[first - 1].partition("#")[0])]
    return "\n".join(lines)

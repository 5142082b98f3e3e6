"""Writing source notebooks of nbgrader's and Otter's, and students' copies of what `build` makes of them."""

import copy
import json
import shutil
import textwrap

from support import ROOT, buquan, mark, write

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def cell(source, kind="code", **more):
    code = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": textwrap.dedent(source).strip("\n")} | code | more


def text(source):
    return cell(source, "markdown")


def graded(source, id, kind="code", **role):
    unset = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return cell(source, kind, metadata={"nbgrader": unset | {"grade_id": id, "schema_version": 3} | role})


def answer(source, id):
    return graded(source, id, solution=True)


def locked(source, id):
    return graded(source, id, locked=True)


def check(visible, id, points=1, hidden=""):
    secret = f"\n### BEGIN HIDDEN TESTS\n{textwrap.dedent(hidden).strip()}\n### END HIDDEN TESTS" if hidden else ""
    return graded(textwrap.dedent(visible).strip("\n") + secret, id, grade=True, locked=True, points=points)


def shows(source, display=""):
    """An Otter test, with what it displayed."""
    output = {"output_type": "execute_result", "data": {"text/plain": [display]}, "metadata": {}, "execution_count": 1}
    return cell(source, outputs=[output] if display else [])


def question(config, solution, *tests):
    """Otter's. `solution` is a cell, or the code of one."""
    blocks = [cell(f"# BEGIN QUESTION\n{config}", "raw"), text(f"Question {config.split()[1]}")]
    solved = cell(solution) if isinstance(solution, str) else solution
    blocks += [cell("# BEGIN SOLUTION", "raw"), solved, cell("# END SOLUTION", "raw")]
    blocks += [cell("# BEGIN TESTS", "raw"), *tests, cell("# END TESTS", "raw")] if tests else []
    return [*blocks, cell("# END QUESTION", "raw")]


def ipynb(cells, language="python"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4})


class Course:
    def __init__(self, root, files):
        """`files` are by their paths in solution/; a list is a notebook's cells."""
        self.root = root
        write(root / "pyproject.toml", "[tool.buquan]\n")
        shutil.copy(ROOT / "grade.py", root)
        for name, content in files.items():
            write(root / "solution" / name, ipynb(content) if isinstance(content, list) else content)

    def run(self, *arguments, **options):
        return buquan(*arguments, cwd=self.root, **options)

    def released(self, name):
        return json.loads((self.root / "assignment" / name).read_bytes())["cells"]

    def solved(self, name, **answers):
        """The released nbgrader notebook with the solution's answers, but for those given by grade_id."""
        source = json.loads((self.root / "solution" / name).read_bytes())["cells"]
        cells = copy.deepcopy(self.released(name))
        for own, instructors in zip(cells, source, strict=True):
            role = own["metadata"].get("nbgrader", {})
            own["source"] = "".join(instructors["source"] if role.get("solution") else own["source"])
            own["source"] = textwrap.dedent(answers.get(role.get("grade_id"), own["source"])).strip("\n")
        return cells

    def mark(self, students, *options, name="class", **run_options):
        """{student: cells, a script, or {file: either}} → {student: their homework's entry in the feedback}."""
        for student, work in students.items():
            for file, content in (work if isinstance(work, dict) else {None: work}).items():
                is_notebook = isinstance(content, list)
                path = self.root / name / student / (file or ("work.ipynb" if is_notebook else "work.py"))
                write(path, ipynb(content) if is_notebook else content)
        self.out = self.root / f"{name}-marks"
        self.rows, self.printed = mark(self.root / name, self.out, *options, cwd=self.root, **run_options)
        reports = {
            student: json.loads((self.out / "feedback" / f"{student}.json").read_bytes()) for student in students
        }
        return {student: next(iter(report["homeworks"]), None) for student, report in reports.items()}


def failed(homework):
    return {task["id"]: task["status"] for task in homework["tasks"] if task["status"] not in ("passed", "waiting")}


def at(cells, id):
    return next(n for n, each in enumerate(cells) if each["metadata"].get("nbgrader", {}).get("grade_id") == id)


def without_metadata(cells):
    return [{"cell_type": each["cell_type"], "source": each["source"], "metadata": {}} for each in cells]


def exported(cells):
    """By the real nbconvert."""
    import nbformat
    from nbconvert import PythonExporter

    return PythonExporter().from_notebook_node(nbformat.reads(ipynb(cells).replace('minor": 4', 'minor": 5'), 4))[0]

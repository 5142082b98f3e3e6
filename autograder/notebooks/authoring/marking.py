"""`mark` and `gradescope`, for a homework of notebooks: the instructor's copy, and the proof that it is sound."""

from autograder import kit
from autograder.declaring.course import Course
from autograder.language import UserError
from autograder.notebooks.authoring import versions
from autograder.notebooks.authoring.folder import Folder, digest
from autograder.notebooks.homework import NotebookHomework
from autograder.notebooks.marker import Marker
from autograder.notebooks.placing import solution_plan
from autograder.notebooks.run import Run
from autograder.running.launcher import Launcher
from autograder.running.runner import Unavailable

_ENGINE = ("reading", "running", "explaining", "notebooks")


def marker(course: Course, homework: NotebookHomework) -> Marker:
    folder = Folder(course, homework.name)
    return Marker(homework, folder.current(), folder.files, has_solution=True)


def fingerprint(marker: Marker) -> str:
    """It changes whenever a verdict could: with the folder, with what `build` made of it, or with the engine."""
    engine = [digest(path.read_bytes()) for stage in _ENGINE for path in sorted((kit.PACKAGE / stage).rglob("*.py"))]
    return digest(ascii([marker.whole.dumps(), marker.homework.built.dumps(), engine]).encode())


def prove(marker: Marker, launcher: Launcher) -> bool:
    """Raise UserError unless the solution gets full marks here. False if this machine could not run it."""
    for notebook in marker.whole.notebooks:
        try:
            run = Run(marker.setting(launcher), notebook, solution_plan(notebook)).complete()
        except Unavailable:
            return False
        lost = [cell.task for number, cell in notebook.tests.items() if cell.task and not run.verdicts[number].passed]
        if failed := ", ".join(lost):
            name = marker.homework.name
            raise UserError(
                f"在这台电脑上，{name} 的答案通不过 {failed}，所以没有打分。请在这里运行 buquan build，它会说明原因。",
                f"On this computer the solution of {name} fails {failed}, so nothing was marked. "
                "Run buquan build here, which says why.",
            )
    return True


def private_files(marker: Marker) -> dict[str, bytes]:
    """For Gradescope's zip: the hidden tests and their files, and no answer."""
    whole, name = marker.whole, marker.homework.name
    needed = {file for notebook in whole.notebooks for file in notebook.for_tests}
    needed |= {file for notebook in whole.notebooks for cell in notebook.tests.values() for file in cell.test.lent}
    needed = (needed | set(whole.beside)) - {notebook.file for notebook in whole.notebooks}
    files = {f"private/{name}/{file}": marker.files[file].read_bytes() for file in sorted(needed)}
    return {f"private/{name}.json": versions.for_gradescope(whole).dumps().encode()} | files

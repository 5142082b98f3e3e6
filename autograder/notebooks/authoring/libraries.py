"""The libraries that a notebook's solution imports: those that workers load beforehand, and those that are missing."""

import re
from pathlib import PurePosixPath

from autograder.judging.libraries import DISTRIBUTIONS
from autograder.language import UserError
from autograder.notebooks.authoring.versions import imports
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.run import Run, Setting
from autograder.running.remote import Remote, Stopped

# These act when they are imported, or belong to another place to run notebooks in.
_PASSED_OVER = {"antigravity", "this", "turtle", "tkinter", "__future__", "__main__", "otter", "google", "piplite"}
# What another library imports at its first use, by a sign of that use.
_IMPORTED_LATER = {"matplotlib.pyplot": r"\.(plot|hist|boxplot)[.(]", "keras": r"\.keras\b"}


def installed(setting: Setting, notebook: Notebook) -> list[str]:
    """Those that a worker can import here."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind is not Kind.TEXT)
    wanted = imports(notebook) | {library for library, sign in _IMPORTED_LATER.items() if re.search(sign, code)}
    beside = {PurePosixPath(name).parts[0].removesuffix(".py") for name in setting.course}
    wanted = {library for library in wanted if library.partition(".")[0] not in _PASSED_OVER | beside}
    worker = Remote(setting.launcher, frozenset(wanted), setting.launcher.closing)
    try:
        worker.start(set())
    except Stopped:
        names = ", ".join(sorted(wanted))
        raise UserError(f"加载 {names} 的时候进程结束了。", f"The process ended while it loaded {names}.") from None
    finally:
        worker.end()
    return sorted(wanted - worker.errors.keys())


def absent(run: Run) -> list[str]:
    """The packages that the solution could not import. It raises UserError if a test lacked a name or a module."""
    in_tests = [verdict.error for verdict in run.verdicts.values() if verdict.error]
    messages = [error.message for error in [*run.errors.values(), *in_tests] if error.type == "ModuleNotFoundError"]
    modules = set(re.findall(r"No module named '(\w+)'", " ".join(messages))) - _PASSED_OVER
    packages = sorted(DISTRIBUTIONS.get(module, module) for module in modules)
    if packages and any(error.type in ("NameError", "ModuleNotFoundError") for error in in_tests):
        file, names, command = (
            run.notebook.file,
            ", ".join(sorted(modules)),
            f"python -m pip install {' '.join(packages)}",
        )
        raise UserError(
            f"{file} 需要 {names}，但它既没有安装，也不在 notebook 旁边。请运行：{command}",
            f"{file} needs {names}, which is neither installed nor beside it. Run: {command}",
        )
    return packages

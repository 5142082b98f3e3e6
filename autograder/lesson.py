"""What the homework scripts share, so that each of them holds only its lesson.

Import it before TensorFlow: importing it silences TensorFlow's start-up log and makes printing safe on any console.
"""

import argparse
import ast
import inspect
import json
import math
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder import language
from autograder.declaring.course import Course
from autograder.homeworks.samples import read_samples
from autograder.language import UserError, printable, tr
from autograder.reading.blanks import live_stubs
from autograder.running.environment import COURSE, QUIET_TENSORFLOW, REHEARSAL, REHEARSED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["DATA", "checkpoints", "compiled", "derivatives", "number", "progress", "read_samples", "run", "save"]

_FRAMES_SHOWN = 4
_MAIN = Path(getattr(sys.modules["__main__"], "__file__", None) or "x").resolve().parent
DATA = Path(os.environ.get(COURSE) or Course.above(Path() if "ipykernel" in sys.modules else _MAIN).root, "data")
os.environ.update(QUIET_TENSORFLOW | dict(os.environ))
if "ipykernel" not in sys.modules:  # a notebook names its language in its first cell
    language.choose()


def number(loss: Any) -> float:
    """A loss as a plain number, whether it came as a number, a 1×1 array or a tensor."""
    if loss is None or np.size(loss) != 1:
        got = "None" if loss is None else tr(f"{np.size(loss)} 个数", f"{np.size(loss)} numbers")
        raise UserError(
            f"这里需要一个数，得到的却是 {got}。{_ask_the_grader()}",
            f"One number is needed here, but the answer gave {got}. {_ask_the_grader()}",
        )
    value = float(np.asarray(loss).item())
    if not math.isfinite(value):
        raise UserError(
            f"损失变成了 {value}。学习率（--lr）是不是太大？{_ask_the_grader()}",
            f"The loss became {value}. Is the learning rate (--lr) too large? {_ask_the_grader()}",
        )
    return value


def derivatives(gradient: Any, count: int) -> list[Any]:
    """What a gradient function returned, as a list, if it holds a derivative for each of `count` variables."""
    several = isinstance(gradient, list | tuple) or len(getattr(gradient, "shape", ())) > 0
    parts = [gradient[index] for index in range(len(gradient))] if several else [gradient]
    if any(part is None for part in parts):
        raise UserError(
            f"梯度是 None：没有交回结果，或者 GradientTape 没有看到从变量到损失的运算。{_ask_the_grader()}",
            "A gradient is None: nothing was returned, or nothing was recorded between a variable and the loss. "
            + _ask_the_grader(),
        )
    if len(parts) != count:
        raise UserError(
            f"梯度应该是一个列表，里面有 {count} 个导数。{_ask_the_grader()}",
            f"The gradient should be a list of {count} derivatives. {_ask_the_grader()}",
        )
    return parts


def checkpoints(steps: int, count: int) -> list[int]:
    """Up to `count` evenly spaced step numbers, the last of which is `steps`."""
    return sorted({math.ceil(steps * i / count) for i in range(1, count + 1)})


def progress(steps: Sequence[int]) -> Iterable[int]:
    """`steps`, with a progress bar if someone is watching."""
    from rich.progress import track

    return track(steps, "Training", transient=True, disable=not sys.stdout.isatty())


def compiled(function: Callable[[Any], None]) -> Callable[[Any], None]:
    """A function of a step count as a TensorFlow graph, or unchanged if it cannot be traced."""
    import tensorflow as tf

    if os.environ.get(REHEARSAL, "{}") != "{}":  # tracing would take longer than the few steps
        return function
    tf.get_logger().setLevel("ERROR")
    try:
        return tf.function(function).get_concrete_function(tf.TensorSpec([], tf.int32))
    except Exception:  # .numpy() is right but untraceable; a real mistake raises again when it is run
        return function


def save(figure: "Figure", out: Path | None, name: str) -> None:
    """Save the figure in the folder `out`. With no folder, as in a notebook, show it."""
    import matplotlib.pyplot as plt

    if out is None:
        plt.show()
    else:
        out.mkdir(parents=True, exist_ok=True)
        figure.savefig(out / name, dpi=120)
        print(f"saved {out / name}")
    plt.close(figure)


def run(main: Callable[..., None]) -> None:
    """Call `main` with a command-line option for each of its parameters, and explain what stops it."""
    script = Path(inspect.getfile(main))
    parser = argparse.ArgumentParser(description=main.__doc__)
    defaults = {"out": Path("figures", script.stem)} | json.loads(os.environ.get(REHEARSAL, "{}"))
    for name, parameter in inspect.signature(main).parameters.items():
        default = defaults.get(name, parameter.default)
        kind = _positive(type(default)) if isinstance(default, int | float) else Path
        parser.add_argument("--" + name.replace("_", "-"), type=kind, default=default, help="default: %(default)s")
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use("agg")
    arguments = vars(parser.parse_args())
    if REHEARSAL in os.environ:  # the grader is running the file, and explains what stops it
        os.environ[REHEARSED] = "1"
        return main(**arguments)
    try:
        main(**arguments)
    except (UserError, OSError) as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        sys.exit(printable(_account(error, script)))
    except KeyboardInterrupt:
        sys.exit(130)


class Stopped(Exception):
    """What stopped a demonstration, which Jupyter shows in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


def demonstrate(execute: Callable[[str], object], cell: str) -> None:
    """Run a notebook's demonstration, and explain what stops it."""
    try:
        execute(cell)
    except UserError as error:
        raise Stopped(error) from None
    except Exception as error:
        raise Stopped(_account(error)) from None


def _account(error: Exception, script: Path | None = None) -> str:
    """The student's own lines that led to the error. A notebook has no `script`, and shows no line numbers."""
    frames = traceback.walk_tb(error.__traceback__)
    in_main = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    own = [frame for frame in traceback.StackSummary.extract(in_main) if frame.line]
    if own and isinstance(error, NotImplementedError) and str(own[-1].line).startswith("raise"):
        where = _place(script, *next(_blanks(script), (own[-1].name, own[-1].lineno)))
        return tr(
            f"请补全：{where}。用你的答案替换那一行 raise。",
            f"Blank to fill in: {where}. Replace that raise line with your answer.",
        )
    steps = [f"{_place(script, frame.name, frame.lineno)}:\n    {frame.line}" for frame in own[-_FRAMES_SHOWN:]]
    return "\n".join([*steps, "".join(traceback.format_exception_only(error)).strip(), _ask_the_grader()])


def _blanks(script: Path | None) -> Iterator[tuple[str, int | None]]:
    """From the top, which is the order in which the lesson teaches them."""
    for node in ast.parse(script.read_bytes()).body if script else ():
        if isinstance(node, ast.FunctionDef):
            yield from ((node.name, line) for line in live_stubs(node))


def _place(script: Path | None, function: str, line: int | None) -> str:
    where = tr(f"{script.name} 第 {line} 行，", f"{script.name}, line {line}, ") if script else ""
    return where + tr(f"函数 {function}", f"in {function}")


def _ask_the_grader() -> str:
    if "ipykernel" in sys.modules:
        return tr("请运行每个函数下面的测试来检查答案。", "Run the test below each function to check your answers.")
    return tr("请运行 python grade.py 检查你的答案。", "Run python grade.py to check your answers.")


def _positive(kind: type) -> Callable[[str], Any]:
    def positive_number(text: str) -> Any:
        if not 0 < (value := kind(text)) < 2**31:
            raise ValueError(text)
        return value

    return positive_number

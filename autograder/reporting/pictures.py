"""A student's result beside the reference, drawn here from the numbers that came back."""

import base64
import contextlib
import io
import threading
import warnings
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.declaring.homework import Homework, Picture, Task
from autograder.declaring.references import Reference, visible
from autograder.explaining import describe
from autograder.judging.report import HomeworkResult, Status
from autograder.judging.shown import Shown
from autograder.judging.verdict import difference
from autograder.language import Text, tr
from autograder.reporting import entries
from autograder.running.compare import Fault, aligned, fault, flat
from autograder.running.values import AnyOf, is_pandas

_REFERENCE = {"color": "#9ecae1", "linewidth": 6, "markersize": 9, "zorder": 1}
_STUDENT = {"color": "#c2410c", "linewidth": 1.8, "markersize": 4}
_LARGEST = 1e30  # beyond it an axis cannot be laid out
_VISIBLE = 0.025  # the least difference that can be seen, as a share of the frame
_ROOM = 2  # how far the frame may grow on each side for the student's result, in its own widths
_one_at_a_time = threading.Lock()  # matplotlib is not safe across threads


class Drawn(NamedTuple):
    title: str
    address: str
    remark: str


_NO_RESULT = Text(
    "你的代码还没有给出结果，这里只画了参考答案。", "Your code gives no result yet, so only the reference is drawn."
)
_WAITING = Text(
    "这张图要等它用到的每个函数都能运行，所以只画了参考答案。",
    "This picture waits until every function that it needs can run, so only the reference is drawn.",
)
_OTHER_CASE = Text("这里画的不是上面引用的那个例子。", "This shows another case than the one quoted above.")
_UNDRAWABLE = Text(
    "你的结果有画不出来的部分：形状不对、没有直线、数值太大，或者是 nan、inf。",
    "Some or all of your result cannot be drawn: a wrong shape, no line, a huge number, nan or inf.",
)


def draw_all(homework: Homework, result: HomeworkResult) -> list[Drawn]:
    """In the order of the tasks. A wrong one for which no picture of the author's shows the fault gets its numbers."""
    drawn = []
    with _one_at_a_time, warnings.catch_warnings(action="ignore"):
        for verdict in result.tasks:
            if not (shown := result.returned.get(verdict.id)):
                continue
            task, reference = homework.tasks[verdict.id], visible(homework)[verdict.id]
            declared = [picture for picture in homework.pictures if picture.task == task.id]
            own = list(filter(None, (_of_a_case(picture, shown, reference, verdict.status) for picture in declared)))
            if verdict.status is Status.WRONG and not own:
                own = _by_case(task, shown, reference) or _by_entry(task, shown, reference)
            drawn += own
    return drawn


def _of_a_case(picture: Picture, shown: Shown, reference: Reference, status: Status) -> Drawn | None:
    def of(case: int) -> Drawn | None:
        got = shown.values[case] if case < len(shown.values) else None
        return _draw(picture, reference.inputs[case], got, reference.expected[case], status)

    try:
        return of(shown.case)
    except Exception:  # such as a picture of a plane, and a case in three dimensions
        last = of(len(reference.cases) - 1)
        return last and last._replace(remark=f"{_OTHER_CASE} {last.remark}".strip())


def _by_entry(task: Task, shown: Shown, reference: Reference) -> list[Drawn]:
    """For the array that is wrong in the case that the message quotes."""
    expected = reference.expected[shown.case]
    found = difference(task, shown.values[shown.case], expected) if shown.values else None
    if not (found and entries.can_draw(found.got) and entries.can_draw(found.expected)):
        return []
    figure, remark = entries.draw(found.got, found.expected, task.tolerance)
    measured, path = describe.measurement(task, expected, found.path)
    name = " ".join(filter(None, [str(task.title), measured, *(f"[{key!r}]" for key in path)]))
    return [Drawn(tr(f"{name}：上面引用的例子", f"{name}: the case quoted above"), _address(figure), remark)]


def _by_case(task: Task, shown: Shown, reference: Reference) -> list[Drawn]:
    """For a task whose result is one number, or a dict with one such field, if that number is what is wrong."""
    got, expected = shown.values, reference.expected
    if all(isinstance(value, dict) for value in [*got, *expected]):
        key = next((key for key, part in expected[0].items() if isinstance(part, float)), None)
        got, expected = ([value.get(key) for value in side] for side in (got, expected))
    if len(got) != len(expected) or not all(isinstance(value, float) for value in expected):
        return []
    numbers = np.array([_shaped(*pair) for pair in zip(got, expected, strict=True)])
    if not np.isfinite(numbers).any():
        return []
    title = Text(f"{task.title.zh}：每个例子的结果", f"{task.title.en}: the result on each case")
    if not (drawn := _draw(Picture("", title, _dots, None), {}, numbers, np.array(expected), Status.WRONG)):
        return []
    quoted = tr(f"上面引用的是第 {shown.case + 1} 个例子。", f"The text above quotes case {shown.case + 1}. ")
    return [drawn._replace(remark=(quoted + drawn.remark).strip())]


def _dots(axes: Any, inputs: object, result: Any, **style: Any) -> None:
    cases = range(1, len(result) + 1)
    axes.plot(cases, result, **style | {"linestyle": "none", "marker": "o"})
    axes.set(xlabel=tr("例子", "case"), ylabel=tr("结果", "result"), xticks=cases[:: len(cases) // 12 + 1])
    axes.update_datalim([(0.7, 0), (len(cases) + 0.3, 0)])


def _draw(picture: Picture, inputs: Any, got: Any, expected: Any, status: Status) -> Drawn | None:
    """None if the task has not passed, and yet the picture would show a match."""
    figure = Figure(figsize=(4.4, 3.6))
    axes = figure.add_axes((0.17, 0.14, 0.8, 0.72))
    if picture.backdrop:
        picture.backdrop(axes, inputs)
    picture.draw(axes, inputs, _shaped(expected, expected), **_REFERENCE, label=tr("参考答案", "reference"))
    axes.autoscale_view()
    frame = axes.get_xlim(), axes.get_ylim()
    if got is None:
        remarks = [str(_WAITING if status is Status.BLOCKED else _NO_RESULT)]
    else:
        remarks = [_add_students(picture, axes, inputs, _shaped(got, expected)), _keep_in_view(axes, frame)]
        if status is not Status.PASSED and _looks_right(axes, got, expected):
            return None
    with contextlib.suppress(AttributeError):  # an axis of names or of logarithms has no such setting
        axes.ticklabel_format(scilimits=(-2, 3))  # long numbers would push the label off the picture
    figure.legend(loc="upper right", ncols=2, fontsize="small", frameon=False)
    return Drawn(str(picture.title), _address(figure), " ".join(filter(None, remarks)))


def _looks_right(axes: Any, got: Any, expected: Any) -> bool:
    """Whether the student's points lie on the reference's. A picture with no lines is judged by its numbers."""
    theirs, ours = _points(axes, _STUDENT), _points(axes, _REFERENCE)
    if not len(ours):
        return fault(got, expected, _VISIBLE) is None
    if theirs.shape != ours.shape:
        return False
    in_the_frame = axes.transData - axes.transAxes
    return bool(np.all(np.abs(in_the_frame.transform(theirs) - in_the_frame.transform(ours)) < _VISIBLE))


def _points(axes: Any, style: dict[str, Any]) -> Any:
    lines = [line.get_xydata() for line in axes.lines if line.get_color() == style["color"]]
    return np.concatenate([np.empty((0, 2)), *lines])


def _address(figure: Figure) -> str:
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # the browser sets the text, and has Chinese fonts
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _add_students(picture: Picture, axes: Axes, inputs: Any, got: Any) -> str:
    """Returns a remark if it is not all there."""
    before = len(axes.lines)
    try:
        picture.draw(axes, inputs, got, **_STUDENT, label=tr("你的结果", "yours"))
    except Exception:  # an author's picture was written for results like the solution's
        return str(_UNDRAWABLE)
    lines = axes.lines[before:]
    finite = [np.isfinite(point).all() for line in lines for point in np.asarray(line.get_xydata())]
    for line in [] if any(finite) else lines:
        line.remove()
    whole = all(finite) if lines else np.isfinite(flat(got)).any()
    return "" if whole else str(_UNDRAWABLE)


def _keep_in_view(axes: Any, frame: tuple[tuple[float, float], ...]) -> str:
    """The reference, which filled `frame`, stays readable. Returns a remark if the student's result is cut off."""
    beyond = []
    sides = zip(frame, (axes.dataLim.intervalx, axes.dataLim.intervaly), (axes.set_xlim, axes.set_ylim), strict=True)
    for ends, reached, limit in sides:
        low, high = sorted(ends)
        lowest, highest = low - _ROOM * (high - low), high + _ROOM * (high - low)
        if outside := [end for end in reached if np.isfinite(end) and not lowest <= end <= highest]:
            beyond += outside
            limits = min(low, max(reached[0], lowest)), max(high, min(reached[1], highest))
            limit(sorted(limits, reverse=bool(ends[0] > ends[1])))
    if not beyond:
        return ""
    _mark_the_edge(axes)
    farthest = f"{max(beyond, key=abs):.3g}"
    return tr(
        f"你的结果超出了图的范围，最远到 {farthest}。", f"Your result leaves the frame, and goes as far as {farthest}."
    )


def _mark_the_edge(axes: Any) -> None:
    """An arrowhead for each of the student's points that lies above or below the frame."""
    low, high = sorted(axes.get_ylim())
    x, y = _points(axes, _STUDENT).T
    for beyond, edge, marker in [(y > high, high, "^"), (y < low, low, "v")]:
        style = {"color": _STUDENT["color"], "clip_on": False, "scalex": False, "scaley": False}
        within = beyond & (min(axes.get_xlim()) <= x) & (x <= max(axes.get_xlim()))
        axes.plot(x[within], np.full(within.sum(), edge), marker, **style)


def _shaped(got: Any, expected: Any) -> Any:
    """`got` in the form of `expected`, with NaN for whatever does not fit, so that drawing needs no checks."""
    if isinstance(expected, dict):
        return {key: _shaped(got.get(key) if isinstance(got, dict) else None, part) for key, part in expected.items()}
    if isinstance(expected, tuple):
        fits = isinstance(got, list | tuple) and len(got) == len(expected)
        return tuple(map(_shaped, got if fits else [None] * len(expected), expected))
    if is_pandas(expected) or not np.isfinite(flat(expected)).any():  # not plain numbers
        return got
    numbers = aligned(got, expected)
    if isinstance(numbers, Fault):
        numbers = np.full_like(flat(expected), np.nan)
    numbers = np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)
    return numbers if isinstance(expected, list | AnyOf) else numbers.reshape(np.shape(expected))

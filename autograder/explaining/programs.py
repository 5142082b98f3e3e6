"""Why a whole file fails when it is run, though its functions may be right; and what was forgiven."""

import re

from autograder.declaring.homework import Finding
from autograder.explaining import crashes
from autograder.explaining.findings import finding
from autograder.language import Text, tr
from autograder.reading.program import Program
from autograder.running.messages import Raised

PROGRAM_FAILS = finding(
    "program_fails",
    "空白之外的代码也要能运行。请自己运行一次这个文件，再改正或删除这一行。",
    "The code outside the blanks has to run too. Run the file yourself, then mend or delete this line.",
)
FORGIVEN_CALLS = {
    "show": Text(
        "plt.show(图) 在新版 matplotlib 里会出错。这不影响分数，但请改成 plt.show()。",
        "plt.show(figure) fails in today's matplotlib. That costs nothing, but write plt.show().",
    ),
    "savefig": Text(
        "savefig 用到的文件夹在别的电脑上可能不存在。这不影响分数：打分时不保存图片。",
        "savefig names a folder that other computers may lack. That costs nothing: grading saves none.",
    ),
}


def cause(program: Program, error: Raised) -> tuple[Finding, int] | None:
    """A finding and its line, where the file's order of statements accounts for the error."""
    if not error.lines or not all(0 < line <= len(program.lines) for line in error.lines):
        return None
    running, line = error.lines[0], error.lines[-1]
    binders = [(s, found) for s, found in program.names.items() if error.name in found.binds]
    if binders and all(s.line > running for s, _ in binders):
        below = binders[0][0].line
        return finding(
            "defined_too_late",
            f"`{error.name}` 到第 {below} 行才定义，而第 {running} 行已经要用它了。"
            "Python 从上往下运行：请把定义移到前面。",
            f"`{error.name}` is defined at line {below}, but line {running} already needs it. Python runs from "
            "the top: "
            "move the definition up.",
        ), line
    called = set(re.findall(r"(?<![.\w])(\w+)\(", program.lines[line - 1])) & program.definitions.keys()
    for statement, found in reversed(program.names.items()) if "is not callable" in error.message else ():
        for name in sorted(called & found.binds - found.declares):
            if program.definitions[name].line < statement.line <= running:
                return finding(
                    "function_overwritten",
                    f"这一行把函数名 `{name}` 当成了变量名，之后 `{name}` 就不再是函数了。请给变量另起一个名字。",
                    f"This line uses the function's name `{name}` for a variable, and from here on `{name}` is "
                    "no longer "
                    "a function. Give the variable another name.",
                ), statement.line
    return None


def rebound(name: str) -> Finding:
    return finding(
        "name_rebound",
        f"这个函数原本是对的，但这一行改变了它用到的 `{name}`，之后它就不对了。请给这里的东西另起一个名字。",
        f"The function is right until this line changes `{name}`, which it uses. Choose another name here.",
    )


def broken_given(names: str) -> Finding:
    return finding(
        "given_function_broken",
        f"题目给出的 `{names}` 被改动了，改动之后不再起作用。请改回原样。",
        f"The lesson's `{names}` has been edited, and no longer does its job. Put it back as it was.",
    )


def replaced_given(name: str) -> Finding:
    return finding(
        "given_function_broken",
        f"这一行替换了题目给出的 `{name}`，替换之后它不再起作用。请删掉这一行，或者另起一个名字。",
        f"This line replaces the lesson's `{name}`, which then no longer does its job. Delete the line, or choose "
        "another name.",
    )


def forgiven(error: Raised, place: str) -> str:
    if error.type == "Overrun":
        what = tr("运行得比较久，打分时没有等它结束", "runs for a while, and grading did not wait for it")
    elif error.type == "SystemExit" or (error.type, error.message) == ("Stopped", "ended"):
        what = tr("结束了程序", "ends the program")
    elif error.type == "Stopped":
        what = tr("占用的资源太多，被停下了", "uses too much of the computer, and was stopped")
    else:
        what = tr(f"在打分时出错（{crashes.summary(error)}）", f"fails while grading ({crashes.summary(error)})")
    return tr(
        f"{place}{what}。这可能与电脑有关，不影响分数；它后面的代码是否出错，也不再检查。",
        f"The statement at {place} {what}. That may depend on the computer, and costs nothing; "
        "errors after it are not counted either.",
    )

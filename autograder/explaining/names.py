"""What a function's own text shows about a name: where it belongs, or that it was copied from a formula."""

import ast
import difflib
import re

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.explaining.scope import Scope
from autograder.reading.program import Program
from autograder.reading.skeleton import parameters
from autograder.reading.source import Source

_MATHEMATICAL = re.compile("[\u0391-\u03c9\u0177\u0302]")  # Greek letters, and a hat


def global_for_parameter(scope: Scope) -> tuple[Finding, int] | None:
    """With the line that reads the global."""
    if not (scope.ignored and scope.outside):
        return None
    alike = [name for name in scope.outside if name.id.lower() in map(str.lower, scope.ignored)]
    read, ignored = (alike or scope.outside)[0], ", ".join(scope.ignored)
    return finding(
        "global_for_parameter",
        f"这个函数没有用到自己的参数 `{ignored}`，却读了函数外面的 `{read.id}`。"
        "每次调用传进来的数据都不同，而外面的变量不会跟着变。",
        f"This function never uses its parameter `{ignored}`, but reads `{read.id}` from outside it. "
        "Each call brings other data, which a variable outside does not follow.",
    ), read.lineno


def remark(scope: Scope) -> Finding | None:
    """What is worth knowing when no cause has been found, though it need not be the cause."""
    if scope.ignored:
        ignored = ", ".join(scope.ignored)
        return finding(
            "parameter_ignored",
            f"这个函数没有用到参数 `{ignored}`。",
            f"This function never uses its parameter `{ignored}`.",
        )
    variables = scope.program.variables - scope.program.constants
    if not (read := ", ".join(dict.fromkeys(name.id for name in scope.outside if name.id in variables))):
        return None
    return finding(
        "reads_global",
        f"这个函数读了它外面的 `{read}`，而外面的变量不会随参数变化。",
        f"This function reads `{read}` from outside it, and a variable outside does not follow the arguments.",
    )


def never_used(scope: Scope) -> Finding | None:
    """The last thing to say, if nothing else can be."""
    if not (unused := ", ".join(name for name in scope.unused if name not in scope.parameters)):
        return None
    return finding(
        "variable_unused",
        f"这个函数没有用到 `{unused}`。是不是漏掉了？",
        f"This function never uses `{unused}`. Has something been left out?",
    )


def in_a_skipped_cell(scope: Scope, name: str) -> Finding | None:
    """For a name that the student has defined where only the keyboard runs it."""
    if scope.program.binds(name) or scope.skeleton.program.binds(name):
        return None
    for magic, code in scope.program.source.skipped:
        if Program(Source("cell", code)).binds(name):
            return finding(
                "defined_in_a_demo",
                f"`{name}` 是在以 `%%{magic}` 开头的单元格里导入或定义的，而打分时不运行那种单元格。"
                "请把那一行移到函数所在的单元格里。",
                f"`{name}` is imported or defined in a cell that begins with `%%{magic}`, which grading skips. "
                "Move that line into the function's own cell.",
            )
    return None


def undefined(scope: Scope, name: str, line: int | None) -> Finding | None:
    """For a NameError in this function."""
    if not any(read.id == name and read.lineno == line for read in scope.reads):
        return None
    rules = (_left_for_the_answer, _symbol, _other_case, _run_together, _subscript)
    return next(filter(None, (rule(scope, name) for rule in rules)), None) or _not_here(scope, name)


def _left_for_the_answer(scope: Scope, name: str) -> Finding | None:
    lesson = ast.walk(scope.skeleton.functions[scope.function])
    if not any(isinstance(node, ast.Name) and node.id == name for node in lesson) or name in scope.variables:
        return None
    if name in scope.skeleton.parameters(scope.function) or scope.skeleton.program.binds(name):
        return None
    return finding(
        "answer_not_assigned",
        f"`{name}` 还没有值：它正是你的答案要算出来的。请先给这个名字赋值（注意大小写），之后才能用它。",
        f"`{name}` has no value yet: it is what your answer has to work out. Assign to that very name before any use.",
    )


def _symbol(scope: Scope, name: str) -> Finding | None:
    if "·" in name:
        return finding(
            "formula_copied",
            f"`{name}` 是照抄的公式：Python 不把 · 当成乘号。矩阵乘法写 @，其他乘法写 *。",
            f"`{name}` is copied from a formula: · does not multiply in Python. A matrix product is @, and any "
            "other *.",
        )
    if not _MATHEMATICAL.search(name):
        return None
    return finding(
        "formula_copied",
        f"`{name}` 是公式里的数学符号，Python 不认识它。请写出它所代表的函数或变量的名字，或者先把它算出来。",
        f"`{name}` is a formula's symbol, which Python does not know. Write the name of the function or variable "
        "that it stands for, or work it out first.",
    )


def _other_case(scope: Scope, name: str) -> Finding | None:
    for other in [*scope.variables, *scope.program.definitions]:
        if other != name and other.lower() == name.lower():
            return finding(
                "name_undefined",
                f"`{name}` 没有定义。Python 区分大小写：这里有的是 `{other}`。",
                f"`{name}` is not defined. Python tells capitals from small letters: the name here is `{other}`.",
            )
    return None


def _run_together(scope: Scope, name: str) -> Finding | None:
    known = "|".join(sorted(scope.variables, key=len, reverse=True))
    match = re.fullmatch(rf"({known})(T?(?:{known})|T)", name) if known else None
    if not match:
        return None
    if match[2] not in scope.variables:
        return finding(
            "formula_copied",
            f"`{name}` 被当成了一个名字。公式里的上标 T 是转置，在 Python 里写作 .T。",
            f"`{name}` is read as one name. A formula's raised T is a transpose, which Python writes .T.",
        )
    return finding(
        "formula_copied",
        f"`{name}` 被当成了一个名字，而不是 `{match[1]}` 乘 `{match[2]}`。公式可以省略乘号，Python 不可以。",
        f"`{name}` is read as one name, not as `{match[1]}` times `{match[2]}`. A formula may leave out the sign "
        "of a product, but Python may not.",
    )


def _subscript(scope: Scope, name: str) -> Finding | None:
    match = re.fullmatch(r"(\w+?)_?[ij]", name)
    if not (match and match[1] in scope.variables):
        return None
    return finding(
        "formula_copied",
        f"`{name}` 被当成了一个新的名字。公式里的下标表示 `{match[1]}` 的每一个元素；对整个数组运算时不用写下标。",
        f"`{name}` is read as a new name. A formula's subscript stands for each element of `{match[1]}`; "
        "an operation on a whole array needs none.",
    )


def _not_here(scope: Scope, name: str) -> Finding:
    zh, en = f"`{name}` 在这个函数里没有定义。", f"`{name}` is not defined in this function. "
    owners = [other for other, s in scope.program.definitions.items() if s.node and _has_local(s.node, name)]
    if owners and not scope.ignored:
        zh += f"`{owners[0]}` 里的 `{name}` 只在那个函数里有效。"
        en += f"The `{name}` in `{owners[0]}` exists only there. "
    if similar := difflib.get_close_matches(name, [*scope.variables, *scope.program.definitions], 1, 0.75):
        zh += f"有一个相近的名字：`{similar[0]}`。"
        en += f"A similar name is `{similar[0]}`. "
    if scope.ignored:
        zh += f"参数 `{', '.join(scope.ignored)}` 还没有用到。"
        en += f"The parameter `{', '.join(scope.ignored)}` is never used. "
    given = ", ".join(scope.parameters) or "-"
    zh += f"函数收到的只有 `{given}`，其他的量要先算出来、赋给变量，才能使用。"
    en += f"It is given only `{given}`; anything else must be worked out and assigned before it is used."
    return finding("name_undefined", zh, en)


def _has_local(function: ast.stmt, name: str) -> bool:
    if not isinstance(function, ast.FunctionDef) or any(isinstance(node, ast.Global) for node in ast.walk(function)):
        return False
    stored = {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return name in {*stored, *parameters(function)}

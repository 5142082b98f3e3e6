"""Why a statement does not compile, and what to type instead."""

import itertools
import keyword
import re
import unicodedata

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.explaining.rules import Rule, first_match
from autograder.language import tr
from autograder.reading.blanks import MARK
from autograder.reading.statements import Statement

_LOOKALIKES = dict(zip("“”‘’。、【】−—–×÷", "\"\"''.,[]---*/", strict=True)) | {"²": "**2", "←": "=", "ᵀ": ".T"}
_LEFT_EMPTY = re.compile(rf"[^#]*(?<![=!<>])=[ \t]*(#.*)?|[^#]*[-+*/(,][ \t]*#.*{MARK}.*")
_CONFLICT = re.compile(r"(<{7}|>{7})( .*)?|={7}")
_TOKEN = re.compile(r"""#.*|\w*(?:"[^"]*"|'[^']*')|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|\S""")
_SYMBOLS = "√∑∂∇∏∫"


# fmt: off
_BEFORE_CHARACTERS = [
    Rule("raise_kept", "", "请把 raise 这个词也删掉。", "Delete the word `raise` too.", line=r"^\s*raise\s+\w+\s*="),
    Rule("not_a_comment", "",
          "这一行是文字，不是代码。请在开头加上 #，把它变成注释。",
          "This line is prose. Put # before it to make it a comment.", line=r"^\s*[\u4e00-\u9fff](?!\w*\s*[=＝(])"),
]
_RULES = [
    Rule("backslash_in_string", r"unicode error",
          "字符串里的 \\ 是转义符，Windows 的路径不能这样写。请把 \\ 换成 /，或者在引号前面加上 r。",
          "In a string, \\ begins an escape, which spoils a Windows path. Use /, or put r before the quote."),
    Rule("indentation", r"^(Indentation|Tab)Error|'return' outside function",
          "同一段代码要左边对齐，冒号下面的代码要多缩进一级。",
          "The lines of a block must line up, and those under a colon go one level further in."),
    Rule("unbalanced_brackets", r"never closed|unmatched|does not match opening",
          "括号没有配对。数一数左右括号。", "The brackets do not pair up. Count both kinds."),
    Rule("unclosed_quote", r"unterminated", "引号没有配对。", "A quotation mark has no partner."),
    Rule("missing_colon", r"expected ':'",
          "这一行的末尾少了冒号。", "This line needs a colon at its end.", line=r"^[^:]*$"),
    Rule("equals_in_condition", r"Maybe you meant '=='",
          "= 是赋值；比较是否相等要写 ==。", "= assigns; a comparison is written ==.", line=r"^\s*(if|elif|while)\b"),
    Rule("formula_copied", r"cannot assign to (expression|function call|literal)",
          "Python 的 = 不是方程：它把右边的值赋给左边的一个名字。左边只能是变量名；如果是方程，请先自己解出来。",
          "Python's = is no equation: it gives the value on its right to one name on its left. "
          "Put only a variable there, and solve any equation yourself first.", line=r"^(?!\s*(for|with)\b)"),
]
_UNKNOWN = finding("syntax_error", "Python 读到这个位置就读不懂了。", "Python cannot read the line beyond this column.")
_MERGE = finding(
    "merge_conflict",
    "这是 git 合并冲突留下的标记。两个版本只保留一个，再删掉 <<<<<<<、======= 和 >>>>>>> 这三行。",
    "This is a marker from a git merge conflict. Keep one of the two versions, "
    "and delete the <<<<<<<, ======= and >>>>>>> lines.",
)
# fmt: on


def left_blank(statement: Statement) -> bool:
    """Whether the error is only a missing answer, as in `y =  #请补全`."""
    assert statement.error and statement.error.lineno
    if statement.error.msg.startswith("expected an indented block"):
        return bool(re.search(rf":[ \t]*(\n\s*)?#.*{MARK}.*\s*(\Z|\n\s*return\b)", statement.code))
    line = statement.code.split("\n")[statement.error.lineno - statement.line]
    return statement.error.msg == "invalid syntax" and bool(_LEFT_EMPTY.fullmatch(line))


def explain(statement: Statement) -> tuple[int, str, Finding]:
    """The line, what is wrong on it, and the finding."""
    error = statement.error
    assert error and error.lineno
    lines, said = statement.code.split("\n"), f"{type(error).__name__}: {error.msg[:160]}"
    text, column = lines[error.lineno - statement.line], error.offset or 1
    for number, line in enumerate(lines, statement.line):
        if _CONFLICT.fullmatch(line.rstrip()):
            return number, said, _MERGE
    if found := first_match(_BEFORE_CHARACTERS, said, text):
        return error.lineno, said, found
    if match := re.search(r"invalid (?:non-printable )?character.*U\+([0-9A-F]+)", error.msg):
        character = chr(int(match[1], 16))
        shown = f"{character} (U+{match[1]})" if character.isprintable() else f"U+{match[1]}"
        what = tr(f"第 {column} 列的字符 {shown} 不能用在代码里", f"column {column}: {shown} cannot be used in code")
        return error.lineno, what, _retype(character)
    if isinstance(error, IndentationError) and (odd := _odd_indentation(statement)):
        return _mixed_indentation(*odd)
    found = first_match(_RULES, said, text) or _side_by_side(text) or _UNKNOWN
    return error.lineno, tr(f"第 {column} 列：", f"column {column}: ") + said, found


def _side_by_side(text: str) -> Finding | None:
    """Two values with nothing between them, as a formula writes a product or `ln p`."""
    tokens = _TOKEN.findall(text)
    if not {"=", "return"} & set(tokens):
        return None
    for left, right in itertools.pairwise(tokens):
        if (_is_value(left) or left in ")]") and _is_value(right):
            return finding(
                "formula_copied",
                f"`{left}` 和 `{right}` 之间少了符号。和公式不同，Python 里相乘要写乘号，函数的参数要放在括号里，"
                "并列的几项要用逗号隔开。",
                f"No sign stands between `{left}` and `{right}`. Unlike a formula, Python needs one for every product, "
                "brackets round a function's argument, and commas between items.",
            )
    return None


def _is_value(token: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.]*", token)) and not keyword.iskeyword(token)


def _mixed_indentation(line: int, column: int, is_tab: bool) -> tuple[int, str, Finding]:
    zh, en = ("Tab", "a tab") if is_tab else ("空格", "a space")
    what = tr(
        f"第 {column} 列是{zh}，和其他行的缩进不同", f"column {column}: {en}, unlike the other lines' indentation"
    )
    zh, en = ("空格（每级 4 个）", "spaces, 4 to a level") if is_tab else (" Tab ", "tabs")
    found = finding(
        "mixed_indentation",
        f"缩进不能混用 Tab 和空格。请改用{zh}重新输入缩进。",
        f"Tabs and spaces cannot be mixed. Retype this line's indentation with {en}.",
    )
    return line, what, found


def _retype(character: str) -> Finding:
    if character in "·⋅∙":
        zh, en = "矩阵乘法写 @，其他乘法写 *。", "A matrix product is written @, and any other *."
        return finding("formula_copied", f"这是公式里的乘号。{zh}", f"This is a formula's sign for a product. {en}")
    if character in _SYMBOLS:
        return finding(
            "formula_copied",
            "这是公式里的数学符号。在 Python 里，这一步要用函数来做。",
            "This is a formula's symbol. In Python, that step is taken by a function.",
        )
    plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
    if plain == " ":
        zh, en = (
            "这是一个特殊的空格。请删掉它，用英文输入法输入普通空格。",
            "This is a special space. Retype it as a plain space.",
        )
    elif plain.isascii() and plain.isprintable():
        zh, en = f"请切换到英文输入法，把它改成 {plain}", f"Switch to an English keyboard, and retype it as {plain}"
    else:
        zh, en = (
            "请删掉它；代码里的符号都要用英文输入法输入。",
            "Delete it: signs in code are typed on an English keyboard.",
        )
    return finding("invalid_character", zh, en)


def _odd_indentation(statement: Statement) -> tuple[int, int, bool] | None:
    """The line and column of the first indentation that differs in kind from the block's first, and if by a tab."""
    indents = [
        (n, m[1]) for n, text in enumerate(statement.code.split("\n")) if (m := re.match(r"([ \t]+)[^\s#]", text))
    ]
    tabbed = sum(indent[0] == "\t" for _, indent in indents)
    odd = "\t" if tabbed <= len(indents) / 2 else " "
    return next(((statement.line + n, text.index(odd) + 1, odd == "\t") for n, text in indents if odd in text), None)

"""Plain words for the exceptions that beginners meet, and for code that had to be stopped.

A rule states only what the exception and its line show. Where several slips can raise it, it asks.
"""

import re
from collections.abc import Mapping

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.explaining.rules import Rule, first_match
from autograder.language import Text, tr
from autograder.running import limits
from autograder.running.messages import Raised
from autograder.running.tensors import OTHER_ARGUMENTS

# The exception itself shows these causes, and their words say more than a repair's would.
CAUSES = {
    "wrong_arguments", "formula_copied", "numpy_mat_removed", "math_on_array", "caret_is_not_power", "tensorflow_1",
    "raise_kept", "tape_not_called", "name_shadowed", "name_needs_library", "name_not_imported", "name_undefined",
    "answer_not_assigned", "module_missing", "asks_for_input", "exits", "uses_files",
    "memory_limit", "endless_recursion", "array_as_condition",
}  # fmt: skip
_LONGEST_SUMMARY = 240
_NOT_A_SCALAR = r"only (?:length-1|size-1|0-dimensional) arrays|Only scalar|only one element tensors"
# fmt: off
_RULES = [
    Rule("wrong_arguments", r"^WrongArguments",
         "函数的参数个数和题目不同。请把 def 那一行改回原样。",
         "The function does not take the arguments that the homework gives it. Put its def line back as it was."),
    Rule("loss_arguments", OTHER_ARGUMENTS,
         "调用损失函数时，请把收到的参数原样、按原来的顺序传给它。",
         "Call the loss with the arguments that this function received, unchanged and in the same order."),
    Rule("formula_copied", r"^(?:Name|Type|Value|InvalidArgument)Error",
         "`^T` 是公式里转置的写法，在 Python 里要写成 `.T`。",
         "`^T` is how a formula writes a transpose, which in Python is `.T`.", line=r"[\w)]\s*\^\s*T\b"),
    Rule("numpy_mat_removed", r"`np\.mat` was removed|'numpy' has no attribute 'mat'|name 'mat' is not",
         "NumPy 2 删除了 `np.mat`。可以改用 `np.asmatrix`，或者直接用普通数组。",
         "NumPy 2 removed `np.mat`. Use `np.asmatrix` instead, or plain arrays.", line=r"\bmat\("),
    Rule("math_on_array", _NOT_A_SCALAR,
         "math 模块的函数一次只能算一个数，而这里是数组。请用 NumPy（或 TensorFlow）里对应的函数。",
         "The math module's functions take one number, but this is an array. Use NumPy's (or TensorFlow's) instead.",
         line=r"(?<![.\w])math\.\w+\("),
    Rule("math_on_array", _NOT_A_SCALAR,
         "这一行有个函数一次只能算一个数，得到的却是数组。它是不是从 math 导入的？NumPy 里有对应的函数。",
         "A function on this line takes one number, and gets an array. Was it imported from math? NumPy has its own.",
         line=r"(?<![.\w])(exp|log|sqrt)\("),
    Rule("float_of_array", _NOT_A_SCALAR,
         "`float()` 和 `int()` 只接受一个数，而这里是数组。只有一个元素的 NumPy 数组可以用 `.item()` 取出；"
         "有多个元素的数组变不成一个数。",
         "`float()` and `int()` take one number, but this is an array. A NumPy array of a single element gives it "
         "with `.item()`; one of several elements cannot become one number.", line=r"(?<![.\w])(float|int)\s*\("),
    Rule("ragged_array", r"inhomogeneous shape|Shapes of all inputs must match|same (?:number of dimensions|shape)$",
         "形状不同的几样东西不能拼成一个数组。", "Things of different shapes cannot be put together as one array."),
    Rule("float_of_array", _NOT_A_SCALAR + "|setting an array element with a sequence",
         "这里需要一个数，得到的却是数组；新版 NumPy 连只有一个元素的数组也不接受。",
         "One number is needed here, but this is an array. NumPy no longer takes even one of a single element."),
    Rule("caret_is_not_power", r"(?i)xor|for \^|type 'bool'|allowed values: bool",
         "在 Python 里，^ 不是乘方。乘方写作 `**`，e 的乘方则有专门的函数。",
         "In Python, ^ does not mean a power. A power is written `**`, and a power of e has a function of its own.",
         line=r"\^"),
    Rule("tape_used_twice", r"non-persistent GradientTape",
         "一个 `GradientTape` 只能求一次导，而这一个已经用过了。是不是调用了两次 `.gradient`，"
         "或者用了函数外面的那一个？"
         "一次调用可以对一个列表里的几个变量求导。",
         "A `GradientTape` answers only once, and this one has been asked before. Is `.gradient` called twice, or on a "
         "tape from outside the function? One call can take a list of variables."),
    Rule("gradient_target", r"Argument `(?:target|sources)`|Passed in object .* expected tf\.Tensor|attribute '_id'",
         "传给 `.gradient` 的参数不对。第一个是不是算好的损失（一个张量）？第二个是不是变量的列表？",
         "`.gradient` cannot use what it was given. Is the first argument the loss's value, as a tensor, and "
         "the second "
         "a list of the variables?"),
    Rule("tensorflow_1", r"module 'tensorflow[\w.]*' has no attribute '(Session|placeholder)'"
                         r"|tf\.(gradients) is not supported",
         "这是 TensorFlow 1 的写法。TensorFlow 2 直接算出结果，求导用 `tf.GradientTape`。",
         "This is written for TensorFlow 1. TensorFlow 2 computes at once, and differentiates with `tf.GradientTape`."),
    Rule("eager_disabled", r"[Ee]ager execution|symbolic tf\.Tensor|'SymbolicTensor' object has no attribute 'numpy'",
         "这里的张量还没有数值，因为即时执行被关掉了。是不是用了 `@tf.function`，或者 `disable_eager_execution`？",
         "The tensor has no value here, because eager execution is off. Is this under `@tf.function`, "
         "or after `disable_eager_execution`?"),
    Rule("raise_kept", r"exceptions must derive|^NotImplementedError",
         "raise 会让程序在这里停下，它不能用来交回答案。请删掉这一行的 raise，把答案赋给变量。",
         "`raise` stops the program here, and cannot hand back an answer. Delete it, and assign the answer instead.",
         line=r"\braise\b"),
    Rule("square_brackets", r"operand type.*'list'|can't multiply sequence by non-int",
         "`[ ]` 做出的是列表，而列表不能这样运算。是不是照抄了公式里的方括号？还是忘了把列表变成数组？",
         "`[ ]` makes a list, which has no such arithmetic. Are these a formula's square brackets, which are round "
         "in Python? Or was the list meant to become an array?",
         line=r"[-+*/@]\s*\[|(?<![\w)\]])\[.*\]\s*[-+*/@]"),
    Rule("square_brackets", r"(?:function|method|numpy\.ufunc|Dispatcher)' object is not subscriptable",
         "函数名后面要用圆括号。方括号表示下标。", "A function is called with round brackets. Square ones index."),
    Rule("not_subscriptable", r"'((?!NoneType)[\w.]+)' object is not subscriptable",
         "方括号前面的东西是 `{0}`，不能取下标。",
         "What stands before the [ is of type `{0}`, which cannot be indexed."),
    Rule("tape_not_called", r"'type' object does not support the context manager",
         "with 后面的类名少了一对括号。", "The class named after `with` needs a pair of brackets to create it."),
    Rule("matrix_shapes", r"matmul: |not aligned|size-incompatible|In\[\d\].* (?:ndims|is not a matrix)"
                          r"|shapes cannot be multiplied",
         "矩阵乘法的两边都要是矩阵（或向量），而且左边的列数等于右边的行数。请写下两边的形状。",
         "A matrix product needs a matrix (or a vector) on each side, with as many columns on the left as rows "
         "on the right. Write down both shapes."),
    Rule("elementwise_shapes", r"could not broadcast input|non-broadcastable output",
         "算出来的值和存放它的位置形状不同。请写下等号两边的形状。",
         "The value has another shape than the place that it is stored in. Write down the shape on each side of =."),
    Rule("elementwise_shapes", r"not be broadcast|Incompatible shapes|broadcastable shapes|must match the size of",
         "逐元素运算（+、-、*、/）两边的形状要对得上，这里却对不上。请写下两边的形状。",
         "+, -, * and / work element by element, so the shapes must match, and here they do not. Write both down."),
    Rule("mixed_dtypes", r"expected to be a \w+ tensor|Cannot convert .* to EagerTensor of dtype|tf\.\w+ != tf\.\w+",
         "TensorFlow 不会自动混用整数、float32 和 float64。可以用 `tf.cast` 统一类型。",
         "TensorFlow does not mix integers, float32 and float64. `tf.cast` converts between them."),
    Rule("name_shadowed", r"^UnboundLocalError.*variable '(\w+)'",
         "`{0}` 既是函数名，又被当成变量赋值。请给变量另起一个名字。",
         "`{0}` is a function's name, but is also assigned to as a variable. Give the variable another name.",
         line=r"(?<![.\w]){0}\s*\("),
    Rule("name_not_assigned", r"^UnboundLocalError.*variable '(\w+)'",
         "用到 `{0}` 时，它在这个函数里还没有被赋值。", "`{0}` is used before this function has given it a value."),
    Rule("name_needs_library", r"^NameError: name 'ln'|^AttributeError: module .* no attribute 'ln'",
         "ln 是数学里的写法。在 Python 的库里，自然对数叫 log，前面要带上库的名字。",
         "ln is how mathematics writes it. Libraries call the natural logarithm log, after the library's name."),
    Rule("name_needs_library", r"^NameError: name '(exp|log|sqrt|mean|dot|matmul|square|reduce_\w+|GradientTape)'",
         "Python 本身不认识 `{0}`。库里的函数前面要带上库的名字和一个点。",
         "Python itself does not know `{0}`. A library's function needs the library's name and a dot before it.",
         line=r"\b{0}\s*\("),
    Rule("name_needs_library", r"^NameError: name 'e'",
         "Python 本身不认识常数 e。NumPy 等库里有专门算 e 的乘方的函数。",
         "Python itself does not know the constant e. Libraries such as NumPy have a function for its powers.",
         line=r"\be\s*(\*\*|\^)|pow(er)?\(e\b"),
    Rule("name_not_imported", r"^NameError: name '(np|numpy|tf|tensorflow|plt|math|scipy|sklearn|keras)'",
         "没有以 `{0}` 这个名字导入的库。看看文件开头的 import 语句。",
         "No library has been imported under the name `{0}`. Look at the import lines at the top."),
    Rule("answer_not_assigned", r"^NameError: name '(\w+)'",
         "这一行要交回 `{0}`，但它还没有被赋值。请把答案赋给这个名字，写在这一行的上面。",
         "This line returns `{0}`, which has no value yet. Assign the answer to that name, above this line.",
         line=r"^\s*return {0}\s*$"),
    Rule("name_undefined", r"^NameError: name '([^']+)'",
         "`{0}` 没有定义。一个名字要先赋值、定义或导入，才能使用。",
         "`{0}` is not defined. A name must be assigned, defined or imported before it is used."),
    Rule("module_missing", r"^ModuleNotFoundError: No module named '([\w.]+)'",
         "找不到模块 `{0}`。是拼错了，还是没有安装？这份作业只需要作业包自带的库。",
         "There is no module `{0}`. Is it misspelt, or not installed? The homework needs only the kit's own "
         "libraries."),
    Rule("none_used", r"'NoneType'|None values not supported|convert a value \(None\)",
         "这里用到的某个值是 `None`。用 print 看看是哪一个，再找它是从哪里来的。",
         "A value used here is `None`. Print each to see which, and then where it came from."),
    Rule("function_not_called", r"operand type.*'(?:function|method|builtin_function_or_method|numpy\.ufunc)'"
                                r"|'(?:function|method|numpy\.ufunc)' object has no"
                                r"|<function ",
         "这里用的是函数本身，而不是它的结果。调用函数要写圆括号和参数。",
         "This uses a function itself, not its result. A call needs round brackets, with the arguments inside."),
    Rule("formula_copied", r"object is not callable",
         "括号紧跟在数或另一个括号后面，被当成了函数调用。公式可以省略乘号，Python 不可以。",
         "A bracket straight after a number or another bracket is read as a call. A formula may leave out "
         "the sign of a product, but Python may not.", line=r"(?<![\w.])[\d.]+\s*\(|(?<![\w)\]])\([^()]*\)\s*\("),
    Rule("not_callable", r"'([\w.]+)' object is not callable",
         "名字后面跟着括号就是调用，但这里括号前面的东西是 `{0}`，不是函数。",
         "A bracket after a name makes a call, but what stands before it here is of type `{0}`, not a function."),
    Rule("no_such_attribute", r"(?:EagerTensor|ResourceVariable)' object has no attribute '(T|mean|sum|dot|reshape)'",
         "TensorFlow 的张量没有 `.{0}`，那是 NumPy 数组的写法。请用 tf 里对应的函数。",
         "A TensorFlow tensor has no `.{0}`, which belongs to NumPy's arrays. Use the matching function of tf."),
    Rule("no_such_attribute", r"^AttributeError: module '([\w.]+)' has no attribute '(\w+)'",
         "`{0}` 里没有叫 `{1}` 的东西。各个库的函数名并不相同，大小写也要一致。",
         "`{0}` has nothing called `{1}`. Each library has its own names, and capitals count."),
    Rule("no_such_attribute", r"^AttributeError.*no attribute '(\w+)'",
         "点号前面的东西没有 `{0}`。用 `type()` 看看它是什么，再核对拼写。",
         "What stands before the dot has no `{0}`. See with `type()` what it is, and compare the spelling."),
    Rule("call_arguments", r"missing \d+ required|positional arguments? but|unexpected keyword|Missing required pos",
         "调用函数时给的参数不对。对照那个函数的定义，数一数参数。",
         "A function is called with the wrong arguments. Compare the call with that function's definition."),
    Rule("array_as_condition", r"truth value of an array",
         "if、and、max 等一次只能判断一个数，而这里是整个数组。",
         "if, and, max and the like decide on one number at a time, but this is a whole array."),
    Rule("no_such_axis", r"^AxisError|Invalid reduction dimension|Dimension out of range|No axis named",
         "这个数组没有这个轴。轴从 0 数起，个数就是 `.shape` 的长度。",
         "The array has no such axis. Axes count from 0, and there are as many as its `.shape` has numbers."),
    Rule("too_many_indices", r"too many indices|invalid index to scalar|Index out of range using input dim",
         "下标的个数比数组的维数多。先看看它的 `.shape`。",
         "There are more indices than the array has dimensions. Look at its `.shape`."),
    Rule("index_out_of_range", r"^IndexError.*out of (?:range|bounds)|slice index .* out of bounds",
         "下标超出了范围。用 print 看看这个下标和数组的 `.shape`：它是不是属于另一个轴？循环是不是多走了几步？",
         "An index is out of range. Print it beside the array's `.shape`: is it meant for another axis, or does a loop "
         "run too far?"),
    Rule("key_missing", r"^KeyError",
         "要找的键（或列名、标签）不在里面。", "The key (or column, or label) that is looked up is not there."),
    Rule("unpacking", r"values to unpack|cannot unpack non-iterable (?!NoneType)",
         "左边的名字个数和右边的值的个数不同。",
         "The names on the left and the values on the right differ in number."),
    Rule("plot_lengths", r"must have same first dimension",
         "画线用的横坐标和纵坐标个数不同。每个横坐标要对应一个纵坐标。",
         "The line's x and y values differ in number. There must be one y for each x."),
    Rule("reshape_size", r"cannot reshape|Input to reshape",
         "reshape 不能改变元素的个数。新形状里各个数的乘积要等于原来的元素个数。",
         "reshape cannot change the number of elements. The new shape's numbers must multiply to it."),
    Rule("division_by_zero", r"^ZeroDivisionError", "除数是 0。", "Something is divided by 0."),
    Rule("endless_recursion", r"^RecursionError",
         "函数在不停地调用自己。", "A function calls itself without end."),
    Rule("asks_for_input", r"^EOFError: EOF when reading",
         "打分时没有人在键盘前，所以函数里不能用 `input()`。数据都来自参数。",
         "Nobody is at the keyboard during grading, so `input()` cannot work here. The data come as arguments."),
    Rule("exits", r"^SystemExit",
         "`exit()` 会结束整个程序。要交回结果，请用 return。",
         "`exit()` ends the whole program. To hand back a result, use return."),
    Rule("memory_limit", r"MemoryError|^ResourceExhausted",
         "代码申请了太多内存。是不是有过大的数组，或者不断变长的列表？",
         "The code asks for too much memory. Is there a huge array, or a list that keeps growing?"),
    Rule("uses_files", r"^(?:FileNotFound|Permission)Error",
         "打分时用不了这个文件（网络和别的程序也一样）。能读的只有作业包 data 文件夹里的文件。",
         "This file, or the network or another program, cannot be reached during grading. Only the files in the "
         "handout's data folder can."),
]
# fmt: on


def explain(error: Raised, line: str, authors: Mapping[str, Finding] | None = None) -> Finding | None:
    """`line` is the student's own that raised it. `authors` are a task's `errors`, which come first."""
    own = [Rule(found.id, pattern, *Text.of(found.hint)) for pattern, found in (authors or {}).items()]
    return first_match([*own, *_RULES], f"{error.type}: {error.message}", line)


def summary(error: Raised) -> str:
    """The exception on one line, without TensorFlow's frames and device names."""
    if error.type == "WrongArguments":
        return tr(f"函数被定义成了 {error.message[:160]}", f"it is defined as {error.message[:160]}")
    if OTHER_ARGUMENTS in error.message:
        return tr("传给损失函数的参数不对", OTHER_ARGUMENTS)
    message = re.sub(r"\{\{.*?\}\}|\[Op:.*| at 0x[0-9a-f]+", "", error.message).strip()
    in_bold = re.findall(r"\x1b\[1m([^\x1b]*)", message)  # as Keras prints the error that it wraps
    wrapped = re.findall(r"^\s*\w+Error: (.*)", message, re.MULTILINE)  # as TensorFlow does
    first_paragraph = (in_bold or wrapped or [message])[-1].partition("\n\n")[0]
    text = " ".join(first_paragraph.split())
    if len(text) > _LONGEST_SUMMARY:  # what was expected, and what was found, often come last
        text = f"{text[: _LONGEST_SUMMARY // 2]} ... {text[-_LONGEST_SUMMARY // 2 :]}"
    return f"{error.type}: {text}"


REASONS = ("time", "ended", "memory", "disk", "threads")


def stopped(reason: str, seconds: float) -> tuple[str, Finding]:
    """What happened, and what to look at."""
    if reason == "time":
        return tr(f"运行了 {seconds:g} 秒还没有结束", f"still running after {seconds:g} seconds"), finding(
            "time_limit",
            "要么有循环不会结束，要么计算量太大。看看每个循环什么时候停下。",
            "Either a loop never ends, or there is far too much work. See when each loop stops.",
        )
    if reason == "ended":
        return tr("Python 进程意外结束", "the Python process ended"), finding(
            "process_ended",
            "代码结束或弄垮了 Python 本身。要交回结果，请用 return。",
            "The code ended or broke Python itself. To hand back a result, use return.",
        )
    zh, en = {
        "memory": (f"{limits.MEMORY_MB} MB 内存", f"{limits.MEMORY_MB} MB of memory"),
        "disk": (
            f"{limits.DISK_MB} MB 或 {limits.FILES} 个文件",
            f"{limits.DISK_MB} MB of disk or {limits.FILES} files",
        ),
        "threads": (f"{limits.THREADS} 个线程", f"{limits.THREADS} threads"),
    }[reason]
    return tr(f"用了超过 {zh}", f"used more than {en}"), finding(
        f"{reason}_limit",
        "这道题只需要很少的资源。找找过大的数组，或者不会结束的循环。",
        "This task needs very little. Look for a huge array, or a loop that never ends.",
    )

"""What is mistaken for what. Repairs undo these slips in a student's code, and `verify` makes them in the solution."""

import ast

from autograder.language import Text

OPERATORS: dict[type, list[type]] = {  # the likeliest first
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Div, ast.Add, ast.Pow, ast.Sub],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mult, ast.Mod],
    ast.Mod: [ast.Div, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.Gt],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}

# The name that was written, and then those that may have been meant, the likeliest first. A rare function such as
# expm1 is never among these: it may happen to make up for a slip that has nothing to do with it.
_FUNCTIONS = """
    sum: mean max | mean: sum max median | median: mean | prod: sum | average: sum max | cumsum: sum
    max: min sum mean maximum argmax argmin | min: max argmin maximum | amax: min maximum | amin: max argmin
    argmin: argmax min | argmax: argmin max | argsort: argmin argmax | sort: argmin min max
    minimum: maximum | maximum: minimum max | std: var | var: std
    reduce_mean: reduce_sum | reduce_sum: reduce_mean | reduce_max: reduce_mean | reduce_prod: reduce_mean
    sqrt: abs square | square: abs sqrt | abs: sqrt square | exp: log | log: exp
    ln: log | log2: log | log10: log | log1p: log | exp2: exp | expm1: exp | sin: cos | cos: sin
    zeros: ones | ones: zeros | empty: zeros | zeros_like: ones_like copy | ones_like: zeros_like copy
    empty_like: zeros_like copy | any: all | all: any | floor: ceil | ceil: floor | round: floor
    lower: upper | upper: lower | append: extend | extend: append
    dot: multiply | matmul: multiply | multiply: divide matmul | outer: matmul | divide: multiply
    add: subtract | subtract: add
"""
FUNCTIONS = {
    written.strip(): meant.split()
    for line in _FUNCTIONS.strip().split("\n")
    for written, meant in (entry.split(":") for entry in line.split("|"))
}

# What an operator or a function does, so that a hint can name the idea and leave the code to the student.
_MEANINGS: dict[type | str, Text] = {
    ast.Add: Text("加法", "an addition"),
    ast.Sub: Text("减法", "a subtraction"),
    ast.Mult: Text("逐元素的乘法", "a multiplication, element by element"),
    ast.Div: Text("保留小数的除法", "a division that keeps the fraction"),
    ast.FloorDiv: Text("结果是整数的除法", "a division that gives a whole number"),
    ast.Mod: Text("余数", "a remainder"),
    ast.Pow: Text("乘方", "a power"),
    ast.Lt: Text("“小于”", '"less than"'),
    ast.LtE: Text("“小于或等于”", '"less than or equal"'),
    ast.Gt: Text("“大于”", '"greater than"'),
    ast.GtE: Text("“大于或等于”", '"greater than or equal"'),
    ast.Eq: Text("“等于”", '"equal"'),
    ast.NotEq: Text("“不等于”", '"not equal"'),
    "sum": Text("求和", "a sum"),
    "mean": Text("求平均", "an average"),
    "median": Text("取中位数", "a median"),
    "max": Text("取最大值", "the largest value"),
    "min": Text("取最小值", "the least value"),
    "argmax": Text("找最大值的位置", "the place of the largest value"),
    "argmin": Text("找最小值的位置", "the place of the least value"),
    "maximum": Text("逐个元素取两者中较大的", "the larger of two, element by element"),
    "minimum": Text("逐个元素取两者中较小的", "the smaller of two, element by element"),
    "sqrt": Text("开平方", "a square root"),
    "square": Text("求平方", "a square"),
    "abs": Text("取绝对值", "an absolute value"),
    "exp": Text("求 e 的乘方", "a power of e"),
    "log": Text("取自然对数", "the natural logarithm"),
    "zeros": Text("从全 0 开始", "a start from zeros"),
    "ones": Text("从全 1 开始", "a start from ones"),
    "copy": Text("从原来的值开始", "a start from the old values"),
    "any": Text("判断“至少有一个”", '"at least one"'),
    "all": Text("判断“全部”", '"every one"'),
    "multiply": Text("逐元素相乘", "a multiplication, element by element"),
    "matmul": Text("矩阵乘法", "a matrix product"),
}


def meaning(step: type | str) -> Text:
    """Of an operator's class, or a function's name: "an average" for mean and for reduce_mean."""
    key = step.removeprefix("reduce_").removesuffix("_like") if isinstance(step, str) else step
    return _MEANINGS.get(key, Text("另一种运算", "another operation"))

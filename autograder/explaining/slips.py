"""What a student is told when a repair has worked: where the slip is, and what idea it misses, but not the code."""

from typing import NamedTuple

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding
from autograder.language import Text

_LONGEST_PART = 70


class Slip(NamedTuple):
    """{0} is the student's own text, and {1} what the repair adds to it, such as "an average"."""

    id: str
    zh: str
    en: str

    def at(self, parts: list[str], detail: Text) -> Finding:
        """`parts` are the places at which the same slip was made."""
        first, *others = dict.fromkeys(map(_quoted, parts))
        zh, en = self.zh.format(first, detail.zh), self.en.format(first, detail.en)
        if others:
            zh += f"{'、'.join(others[:3])} 也是这样。"
            en += f" The same goes for {', '.join(others[:3])}."
        elif len(parts) > 1:
            zh += f"这样的地方有 {len(parts)} 处。"
            en += f" This is so in {len(parts)} places."
        return finding(self.id, zh, en)


def _quoted(part: str) -> str:
    part = " ".join(part.split())
    return f"`{part}`" if len(part) <= _LONGEST_PART else f"`{part[:40]} ... {part[-25:]}`"


# fmt: off
# Something is there that should not be.
PACKED = Slip("extra_result",
              "{0} 是一个元组或列表，而要交回的只是其中的一项。",
              "{0} is a tuple or a list, and only one item of it is asked for.")
LIST = Slip("square_brackets",
            "{0} 的方括号做出了一个列表。表示运算顺序要用圆括号。",
            "The square brackets of {0} make a list. Only round ones group a calculation.")
EXTRA = Slip("extra_term", "{0} 里的 {1} 是多余的。", "In {0}, {1} does not belong.")
STEP = Slip("extra_step", "这里多调用了一次 {0}。", "A call of {0} does not belong here.")
OUTERMOST = Slip("extra_step", "{0} 末尾的 {1} 是多余的。", "The {1} at the end of {0} does not belong here.")
ARGUMENT = Slip("extra_argument", "{0} 里的参数 {1} 是多余的。", "The argument {1} does not belong in {0}.")
LOOKUP = Slip("extra_step",
              "{0} 用 {1} 去取了别的东西，而这里要的就是 {1} 本身。",
              "{0} uses {1} to look something up, where {1} itself is needed.")
STATEMENT = Slip("extra_statement", "{0} 这条语句是多余的。", "The statement {0} does not belong here.")
CONDITION = Slip("extra_condition",
                 "条件 {0} 跳过了一些不该跳过的情况。", "The condition {0} skips some cases that must not be skipped.")

# One thing stands in the place of another.
OUTSIDE = Slip("global_for_parameter",
               "{0} 不是这个函数的参数，也不是在函数里算出来的。这里需要的值要来自这一次调用。",
               "{0} is neither a parameter of this function nor worked out in it. The value must come from this call.")
HELD = Slip("name_not_here",
            "{0} 不是这个函数里的变量，它在 {1} 里面，要从那里取。",
            "{0} is not a variable of this function. It is inside {1}, and has to be taken from there.")
FIXED = Slip("fixed_number",
             "{0} 里的数字 {1} 被写死了，而这个值应该随传进来的参数变化。",
             "In {0}, {1} is a fixed number, where the value has to follow the arguments.")
NUMBER = Slip("wrong_number", "{0} 里的数字 {1} 不对。", "In {0}, the number {1} is not the right one.")
START = Slip("wrong_start",
             "{0} 这个起始值不对：有的数比不过它，永远不会被选中。起始值要输给任何一个数。",
             "{0} is the wrong start: some values never beat it, and so are never chosen. Any value must beat it.")
NAME = Slip("wrong_variable", "{0} 里用错了量：{1}。", "{0} uses the wrong value: {1}.")
SWAPPED = Slip("wrong_variable", "{0} 里的 {1} 弄反了。", "{1} have changed places in {0}.")
TARGET = Slip("wrong_target",
              "算出来的值赋给了 {0}，而后面的代码读的是 {1}。",
              "The value is assigned to {0}, but the code after it reads {1}.")
SIGN = Slip("wrong_sign", "{0} 里的正负号不对：{1}。", "A sign is wrong in {0}: {1}.")
OPERATOR = Slip("wrong_operator",
                "{0} 的运算符用错了：这一步需要的是{1}。", "{0} has the wrong operator: this step needs {1}.")
ELEMENTWISE = Slip("wrong_operator",
                   "{0} 是逐元素相乘，而这里需要的是矩阵乘法。",
                   "{0} multiplies element by element, where a matrix product is needed.")
PRODUCT = Slip("formula_copied",
               "{0} 少了乘号，被当成了函数调用。公式可以省略乘号，Python 不可以。",
               "{0} lacks the sign of its product, and is read as a call. A formula may leave it out; Python may not.")
FUNCTION = Slip("wrong_function",
                "{0} 不是这一步需要的函数：这里要的是{1}。", "{0} is not the function for this step, which needs {1}.")
LIBRARY = Slip("wrong_library",
               "{0} 不能用在这里：{1}。", "{0} cannot be used here: {1}.")
OTHER_STEP = Slip("wrong_function",
                  "{0} 做的不是这一步需要的运算：这里要的是{1}。", "{0} is not what this step needs, which is {1}.")
DIVISOR = Slip("wrong_divisor",
               "{0} 除错了数：除数应该是 {1} 的行数。",
               "{0} has the wrong divisor: it should count the rows of {1}.")
EMPTINESS = Slip("wrong_condition",
                 "条件 {0} 判断的不是 {1} 是否为空。这里要看的是它有几行。",
                 "The condition {0} does not test whether {1} is empty. What counts is its number of rows.")
LEAVES_LOOP = Slip("loop_left",
                   "{0} 结束了整个循环，而这里只该跳过这一轮。",
                   "{0} ends the whole loop, where only this turn should be skipped.")
AXIS = Slip("wrong_axis",
            "{0} 沿着错误的轴运算。看看这一步前后的 `.shape`。",
            "{0} runs along the wrong axis. Look at the `.shape` before and after it.")
OVERWRITES = Slip("overwritten",
                  "{0} 丢掉了原来的值，而新的值应该在它的基础上得到。",
                  "{0} throws away the old value, on which the new one should build.")
ACCUMULATES = Slip("accumulated",
                   "{0} 是在原来的值上累加，而这里应该换成新的值。",
                   "{0} builds on the old value, which it should replace.")
IN_PLACE = Slip("input_changed",
                "{0} 就地修改了数组，调用者的那一份也跟着变了。请算出一个新的数组。",
                "{0} changes the array in place, and so the caller's too. Work out a new array.")

# The right things are in the wrong order.
ORDER = Slip("wrong_order", "{0} 里，{1} 的顺序反了。", "{1} are the wrong way round in {0}.")
PRODUCT_ORDER = Slip("wrong_order",
                     "矩阵乘法 {0} 的两边顺序反了，而且有一边少了转置。",
                     "The two sides of the matrix product {0} are the wrong way round, and one lacks a transpose.")
NESTING = Slip("wrong_order",
               "{0} 最外面的两步运算，先后顺序反了。", "The two outermost steps of {0} are taken in the wrong order.")
BRACKETS = Slip("misplaced_brackets",
                "{0} 的运算顺序不对：括号少了，或者括错了范围。",
                "{0} is worked out in the wrong order: brackets are missing, or enclose the wrong part.")
ONE_TERM = Slip("one_term_only",
                "{0} 只作用于其中一项，而它应该作用于两项的整体。乘除比加减先算。",
                "{0} applies to only one term, but belongs to both. `*` and `/` come before `+` and `-`.")
TWO_INDICES = Slip("chained_indices",
                   "{0} 的两对方括号都在取行。行和列要写在同一对方括号里，用逗号隔开。",
                   "Both pairs of brackets in {0} select rows. Rows and columns go in one pair, with a comma between.")
INSIDE = Slip("wrong_block",
              "{0} 写在了 {1} 的里面，而它应该在外面。", "{0} stands inside {1}, but belongs outside it.")
NOT_INSIDE = Slip("wrong_block",
                  "{0} 写在了 {1} 的外面，而它应该在里面。", "{0} stands outside {1}, but belongs inside it.")
TOO_EARLY = Slip("wrong_order",
                 "{0} 运行得太早了，它应该在下一条语句之后。",
                 "{0} comes too early: it belongs after the next statement.")

# Something is left out.
NO_AXIS = Slip("axis_missing",
               "{0} 没有指定轴，于是把整个数组一起算了。这里只应沿着一个轴算。",
               "{0} names no axis, and so takes the whole array at once. It should run along one axis.")
AXIS_DROPPED = Slip("axis_dropped",
                    "{0} 的结果少了一个轴，所以和别的数组对不齐。被合并的那个轴要保留下来（`keepdims`）。",
                    "{0} drops the axis that it runs along, so its result does not line up with the other array. "
                    "That axis has to be kept (`keepdims`).")
OFF_BY_ONE = Slip("off_by_one", "{0} {1}。", "{0} is off by one: {1}.")
RANGE = Slip("wrong_range", "{0} 的循环次数不对：{1}。", "{0} runs the wrong number of times: {1}.")
SLICE_END = Slip("slice_end",
                 "切片 {0} 的冒号后面写的是长度，而那里应该是终点，要随起点一起移动。",
                 "The slice {0} has a length after its colon. That place is for the end, which moves with the start.")
SLICE_LENGTH = Slip("slice_end",
                    "切片 {0} 的终点不对：它应该在起点之后 {1} 格。",
                    "The slice {0} ends in the wrong place, which should be {1} cells after its start.")
STRIDE = Slip("wrong_stride", "{0} 每次移动的距离不对：{1}。", "{0} moves by the wrong distance: {1}.")
NOT_COPIED = Slip("not_copied",
                  "{0} 没有复制数组：两个名字指的是同一个数组，改一个，另一个也跟着变。",
                  "{0} does not copy the array: both names share it, so a change to one changes the other.")
SHARED_ROWS = Slip("not_copied",
                   "{0} 把同一个列表重复了多次，所以改一行，每一行都跟着变。",
                   "{0} repeats one and the same list, so a change to one row changes them all.")
NOT_SELECTED = Slip("rows_not_selected",
                    "{0} 用的是全部的行，而不是 {1} 选出的那些。",
                    "{0} uses all the rows, and not those that {1} selects.")
NOT_CALLED = Slip("function_not_called",
                  "{0} 是函数本身，还没有被调用。调用要写圆括号，把需要的参数放在里面。",
                  "{0} is the function itself, and is never called. A call has round brackets, with any arguments.")
NOT_UPDATED = Slip("best_not_updated",
                   "{0} 成立时，{1} 没有跟着更新，所以后面的数仍然在和旧的值比较。",
                   "When {0} holds, {1} is not updated, so later values are still compared with the old one.")
NOT_STORED = Slip("result_dropped",
                  "{0} 算出了一个新的值，却没有把它赋给 {1}。",
                  "{0} works out a new value, but never assigns it to {1}.")
NOT_AVERAGED = Slip("not_averaged", "{0} 还没有对样本取平均。", "{0} has not been averaged over the samples.")
LEFT_OUT = Slip("variable_left_out", "{0} 这里漏掉了 {1}。", "{0} leaves out {1}.")
SHAPE = Slip("flat_and_column",
             "{0} 的数值没错，但它的轴和另一边对不齐，所以广播把不该配对的数配在了一起。比较两边的 `.shape`。",
             "{0} has the right numbers, but its axes do not line up with the other side's, so broadcasting pairs "
             "the wrong ones. Compare the `.shape` of both.")
MISSING = Slip("missing_step", "{0} 之后还少了一步：{1}。", "A step is missing after {0}: {1}.")
TRANSPOSE = Slip("missing_transpose",
                 "{0} 里，{1} 的行和列方向不对，少了一次转置。",
                 "In {0}, {1} has its rows and columns the wrong way: it lacks a transpose.")

# Several repairs work at one place, so that none of them need be the cause.
HERE = Slip("slip_located",
            "错误在 {0} 这里。用 print 看看它的值和形状。", "The slip is at {0}. Print its value and its shape.")
# fmt: on

ONE_CHANGE = finding("", "改好之后，公开的例子就都对了。", "With that mended, every visible case comes out right.")
TWO_CHANGES = finding(
    "", "改好这两点，公开的例子就都对了。", "With those two changes, every visible case comes out right."
)
THEN = finding("", "改好之后，还剩一个错误：", "With that mended, one more mistake is left.")
SOME_LEFT = finding(
    "",
    "改好之后，多数例子就对了，但还有别的错误。",
    "With that mended, most cases come out right, but something else is wrong too.",
)

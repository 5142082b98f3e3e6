"""What can be said of a wrong answer that is on no list of mistakes."""

import numpy as np

from autograder import Finding, Text


def hint(id, zh, en):
    return Finding(id, Text(zh, en))


SOFTMAX_ERRORS = {
    "could not be broadcast": hint(
        "softmax_not_lined_up",
        "形状对不上。每行一个数的结果（最大值、总和）是 (m, 1) 的一列吗？见课文里 `keepdims` 的例子。",
        "The shapes do not match. Is each row's maximum, and its sum, in a column of shape (m, 1)? "
        "See the lesson's example of `keepdims`.",
    ),
}
DICT_ERRORS = {
    "^KeyError: (.*)": hint(
        "no_such_key",
        "这个字典里没有 `{0}` 这个键。它是不是在另一个字典里，或者写法不同？导数的键与参数的相同，前面没有 d。",
        "This dict has no key `{0}`. Is it in another dict, or spelt in another way? "
        "A derivative's key is its parameter's, with no d.",
    ),
    "^NameError: name '[Wb][12]'|'dict' object has no attribute '[WbZAP][12]?'": hint(
        "inside_the_dict",
        "这个数组在字典里，要用方括号和带引号的名字取出来，见课文里的例子。",
        "This array is inside a dict. Take it out with square brackets and its name in quotes, as the lesson does.",
    ),
    "operand type.*'dict'": hint(
        "arithmetic_on_a_dict",
        "字典本身不能做加减乘除。要按键取出里面的数组，一个一个地算。",
        "A dict cannot do arithmetic. Take its arrays out by key, and work on them one at a time.",
    ),
}
FORWARD_ERRORS = DICT_ERRORS | {
    "^AxisError: axis 1 is out of bounds for array of dimension 1": hint(
        "forward_axis_lost",
        "有一步丢了一个轴，而每一步都应该是 m 行的表。是不是用了 `np.max`？它的第二个参数是轴，不是逐个比较。",
        "A step has lost an axis, where each should be a table of m rows. Is `np.max` used? It takes its second "
        "argument as an axis, and does not compare element by element.",
    ),
}
BACKWARD_ERRORS = DICT_ERRORS | {
    "^NameError: name '(Z1|A1|Z2|P)'": hint(
        "inside_the_cache",
        "forward 里的变量在这里看不到。它的结果都存在 cache 这个字典里。",
        "The variables of forward cannot be seen from here. Its results are in the dict called cache.",
    ),
}
STEPS = {
    "Z1": Text(
        "第一步 Z1 就不对。对照公式：第一层的权重和偏置各用一次，这一步还没有 ReLU。",
        "The first step, Z1, is wrong. It uses the first layer's weights and bias, once each, and has no ReLU yet.",
    ),
    "A1": Text(
        "Z1 是对的，A1 不对。ReLU 逐个处理 Z1 的元素：负数变成 0，其余不变。",
        "Z1 is right, but A1 is not. ReLU takes each element of Z1: a negative one becomes 0, and the rest stay.",
    ),
    "Z2": Text(
        "Z1 和 A1 是对的，Z2 不对。第二层的输入是隐藏层的输出，用的是第二层自己的权重和偏置，后面没有 ReLU。",
        "Z1 and A1 are right, but Z2 is not. The second layer takes the hidden layer's output, "
        "has its own weights and bias, and has no ReLU.",
    ),
    "P": Text(
        "只有 P 不对。它是 Z2 的每一行经过一次 softmax 的结果。",
        "Only P is wrong. It is each row of Z2, put through the softmax once.",
    ),
}
GRADIENTS = {
    "W2": Text(
        "输出层的 dW2 就不对。先查 dZ2（谁减谁，除以几），再查与它相乘的是不是这一层的输入，以及顺序和转置。",
        "The output layer's dW2 is wrong. Check dZ2 (what is taken from what, and the divisor), "
        "and its product with this layer's input: the order, and the transpose.",
    ),
    "b2": Text(
        "dW2 是对的，db2 不对。它把 dZ2 的各个样本加起来，每个类别得到一个数，形状与 b2 相同。",
        "dW2 is right, but db2 is not. It adds dZ2 up over the samples: one number for each class, in b2's shape.",
    ),
    "W1": Text(
        "输出层是对的，隐藏层的 dW1 不对。依次检查：经 W2 传回，经 ReLU 传回，再与这一层的输入相乘。",
        "The output layer is right, but dW1 is not. Check in turn the way back through W2, the way back through "
        "ReLU, and the product with this layer's input.",
    ),
    "b1": Text(
        "只有 db1 不对。它把 dZ1 的各个样本加起来，每个隐藏单元得到一个数，形状与 b1 相同。",
        "Only db1 is wrong. It adds dZ1 up over the samples: one number for each hidden unit, in b1's shape.",
    ),
}


def comparable(trials):
    return all(isinstance(t.got, np.ndarray) and t.got.shape == np.shape(t.expected) for t in trials)


def softmax(trials):
    if not comparable(trials):
        return None
    ordinary = [t for t in trials if np.abs(t.inputs["Z"]).max() < 10]
    if all(np.allclose(t.got, t.expected, atol=1e-4) for t in ordinary):
        zh = "普通的分数算对了，很大或很小的分数不对。每一行减去的是它自己的最大值吗？"
        en = "Ordinary scores come out right, but not extreme ones. Is each row's own largest taken from it?"
        return hint("softmax_extremes", zh, en)
    if not all(np.allclose(t.got.sum(axis=1), 1, atol=1e-4) for t in ordinary):
        zh = "每一行的概率加起来应该是 1，你的不是。分母是同一行里各个分子的和。"
        en = "Each row should add up to 1, and yours does not. The denominator is the sum of that row's numerators."
        return hint("softmax_rows", zh, en)
    zh = "每一行的和是 1，但比例不对。检查指数里放的是什么：同一行只能同减一个数，不能缩放或变号。"
    en = "The rows add up to 1, but in the wrong shares. A row's exponents may all shift alike, and nothing else."
    return hint("softmax_shares", zh, en)


def first_wrong_step(trials):
    key = trials[0].field
    return Finding(f"forward_{key.lower()}", STEPS[key]) if key in STEPS else None


def first_wrong_gradient(trials):
    key = trials[0].field
    if key == "shapes":
        zh = "数值都对，但偏置的导数多了一个长度为 1 的轴。它的形状要与偏置相同，是一维的。"
        en = "The numbers are right, but a bias's derivative has an extra axis of length 1. It is flat, like the bias."
        return hint("backward_extra_axis", zh, en)
    return Finding(f"backward_{key.lower()}", GRADIENTS[key]) if key in GRADIENTS else None


def step_taken(trials):
    key, first = trials[0].field, trials[0]
    if key is None and isinstance(first.got, dict) and first.got.keys() < first.expected.keys():
        zh = "交回的字典里少了参数。两层的权重和偏置，四个都要更新，也都要交回。"
        en = "A parameter is missing from the dict. Both layers' weights and biases are updated, and all four returned."
        return hint("update_missing", zh, en)
    if key is None or not comparable(trials):
        return None
    if all(np.allclose(t.got, t.inputs["params"][key]) for t in trials):
        zh = f"交回的 {key} 还是原来的值。四个参数都要更新，新的值要放进交回的那个字典。"
        en = f"{key} comes back as it was. All four parameters move, and the new values go in the dict returned."
        return hint("update_left_out", zh, en)
    zh = f"{key} 的新值不对。每个参数从原来的值出发，逆着它自己的导数走一步，步长用传进来的 lr。"
    en = f"The new {key} is wrong. Each parameter takes one step from its old value, against its own derivative, by lr."
    return hint("update_step", zh, en)

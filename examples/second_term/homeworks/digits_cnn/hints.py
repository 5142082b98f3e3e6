"""What can be said of a wrong answer that is on no list of mistakes."""

import re

import numpy as np

from autograder import Finding, Text


def hint(id, zh, en):
    return Finding(id, Text(zh, en))


GRID_ERRORS = {
    "cannot be interpreted as an integer|slice indices must be integers": hint(
        "float_as_index",
        "形状和下标必须是整数，这里的不是。是不是用了 `/`？它的结果总是小数，课文里有整除的写法。",
        "A shape or an index must be an integer, and this is not. Does it come from `/`, which always gives a float?",
    ),
    "Cannot interpret .* as a data type": hint(
        "shape_not_a_tuple",
        "第二个参数被当成了数据类型。行数和列数是不是分开传的？它们要一起放在另一对括号里。",
        "The second argument is read as a type. Are the rows and columns passed apart? They go together in brackets.",
    ),
}
CONVOLVE_ERRORS = GRID_ERRORS | {
    "matmul: |not aligned": hint(
        "convolve_matrix_product",
        "这里用了矩阵乘法。窗口和卷积核是对应位置的数逐个相乘。",
        "This is a matrix product. The window and the kernel are multiplied element by element.",
    ),
    "operands could not be broadcast": hint(
        "window_size",
        "相乘或相加的两块大小不同。循环是不是走得太远，让窗口伸出了图像？那时切片会悄悄变小。还是切片的终点写错了？",
        "Two pieces differ in size. Do the loops go too far, so that the window runs off the image and its slice is "
        "silently cut short? Or does the slice end in the wrong place?",
    ),
}
POOL_ERRORS = GRID_ERRORS | {
    "zero-size array": hint(
        "pool_empty_block",
        "有一个小块是空的：切片的起点超出了图像，或者终点不在起点之后。",
        "A block is empty: its slice starts beyond the image, or does not end after it starts.",
    ),
    "cannot reshape": hint(
        "pool_reshape",
        "`reshape` 不能改变元素的个数。边长不是 `size` 的整数倍时，多出来的行和列先丢掉了吗？",
        "`reshape` cannot change the number of elements. When a side is no multiple of `size`, is what is left over "
        "dropped first?",
    ),
}
MODEL_ERRORS = {
    "output size would be|Negative dimension": hint(
        "model_image_too_small",
        "到这一层时，图像已经比卷积核或池化的小块还小了。从 (8, 8, 1) 开始，算一算每层之后还剩多大。",
        "Here the image is smaller than the kernel or the pool. From (8, 8, 1), work out what each layer leaves.",
    ),
    "ndim=4, found ndim=2": hint(
        "model_flat_too_early",
        "卷积和池化需要有高、宽和通道的图像，这一层得到的却是已经拉直的一行。检查输入的形状和各层的顺序。",
        "Convolution and pooling need a height, a width and channels, but this layer gets a flat row. "
        "Check the input's shape, and the order of the layers.",
    ),
    "incompatible with the layer|incompatible shape|Kernel shape must": hint(
        "model_input_shape",
        "图像和模型要的形状不同。`Input` 写的是不是一张图的形状：8×8，最后是 1 个通道，不写样本数？",
        "The images do not have the shape that the model expects. Does `Input` give that of one image: 8×8, then "
        "1 channel, with no number of samples?",
    ),
    "Only instances of|Argument `name` must be|Sequential.__init__|has no layers": hint(
        "model_list_of_layers",
        "`Sequential` 没有得到一个由各层组成的列表。外面有方括号吗？每一层的名字后面有圆括号吗？",
        "`Sequential` did not get one list of layers. Are there square brackets round them all, and round ones after "
        "each layer's name?",
    ),
    "Could not interpret activation": hint(
        "model_activation_name",
        "Keras 不认识这个激活函数。检查拼写，名字要全部小写。",
        "Keras knows no such activation. Check the spelling, which is all in lower case.",
    ),
}
NOT_FLATTENED = hint(
    "model_not_flattened",
    "输出还带着图像的高和宽，因为全连接层只作用于最后一个轴。要先把每张图拉直成一行。",
    "The output still has an image's height and width, since a dense layer acts on the last axis alone. "
    "Lay each image out as a row first.",
)
NOT_PROBABILITIES = hint(
    "model_not_probabilities",
    "输出不是概率：每一行要都不小于 0，加起来等于 1。最后一层的激活函数是不是 softmax？它后面还有别的层吗？",
    "The outputs are not probabilities, which are never negative and add up to 1 in each row. "
    "Is the last layer's activation the softmax, and does anything follow it?",
)
NOT_A_MODEL = hint(
    "not_a_model",
    "交回的不是 Keras 模型。要把各层连成一个模型，再把模型本身赋给 model；add、compile 和 summary 都不交回模型。",
    "This is not a Keras model. Join the layers into one, and assign that to model; "
    "add, compile and summary do not return it.",
)


def is_numeric(trial):
    return isinstance(trial.got, np.ndarray) and trial.got.dtype.kind in "iuf"


def fits(trial):
    return trial.got.shape == trial.expected.shape


def right(trial):
    return fits(trial) and np.allclose(trial.got, trial.expected, atol=1e-3)


def unfilled(trials):
    """Right wherever it is not 0."""
    return all(np.allclose(t.got[t.got != 0], t.expected[t.got != 0], atol=1e-3) for t in trials)


def convolved(trials):
    if not all(map(is_numeric, trials)):
        return None
    if all(right(t) for t in trials if len({*t.inputs["image"].shape}) == len({*t.inputs["kernel"].shape}) == 1):
        zh = "正方形的图像和卷积核算对了，长方形的不对。检查哪里把高和宽弄混了。"
        en = "Square images and kernels come out right, but not oblong ones. Look for a height used as a width."
        return hint("convolve_square_only", zh, en)
    if not all(map(fits, trials)):
        zh = "结果的形状不对。卷积核每个放得下的位置得到一个数：不补边，每次挪一格，最后一个位置也要算。"
        en = "The shape is wrong. There is a number for each place where the kernel fits, the last too, and no padding."
        return hint("convolve_shape", zh, en)
    if unfilled(trials):
        zh = "有些格子是 0，其余的都对。循环走遍所有的行和列了吗？有没有把一些数截成 0？"
        en = "Some cells are 0, and the rest are right. Do the loops reach every cell? Is anything cut off at 0?"
        return hint("convolve_unfilled", zh, en)
    zh = "形状对，数值不对。每一格是左上角在 (i, j) 的窗口与卷积核逐元素相乘后的总和，每一格都从 0 加起。"
    en = "The values are wrong. A cell adds up, from 0, the kernel times the window whose top left is (i, j)."
    return hint("convolve_values", zh, en)


def pooled(trials):
    if not all(map(is_numeric, trials)):
        return None
    if all(right(t) for t in trials if not np.any(np.mod(t.inputs["image"].shape, t.inputs["size"]))):
        zh = "边长是 size 的整数倍时算对了，否则不对。最下面和最右边凑不满一块的部分要丢掉。"
        en = "It is right only when size divides the sides. What is left over at the bottom and right is dropped."
        return hint("pool_leftovers", zh, en)
    if all(right(t) for t in trials if t.inputs["size"] == 2):
        zh = "size 是 2 时算对了，别的不对。小块的边长和步长都要跟着 size 变。"
        en = "It is right only when size is 2. Both the block's side and the stride follow size."
        return hint("pool_size_fixed", zh, en)
    if not all(map(fits, trials)):
        zh = "结果的形状不对。每个完整的小块得到一个数，小块互不重叠；高和宽要分别计算。"
        en = "The shape is wrong. Each whole block gives one number, and none overlap; height and width may differ."
        return hint("pool_shape", zh, en)
    if all(right(t) for t in trials if (t.expected > 0).all()):
        zh = "正数算对了，一块里全是负数时不对。最大值是不是从 0 或别的固定的数比起的？它也可以是负的。"
        en = "It goes wrong on a block of negative numbers. Does the search for the largest start from 0 or -1?"
        return hint("pool_negatives", zh, en)
    if unfilled(trials):
        zh = "有些格子是 0，其余的都对。循环走遍所有的小块了吗？"
        en = "Some cells are 0, and the rest are right. Do the loops reach every block?"
        return hint("pool_unfilled", zh, en)
    if all(np.isin(t.got.round(3), t.inputs["image"].astype(t.got.dtype).round(3)).all() for t in trials):
        zh = "这些数都来自图像，但不是各自那一块里最大的。用 print 看看每一块的起点和终点，以及取出来的小块。"
        en = "These are the image's numbers, but not each block's largest. Print each block, and where it starts."
        return hint("pool_blocks", zh, en)
    zh = "结果里有图像中没有的数。每一格就是那一块里最大的数，不再做别的运算。"
    en = "The result holds numbers that are not in the image. A cell is its block's largest number, unchanged."
    return hint("pool_values", zh, en)


def model(trials):
    first = trials[0]
    if first.field != "output shape":
        return NOT_PROBABILITIES if first.field == "rows are probabilities" else NOT_A_MODEL
    _, *sizes = re.findall(r"\d+", first.got)
    if len(sizes) != 1:
        return NOT_FLATTENED
    zh = f"最后一层给每张图 {sizes[0]} 个输出。应该是 10 个，每个数字一个。"
    en = f"The last layer has {sizes[0]} outputs for each image. There should be 10, one for each digit."
    return hint("model_output_shape", zh, en)


SUSPECTS = {
    "narrowest dense layer": Text(
        "有一个全连接层只有 {} 个输出。十种数字的信息是不是挤不过去？",
        "One dense layer has a width of only {}. Is that too narrow to tell ten digits apart?",
    ),
    "highest dropout rate": Text(
        "有一层 Dropout 的比例是 {}。它指的是丢掉的部分：是不是丢得太多了？",
        "One dropout rate is {}, which is the share that is dropped. Is too little left?",
    ),
    "softmaxes": Text(
        "模型里有 {} 个 softmax。是不是把它用在了中间的层上？只有最后一层需要它。",
        "The model has {} softmaxes. Is one on an inner layer? Only the last needs it.",
    ),
}


def accuracy(trials):
    if suspect := SUSPECTS.get(trials[0].field):
        zh, en = (words.format(trials[0].got) for words in suspect)
        return hint("accuracy_low", f"测试准确率不到 90%。{zh}", f"The test accuracy is below 90%. {en}")
    if trials[0].field != "test accuracy":
        return None
    zh = (
        "模型能运行，但学得不够好。找找信息在哪里丢了：太窄的层、太多的池化或 Dropout、"
        "最后一层之前的 softmax、又被缩小了一次的像素，或者学不动的权重。"
    )
    en = (
        "The model runs, but learns too little. Look for where information is lost: a very narrow layer, "
        "too much pooling or dropout, a softmax before the last layer, pixels scaled again, or frozen weights."
    )
    return hint("accuracy_low", zh, en)

"""What can be said of a wrong answer that is on no list of mistakes."""

import numpy as np

from autograder import Finding, Text


def hint(id, zh, en):
    return Finding(id, Text(zh, en))


ERRORS = {
    "^NameError: name '(distances|k)'": hint(
        "self_missing",
        "`{0}` 在这个方法里没有定义。是不是指对象的 `{0}`？那要通过 `self` 来找，见课文里 `Stall` 的例子。",
        "`{0}` is not defined in this method. Is the object's meant? That is reached through `self`, as in `Stall`.",
    ),
    r"distances\(\) takes 2 positional arguments but": hint(
        "method_arguments",
        "distances 只需要样本这一个参数：self 是 Python 自动传入的，中心已经在 self 里了。",
        "distances needs only the samples: Python passes self for you, and the centres are already in it.",
    ),
    r"'KMeans' object has no attribute '(\w+)'": hint(
        "not_in_the_object",
        "对象里没有 `{0}`，它只存着 `__init__` 赋过值的 `centres` 和 `k`。是拼错了，还是在参数前面多写了 `self`？",
        "The object has no `{0}`: it holds only the `centres` and `k` that `__init__` assigns. Is it misspelt, "
        "or is it a parameter, which takes no `self`?",
    ),
}
DISTANCES_ERRORS = ERRORS | {
    "^NameError: name '(centres)'": ERRORS["^NameError: name '(distances|k)'"],
    "could not (be )?broadcast": hint(
        "distances_not_paired",
        "形状对不上。m 个样本里的每一个，都和 k 个中心里的每一个配上对了吗？可以用循环，或者像课文里那样插入新的轴。",
        "The shapes do not match. Does each of the m samples meet each of the k centres? "
        "That takes a loop, or an axis inserted as the lesson does.",
    ),
}
CENTRES_ERRORS = ERRORS | {
    "could not (be )?broadcast|inhomogeneous": hint(
        "centres_row_shape",
        "形状对不上。每个簇的中心都是 n 个数吗？平均要对簇里的样本（各行）取，每个特征留下一个数。",
        "The shapes do not match. Is every centre n numbers? A mean over the rows leaves one for each feature.",
    ),
    "^ZeroDivisionError": hint(
        "empty_cluster_division",
        "除以了 0：是不是有的簇一个样本也没有？空簇的中心要留在原地。",
        "Something is divided by 0. Has a cluster no samples? Its centre should then stay where it was.",
    ),
}


def is_numeric(trial):
    return isinstance(trial.got, np.ndarray | int | float) and np.asarray(trial.got).dtype.kind in "iuf"


def comparable(trials):
    return all(is_numeric(t) and isinstance(t.got, np.ndarray) and t.got.shape == t.expected.shape for t in trials)


def distances(trials):
    if not all(map(is_numeric, trials)):
        return None
    if not comparable(trials):
        zh = "结果应该每个样本一行、每个中心一列，哪怕只有一个。被加起来的只有特征那个轴。"
        en = "There should be a row for each sample and a column for each centre, even a lone one. Sum over features."
        return hint("distances_shape", zh, en)
    if not all(np.isfinite(t.got).all() and (t.got >= 0).all() for t in trials):
        zh = "结果里有负数或 nan，而距离不会是这样。每个特征上的差，是先平方再相加的吗？"
        en = "Some results are negative or nan, as no distance is. Is each difference squared before they are added?"
        return hint("distances_negative", zh, en)
    if any((t.got[t.expected == 0] > 1e-3).any() for t in trials):
        zh = "一个样本正好在中心上时，距离应该是 0，你的不是。检查相减的是不是第 i 个样本和第 j 个中心。"
        en = "A sample that lies on a centre should be at distance 0. Check that entry i, j is sample i less centre j."
        return hint("distances_not_zero", zh, en)
    zh = "形状对，数值不对。每一格都要用到全部特征，顺序是：相减、平方、求和、开方。"
    en = "The shape is right, but not the values. Each entry uses every feature: subtract, square, add, take the root."
    return hint("distances_formula", zh, en)


def labels(trials):
    if not all(map(is_numeric, trials)):
        return None
    if not comparable(trials):
        zh = "每个样本应该得到一个编号，形状是 (m,)。要在各个中心之间比较，想想那是距离表的哪个轴。"
        en = "Each sample should get one number, in shape (m,). Which axis of the distances runs over the centres?"
        return hint("assign_shape", zh, en)
    if not all(np.isin(t.got, range(len(t.inputs["centres"]))).all() for t in trials):
        zh = "结果里有的数不是中心的编号。编号从 0 到 k − 1，是最小距离所在的位置。"
        en = "Some of these are no centre's number. That runs from 0 to k − 1, and is the place of the least distance."
        return hint("assign_range", zh, en)
    zh = "有的样本没有分给最近的中心（一样近时取编号最小的）。每个样本都要重新和全部 k 个中心比较。"
    en = "Some samples do not get the nearest centre (the lowest, in a tie). Compare each afresh with all k centres."
    return hint("assign_not_nearest", zh, en)


def centres(trials):
    if not all(map(is_numeric, trials)):
        return None
    full = [t for t in trials if len(set(t.inputs["labels"])) == len(t.expected)]
    if comparable(full) and not comparable(trials):
        zh = "有空簇时，结果的行数不对。不管 labels 里出现了几种编号，都要交回 k 行。"
        en = "With an empty cluster the number of rows is wrong. There are k, however many numbers occur in labels."
        return hint("centres_dropped", zh, en)
    if not comparable(trials):
        zh = "结果应该每个簇一行、每个特征一列。平均是对簇里的样本取的，特征要保留。"
        en = "There should be a row for each cluster and a column for each feature. The mean is over the samples."
        return hint("centres_shape", zh, en)
    for t in trials:
        occupied = np.unique(t.inputs["labels"])
        if not np.allclose(t.got[occupied], t.expected[occupied], atol=1e-4):
            zh = "有样本的簇，中心不在它们的平均位置。第 j 行只用 labels 等于 j 的样本，每个特征各自平均。"
            en = "A cluster's centre is not the mean of its samples. Row j averages those labelled j, in each feature."
            return hint("centres_not_the_mean", zh, en)
    zh = "有样本的簇都对，空簇不对。一个样本也没分到的中心要留在原来的位置。"
    en = "The clusters with samples are right, but not the empty one. A centre that gets no sample stays where it was."
    return hint("empty_cluster", zh, en)

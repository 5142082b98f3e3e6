"""k-means. On every case below, the student's method must return what the solution does."""

import numpy as np

from autograder import Homework, Text

from . import hints

homework = Homework(
    Text("k 均值聚类", "k-means clustering"), week=2, warm=["scipy.spatial"], rehearsal={"k": 2, "starts": 1}
)


def points(rng, m, n):
    """In quarters, on which every formula for a distance is exact, in float32 too: so a tie is a tie for everyone."""
    return rng.integers(-20, 21, (m, n)) / 4


def on_the_centres(student, inputs):
    model = student.KMeans(inputs["centres"])
    model.centres = inputs["centres"]  # not a copy, so that a change to them is noticed
    return student.call(student.function, self=model, X=inputs["X"])


@homework.task(
    "distances",
    Text("距离", "distances"),
    points=20,
    function="KMeans.distances",
    probe=on_the_centres,
    exact_shape=True,
    findings=[hints.distances],
    errors=hints.DISTANCES_ERRORS,
)
def samples_and_centres(rng):
    for m, n, k in [(3, 2, 2), (4, 3, 2), (3, 3, 3), (1, 4, 3), (5, 2, 1), (4, 1, 6)]:
        yield {"X": points(rng, m, n), "centres": points(rng, k, n)}
    X = points(rng, 6, 5)
    yield {"X": X, "centres": X[:2].copy()}


@homework.task(
    "assign",
    Text("分配", "assignment"),
    points=20,
    function="KMeans.assign",
    probe=on_the_centres,
    findings=[hints.labels],
    errors=hints.ERRORS,
)
def crowds_and_ties(rng):
    for m, n, k in [(6, 2, 3), (4, 3, 4), (1, 2, 3), (3, 2, 1), (60, 5, 7)]:
        yield {"X": points(rng, m, n), "centres": points(rng, k, n)}
    yield {"X": points(rng, 12, 2) * 128, "centres": points(rng, 3, 2) * 128}  # far from every centre
    X = points(rng, 1, 2) + np.array([[0, 0], [1, 1], [-1, 1], [0, 2], [0.25, -1]])  # some as near to two, or three
    yield {"X": X, "centres": X[0] + [[9, 9], [2, 0], [-2, 0], [0, 2]]}


def moved(student, inputs):
    model = student.KMeans(inputs["centres"])
    return student.call("KMeans.new_centres", self=model, X=inputs["X"], labels=inputs["labels"])


@homework.task(
    "new_centres",
    Text("新的中心", "new centres"),
    points=30,
    function="KMeans.new_centres",
    probe=moved,
    findings=[hints.centres],
    errors=hints.CENTRES_ERRORS,
)
def clusters_of_these_sizes(rng):
    """The labels are not those of the nearest centres, and the empty cluster is in turn in each place."""
    for n, sizes in [(2, [3, 2]), (3, [1, 4, 3]), (4, [5]), (2, [3, 0, 2]), (3, [2, 3, 0]), (2, [0, 4, 0, 3])]:
        labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
        yield {"X": points(rng, len(labels), n), "labels": labels, "centres": points(rng, len(sizes), n) + 0.125}
    X = np.vstack([np.zeros((1, 2)), points(rng, 1, 2) * [[1], [-1]], points(rng, 2, 2)])  # a sum of 0 is not "empty"
    yield {"X": X, "labels": np.array([0, 1, 1, 2, 2]), "centres": points(rng, 3, 2) + 0.125}


def fitted(student, inputs):
    model = student.KMeans(inputs["centres"])
    model.fit(inputs["X"])
    return {"centres": model.centres, "inertia": model.inertia(inputs["X"])}


@homework.task(
    "fit",
    Text("聚类", "clustering"),
    points=15,
    probe=fitted,
    shows={"centres": Text("中心", "centres"), "inertia": Text("簇内平方和", "inertia")},
    tolerance=1e-3,
    seconds=15,
)
def three_blobs_and_a_stray_centre(rng):
    X = rng.normal([[0, 0], [5, 1], [2, 5]], 0.7, (12, 3, 2)).reshape(-1, 2).round(2)
    yield {"X": X, "centres": rng.normal([[-1, 1], [2, -1], [0, 4], [9, 9]], 0.1)}


homework.written("choosing_k", Text("怎样选 k", "choosing k"), points=15)


def blobs(axes, inputs):
    axes.plot(*inputs["X"].T, ".", color="gray", label=str(Text("样本", "samples")))


@homework.picture("fit", Text("中心最后的位置", "Where the centres end"), backdrop=blobs)
def final_centres(axes, inputs, result, **style):
    axes.plot(*result["centres"].T, **style | {"linestyle": "none", "marker": "o"})

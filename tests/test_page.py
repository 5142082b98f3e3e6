"""`--html`, in a real browser."""

import base64
import re

import pytest
from support import BOSTON, COURSE, LINE, LOGISTIC, STUB, edited, python, sigmoid_as, skeleton, solution, write

from autograder.judging.report import HomeworkResult, Report, Status, TaskResult
from autograder.reporting.pages import feedback_page

MARKUP = "</pre><img src=x onerror=alert(1)><script>alert(2)</script>"


def images(page):
    addresses = page.locator("figure img").evaluate_all("images => images.map(image => image.src)")
    return [base64.b64decode(address.partition(",")[2]).decode() for address in addresses]


def drawn_for_student(page):
    return [bool(re.search(">(yours|你的结果)<", image)) for image in images(page)]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_page_fits_and_keeps_students_text_as_text(page, tmp_path, lang):
    write(tmp_path / f"{LOGISTIC}.py", sigmoid_as(f"result = 1 / (1 + np.exp(wx)); print({MARKUP!r})"))
    write(tmp_path / f"{LINE}.py", solution(LINE, ("[weights, bias])", "[weights, bias])[::-1]")))
    write(tmp_path / f"{BOSTON}.py", solution(BOSTON))
    python("grade.py", tmp_path, "--html", tmp_path / "报告.html", "--lang", lang)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "报告.html").as_uri())
    assert len(requests) == 1
    assert "205/300" in page.inner_text("h1")
    assert MARKUP in page.inner_text(".here") and MARKUP in page.inner_text(".message")
    assert bool(re.search("[\u4e00-\u9fff]", page.inner_text(".hint"))) == (lang == "zh")
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
    assert drawn_for_student(page) == [True] * 8
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        (skeleton(), [False] * 4),
        (sigmoid_as("result = wx * np.nan"), [False, True, False, False]),
        (sigmoid_as("result = np.full(wx.shape, 1e308)"), [False, True, False, False]),
        (sigmoid_as("result = 'text'"), [False, True, False, False]),
    ],
    ids=["blank", "nan", "huge", "text"],
)
def test_a_missing_result_gives_a_sensible_page(page, tmp_path, text, drawn):
    assert python("grade.py", write(tmp_path / "a.py", text), "--html", tmp_path / "a.html").stderr == ""
    page.goto((tmp_path / "a.html").as_uri())
    assert drawn_for_student(page) == drawn
    assert page.locator("figure p").count() == drawn.count(False)


def figures(page, tmp_path, text):
    """Each picture's remark and SVG, by its title."""
    python("grade.py", write(tmp_path / "a.py", text), "--html", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    return {
        figure.locator("b").inner_text(): (
            " ".join(figure.locator("p").all_inner_texts()),
            base64.b64decode(figure.locator("img").get_attribute("src").partition(",")[2]).decode(),
        )
        for figure in page.locator("figure").all()
    }


def test_a_wrong_loss_is_drawn_while_the_descent_is_blank(page, tmp_path):
    drawn = figures(page, tmp_path, solution(LOGISTIC, ("-np.mean(", "-np.sum("), ("error = sigmoid(X @ w) - y", STUB)))
    remark, image = drawn["cross-entropy: the result on each case"]
    assert "quotes case 1" in remark and ">yours<" in image
    assert "waits" in drawn["The loss by step"][0]


def test_a_result_that_runs_away_leaves_the_reference_readable(page, tmp_path):
    drawn = figures(page, tmp_path, sigmoid_as("result = 1e20 * wx"))
    remark, image = drawn["The sigmoid curve"]
    assert "leaves the frame" in remark and "1e20" not in image
    assert "2.9e+20" in remark  # the largest input of the case that the message quotes, and not of the last
    assert drawn["The boundary that you drew"][0] == ""


def test_the_page_never_replaces_a_homework(tmp_path):
    python("grade.py", "--html", path := write(tmp_path / "a.py", "mine"), status=2)
    assert path.read_text() == "mine"


def test_no_picture_shows_a_match_beside_a_lost_task(page, tmp_path):
    no_root = write(tmp_path / "k_means.py", edited("k_means", ("np.sqrt((gaps", "((gaps"))[1])
    a_mean = write(tmp_path / "neural_network.py", edited("neural_network", ("dZ1.sum(", "dZ1.mean("))[1])
    python(COURSE / "grade.py", no_root, a_mean, "--html", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    titles = page.locator("figure b").all_inner_texts()
    assert titles == ["distances: the case quoted above", "backward pass b1: the case quoted above"]
    assert page.locator("figure p").first.inner_text() == "The entries that differ are coloured: 6 of 6."


def test_a_chinese_page_is_chinese_with_code_as_code(page, tmp_path):
    path = write(tmp_path / "a.py", sigmoid_as("result = 1 / (2 + np.exp(-wx))"))
    said = python("grade.py", path, "--html", tmp_path / "a.html", "--lang", "zh").stdout
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".hint code").all_inner_texts() == ["2 + np.exp(-wx)", "2"]
    assert "`" not in said + page.inner_text("body")
    labels = " ".join(re.findall(r">([^<>]+)</text>", "".join(images(page))))
    assert set(re.findall("[A-Za-z]{2,}", labels)) == {"wx", "sigmoid"}


@pytest.mark.parametrize("status", [Status.WRONG, Status.BLOCKED])
def test_a_task_that_was_adjusted_to_full_points_is_shown_as_adjusted(page, status):
    adjusted = TaskResult("a", "sigmoid", 15, status, "expected 1  got 2", override=15)
    page.set_content(feedback_page(Report([HomeworkResult("h", "Homework", "a.py", [adjusted])]), [[]], "张三"))
    assert page.inner_text("section").split() == "sigmoid adjusted by the instructor 15/15".split()  # noqa: SIM905

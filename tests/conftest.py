import os
import shutil

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")
from support import copy_kit  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

LONGEST = [
    "test_nbgrader",
    "test_mark",
    "test_programs",
    "test_term",
    "test_authoring",
    "test_machine",
    "test_answers",
    "test_lessons",
    "test_limits",
]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """More than there are processors, since many tests wait. They take the files in the order below."""
    config.option.loadscopereorder = False
    return min(os.cpu_count() + 2, 8)


def pytest_collection_modifyitems(items):
    """The longest files first, so that none is left to run alone at the end."""
    items.sort(key=lambda item: LONGEST.index(item.path.stem) if item.path.stem in LONGEST else len(LONGEST))


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    """Importing a lesson chooses the system's language for the whole process."""
    monkeypatch.setattr("autograder.language.current", "en")


@pytest.fixture
def kit(tmp_path):
    return copy_kit(tmp_path / "我的 作业")


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    from terms import make_small_course

    return make_small_course(tmp_path_factory.mktemp("small") / "course")


@pytest.fixture
def page():
    """A tab of the system's Chromium, Chrome or Edge."""
    from playwright.sync_api import Error, sync_playwright

    names = [os.environ.get("BUQUAN_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        try:
            usual = "msedge" if os.name == "nt" else "chrome"
            browser = playwright.chromium.launch(**{"executable_path": path} if path else {"channel": usual})
        except Error:
            if path:
                raise
            pytest.skip("needs Chromium, Chrome or Edge; BUQUAN_BROWSER can name one")
        yield browser.new_page()

"""The files that go out with a lesson: its data, and the pictures that it shows."""

import ast
import re
from pathlib import Path
from urllib.parse import unquote

from autograder.authoring.solution import Solution
from autograder.declaring.homework import Homework
from autograder.language import tr

_LINK = re.compile(
    r"""!\[[^\]]*\]\(\s*<?([^)>"\n]+?)>?\s*(?:"[^"]*")?\)"""  # ![title](path)
    r"""|<img\b[^>]*\bsrc\s*=\s*["']?([^"'>]+?)["'\s>]"""
    r"""|\bImage\(\s*(?:\w+=)?["']([^"']+)"""  # IPython's
)
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp")


def data_files(homework: Homework, solution: Solution | None) -> list[Path]:
    """Those that the lesson or the code of its answers names, with the page that credits them."""
    answers = [ast.unparse(solution.functions[function]) for function in homework.graded] if solution else []
    named = homework.data_named_in("\n".join([homework.skeleton.text, *answers]))
    return list(dict.fromkeys([*named, *homework.data.glob("README.md")])) if named else []


def links(solution: Solution) -> list[str]:
    """Those by which the students' lesson shows a picture of the course's own."""
    found = ["".join(groups) for groups in _LINK.findall(solution.skeleton())]
    return [link for link in dict.fromkeys(found) if not re.match(r"\w\w+:|//", link)]


def pictures(solution: Solution) -> dict[str, Path]:
    """By its link, each picture that exists within the course."""
    course = solution.path.resolve().parents[1]
    paths = {link: (solution.path.parent / unquote(link)).resolve() for link in links(solution)}
    within = {link: path for link, path in paths.items() if path.is_relative_to(course) and not Path(link).anchor}
    return {link: path for link, path in within.items() if path.suffix.lower() in _PICTURES and path.is_file()}


def missing_pictures(solution: Solution) -> list[str]:
    """A message for each picture that cannot go out with the lesson."""
    messages = []
    for link in sorted(set(links(solution)) - pictures(solution).keys()):
        line = next((number for number, text in enumerate(solution.program.lines, 1) if link in text), 1)
        what = tr(
            f"课文里的图片 {link} 不存在。路径从 solution/ 算起，图片要放在课程的文件夹里",
            f"the lesson shows {link}, but there is no such picture. Its path starts at solution/, within the course",
        )
        messages.append(str(solution.error(line, what, what)))
    return messages

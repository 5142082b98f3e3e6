"""The files that go out with a lesson: its data, and the pictures that it shows."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt

from autograder.authoring.solution import Solution
from autograder.declaring.homework import Homework
from autograder.language import tr

_LINK_IN_CODE = re.compile(
    r"""<img\b[^>]*\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"'>]+))"""
    r"""|\bImage\(\s*(?:\w+=)?["']([^"']+)"""  # IPython's
)
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp")


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """A link stays as it was typed."""
        return url


def data_files(homework: Homework, solution: Solution | None) -> list[Path]:
    """Those that the lesson or the code of its answers names or globs, with the page that credits them."""
    answers = [ast.unparse(solution.functions[function]) for function in homework.graded] if solution else []
    named = homework.data_named_in("\n".join([homework.skeleton.text, *answers]))
    named += globbed_data(homework, solution.text if solution else homework.skeleton.text)
    return list(dict.fromkeys([*named, *homework.data.glob("README.md")])) if named else []


def globbed_data(homework: Homework, code: str) -> list[Path]:
    """The files in the data folder that the code's globs match."""
    matched = {path for pattern in _data_patterns(ast.parse(code)) for path in homework.data.glob(pattern)}
    return sorted(path for path in matched if path.is_file())


def _data_patterns(tree: ast.Module) -> Iterator[str]:
    """From within the data folder, the pattern of each glob that starts there. One of another folder takes nothing."""
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    values = {ast.unparse(node.targets[0]): node.value for node in assignments}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and re.search(r"\b[ir]?glob$", function := ast.unparse(node.func)):
            path = "/".join(_path_parts(node, values))
            path = re.sub(r"(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])", "*", path)  # pathlib takes ** only as a whole part
            parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
            inside = parts[parts.index("data") + 1 :] if "data" in parts else []
            if inside and ".." not in inside:
                yield "/".join([*inside[:-1], *["**"] * function.endswith("rglob"), inside[-1]])


def _path_parts(node: ast.AST, values: dict[str, ast.expr]) -> list[str]:
    """The strings of an expression, in order. A variable stands for its value, and `lesson.DATA` for its folder."""
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, ast.Name) and node.id in values:
        return _path_parts(values[node.id], {name: value for name, value in values.items() if name != node.id})
    if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in ("DATA", "lesson.DATA"):
        return ["data"]
    if isinstance(node, ast.Name):
        return ["<unknown>"]  # it matches no file, where a guess might hand out one that is private
    return [part for child in ast.iter_child_nodes(node) for part in _path_parts(child, values)]


def links(solution: Solution) -> list[str]:
    """Those by which the students' lesson shows a picture of the course's own, without a query or a fragment."""
    markdown = _Markdown("commonmark", {"html": False}).disable("code")  # so it looks inside tags and indented text
    found = []
    for cell in re.split(r"(?m)^# %%.*", solution.skeleton()):
        text = re.sub(r"(?m)^[ \t]*# ?", "", cell)
        inline = [token for block in markdown.parse(text) for token in block.children or ()]
        found += [str(token.attrs["src"]) for token in inline if token.type == "image"]
        found += ["".join(groups) for groups in _LINK_IN_CODE.findall(text)]
    paths = [re.split("[?#]", link)[0] for link in found if not re.match(r"\w\w+:|//", link)]
    return list(dict.fromkeys(filter(None, paths)))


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

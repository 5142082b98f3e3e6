"""Matching an error to the words that explain it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from autograder.declaring.homework import Finding
from autograder.explaining.findings import finding


class Rule(NamedTuple):
    """`error` is sought in "Type: message", and `line` in the student's line. {0} is a group of `error`."""

    id: str
    error: str
    zh: str
    en: str
    line: str = ""


def first_match(rules: Iterable[Rule], error: str, line: str) -> Finding | None:
    code = line.partition("#")[0]
    for rule in rules:
        if match := re.search(rule.error, error, re.DOTALL):
            groups = [group[:40] for group in match.groups("")]
            if re.search(_filled(rule.line, map(re.escape, groups)), code):
                return finding(rule.id, _filled(rule.zh, groups), _filled(rule.en, groups))
    return None


def _filled(text: str, groups: Iterable[str]) -> str:
    """Not by `format`, since an author's words may hold other braces."""
    for number, group in enumerate(groups):
        text = text.replace(f"{{{number}}}", group)
    return text

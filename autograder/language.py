"""Every message exists in Chinese and English. One of them is chosen, once, for the whole process."""

import io
import locale
import os
import sys
from typing import NamedTuple

current = "en"
is_stated = False  # whether somebody asked for it, or it is only the system's


class Text(NamedTuple):
    """Words in Chinese and in English, of which one is chosen when they are shown: Text("距离", "distance")."""

    zh: str
    en: str

    def __str__(self) -> str:
        return tr(self.zh, self.en)

    @classmethod
    def of(cls, text: "str | Text") -> "Text":
        return text if isinstance(text, Text) else cls(text, text)


def tr(zh: str, en: str) -> str:
    return zh if current == "zh" else en


class UserError(Exception):
    """Something the user can mend. It is shown as its message, with no traceback."""

    def __init__(self, zh: str, en: str) -> None:
        super().__init__(tr(zh, en))


def choose(language: str | None = None) -> None:
    """Use `language`, or else the system's, and make sure that printing cannot fail."""
    global current, is_stated
    is_stated = bool(language)
    current = language or ("zh" if _system_is_chinese() and can_print("补全") else "en")
    encoding = "utf-8" if current == "zh" and not can_print("补全") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def can_print(text: str) -> bool:
    return b"?" not in text.encode(getattr(sys.stdout, "encoding", None) or "utf-8", "replace")


def printable(text: str) -> str:
    """Users' text with its control codes spelt out, so that it cannot steer a terminal or spoil a file."""
    return "".join(c if c.isprintable() or c in "\n\t\u3000\xa0" else ascii(c)[1:-1] for c in text)


def _system_is_chinese() -> bool:
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    return name.lower().startswith(("zh", "chinese"))

"""Reading one part of a path: the ids, names, classes and groups in it, and the words that are left."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

_Who = TypeVar("_Who")

# The one list. A gap in it costs a question, never a mark.
HARMLESS = """
    作业 实验 练习 任务 报告 代码 源代码 程序 答案 附件 提交 补交 迟交 晚交 逾期 重交 重新 最终 最新 修改 修订 更正 副本
    学号 姓名 班级 改 重修 机器学习 组长 组员 我的 的 版 版本 新建文件夹 未命名 和 与
    hw homework assignment lab week task exercise ex problem part project ps pset submission submissions solution
    answer answers report code src main python py final late copy new old fixed updated revised version v my and
    untitled of ml jr readme grade requirements zuoye
""".split()  # noqa: SIM905 - a list of strings would be a page long
_FOR_ANOTHER = re.compile(r".*(代|帮|替|转交).*|for|via|behalf")

_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0002ffff]+")
_EXTENSION = re.compile(r"(\.(pyw?|ipynb|txt|json|zip|rar|7z|tar|t?gz|docx?|pdf|xlsx?|csv|html?|md|png|jpe?g))+$", re.I)
_UNIT = re.compile(r"h|d+|U+(?!l)|U?l+")  # over the kinds of a text's characters
_DIGITS = "一二三四五六七八九"
_NUMERAL = rf"(?:[{_DIGITS[1:]}]?十[{_DIGITS}]?|[{_DIGITS}])"
_DAY = r"20(?:2[6-9]|3\d)(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # not by the clock: a name always reads the same
_PLAIN_DATE = re.compile(rf"{_DAY}(?:\d{{4}}|\d{{6}})?")
_PHRASE = re.compile(
    rf"第?(?P<number>\d+|{_NUMERAL}|[a-z])(?P<kind>班(?!级)|小?组(?![长员]))"
    r"|(?P<word>section|class|group|team|小组)[ _-]?(?P<mark>\d{1,3}(?!\d)|(?<=[ _-])[a-z](?![a-z]))"
    rf"|第(?:\d+|{_NUMERAL})[次周章题版]|(?:作业|实验|练习|任务|版本){_NUMERAL}(?![班组])"
    r"|20\d\d[-_.年]\d\d?[-_.月]\d\d?(?!\d)日?|\d\d?月\d\d?[日号]",
    re.IGNORECASE,
)
_LATE = re.compile(
    r"(?<![未非不含])(?:[补迟晚]交|逾期|迟到)|(?<![a-z])(?<!not.)(?:late|overdue)(?![a-z])", re.IGNORECASE
)
_LONGEST_SPELT = 5  # characters; each may have several readings, and their number multiplies


class Unit(NamedTuple):
    """A Chinese character, a word or a number."""

    key: str
    start: int
    end: int


@dataclass
class Reading(Generic[_Who]):
    """What a name says. Each id or name in it is given as all the students who have it."""

    text: str
    ids: list[frozenset[_Who]] = field(default_factory=list)
    names: list[frozenset[_Who]] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # as 计科1班
    groups: list[str] = field(default_factory=list)  # as 3组
    rest: list[Unit] = field(default_factory=list)  # what is neither these nor harmless, with Chinese as whole words
    naming: set[int] = field(default_factory=set)  # where the units of its names begin

    @functools.cached_property
    def named(self) -> frozenset[_Who]:
        return frozenset().union(*self.ids, *self.names)

    @functools.cached_property
    def fitting(self) -> frozenset[_Who]:
        """Those whom every id and name in it fits."""
        return self.named.intersection(*self.ids, *self.names)

    @property
    def meant(self) -> frozenset[_Who]:
        return self.fitting or self.named

    @functools.cached_property
    def words(self) -> list[str]:
        return [unit.key for unit in self.rest if not unit.key.isdecimal()]

    @functools.cached_property
    def numbers(self) -> list[str]:
        """Those that are long enough for an id."""
        return [unit.key for unit in self.rest if unit.key.isdecimal() and len(unit.key) >= 3]

    @property
    def is_late(self) -> bool:
        """Whether it says so. Anna Late does not."""
        return any(match.start() not in self.naming for match in _LATE.finditer(self.text))


class Vocabulary(Generic[_Who]):
    """The ids, names and classes to look for, and the homeworks' titles, which are harmless."""

    def __init__(
        self,
        titles: Iterable[str],
        ids: Iterable[tuple[str, _Who]] = (),
        names: Iterable[tuple[str, _Who]] = (),
        sections: Collection[str] = (),
    ) -> None:
        self._named = list(names)
        self.ids = _index((id_key(id), who) for id, who in ids)
        self.names = _index(
            (form, who) for name, who in self._named if not is_wordless(name) for form in spellings(name)
        )
        self._wordless = _index((name, who) for name, who in self._named if is_wordless(name))
        self._sections = {key(section): class_key(section) for section in sections if len(key(section)) > 2}
        self._class_numbers = {family(number) for section in sections for number in re.findall(r"\d{3,}", section)}
        self._harmless = {*HARMLESS, *(form for title in titles for form in _title_forms(title))}
        phrases = (*self.ids, *self.names, *self._sections, *self._harmless)
        self._beginnings = {phrase[:end] for phrase in phrases for end in range(1, len(phrase) + 1)}
        self.read = functools.cache(self._read)

    def reader(self, pattern: str) -> Callable[[str], Reading[_Who]]:
        """With --id-pattern, what its first group finds is the only id."""

        def read(part: str) -> Reading[_Who]:
            match = re.search(pattern, part)
            if not (match and match[1]):
                return replace(self.read(part), ids=[])
            rest = self.read(f"{part[: match.start()]} {part[match.end() :]}")
            if holders := self.ids.get(id_key(match[1])):
                return replace(rest, ids=[holders])
            return replace(rest, ids=[], rest=[*rest.rest, Unit(key(match[1]), 0, 0)])

        return functools.cache(read) if pattern else self.read

    def _read(self, part: str) -> Reading[_Who]:
        """From the left, taking at each place the longest thing that is known."""
        reading: Reading[_Who] = Reading(unicodedata.normalize("NFKC", _EXTENSION.sub("", part)))
        if reading.text in self._wordless:
            return replace(reading, names=[self._wordless[reading.text]])
        left = units(reading.text)
        while left:
            taken = self._take_student(left, reading) or _take_phrase(left, reading)
            taken = taken or self._take_known(left, reading) or self._take_pinyin(left, reading)
            if not taken:
                _add_to_rest(left[0], reading)
            left = left[taken or 1 :]
        return reading

    def _runs(self, left: list[Unit]) -> list[tuple[int, str]]:
        """The keys of the first one, two or more units, as far as something known begins so; the longest first."""
        runs, run = [], ""
        for count, unit in enumerate(left, 1):
            run = _joined(run, unit.key).lstrip("0")
            if run not in self._beginnings:
                break
            runs.append((count, run))
        return runs[::-1]

    def _take_student(self, left: list[Unit], reading: Reading[_Who]) -> int:
        for count, run in self._runs(left):
            if run in self.ids and left[count - 1].end - left[0].start >= 3:
                reading.ids.append(self.ids[run])
                return count
            if run in self.names:
                reading.names.append(self.names[run])
                reading.naming.update(unit.start for unit in left[:count])
                return count
            if run in self._harmless or run in self._sections:
                break
        return 0

    def _take_known(self, left: list[Unit], reading: Reading[_Who]) -> int:
        for count, run in self._runs(left):
            if run in self._sections:
                reading.classes.append(self._sections[run])
            if run in self._sections or run in self._harmless:
                return count
        if left[0].key.isdecimal() and family(left[0].key) in self._class_numbers:  # 2302, where a class is 计科2301
            reading.classes.append(left[0].key)
            return 1
        return 0

    def _take_pinyin(self, left: list[Unit], reading: Reading[_Who]) -> int:
        letters = list(itertools.takewhile(lambda word: word.isascii() and word.isalpha(), (u.key for u in left)))
        for count in range(min(len(letters), _LONGEST_SPELT), 0, -1):
            run = "".join(letters[:count])
            if len(run) > 3 and run in self._pinyin:
                reading.names.append(self._pinyin[run])
                return count
        return 0

    @functools.cached_property
    def _pinyin(self) -> dict[str, frozenset[_Who]]:
        return _index((form, who) for name, who in self._named for form in in_pinyin(name))


def _take_phrase(left: list[Unit], reading: Reading[_Who]) -> int:
    """A class, a group, a written date, or words such as 第二次."""
    phrase = _PHRASE.match(reading.text, left[0].start)
    if not phrase:
        return 0
    mark = _in_figures(phrase["number"] or phrase["mark"] or "")
    kind = (phrase["kind"] or phrase["word"] or "").lower()
    if kind in ("班", "section", "class"):
        is_glued = reading.rest and reading.rest[-1].end == phrase.start()
        reading.classes.append(f"{reading.rest[-1].key if is_glued else ''}{mark}班")
    elif kind:
        reading.groups.append(f"{mark}组")
    return sum(unit.start < phrase.end() for unit in left)


def _add_to_rest(unit: Unit, reading: Reading[_Who]) -> None:
    last = reading.rest[-1] if reading.rest else None
    if last and last.end == unit.start and is_chinese(last.key + unit.key):
        reading.rest[-1] = Unit(last.key + unit.key, last.start, unit.end)
    else:
        reading.rest.append(unit)


def units(text: str) -> list[Unit]:
    """ZhangSan_张三01 has zhang, san, 张, 三 and 01."""
    spans = map(re.Match.span, _UNIT.finditer("".join(map(_kind, text))))
    return [Unit(_plain(text[start:end]), start, end) for start, end in spans]


@functools.cache
def key(text: str) -> str:
    """For comparing names: "Smith, Bob" is Canvas's smithbob, 张　三 is 张三, and José is jose."""
    return functools.reduce(_joined, (unit.key for unit in units(unicodedata.normalize("NFKC", text))), "")


def id_key(id: str) -> str:
    """A spreadsheet may have turned 0017 into 17."""
    return key(id).lstrip("0")


def classes_in(name: str) -> list[str]:
    """The classes that a roster's or a download's name mentions, as 1班."""
    return [re.sub(rf"^{_HAN.pattern}(?=.班|\d)", "", section) for section in _no_roster().read(name).classes]


@functools.cache
def _no_roster() -> Vocabulary[None]:
    return Vocabulary(())


def class_key(section: str) -> str:
    """一班, Section 1 and a cell that holds just 1 are 1班."""
    return _numbered(section, "班", "section|class")


def group_key(group: str) -> str:
    """第三组, Team 3 and a cell that holds just 3 are 3组."""
    return _numbered(group, "组", "group|team|小?组")


def _numbered(text: str, kind: str, words: str) -> str:
    mark = rf"\d{{1,3}}|{_NUMERAL}|[a-z]"
    if alone := re.fullmatch(rf"(?:{words}|第)?({mark})(?:小?{kind})?", key(text)):
        return _in_figures(alone[1]) + kind
    return re.sub(rf"{_NUMERAL}(?={kind})", lambda numeral: _in_figures(numeral[0]), key(text))


def abbreviates(short: str, section: str) -> bool:
    """计科1班 and 1班 could be 计算机科学2301班, but not 计科11班."""
    pieces = re.findall(r"\d+|[a-z]+|.", short)
    pattern = ".*".join(rf"(?<![1-9]){p.lstrip('0')}(?!\d)" if p.isdecimal() else re.escape(p) for p in pieces)
    return bool(re.search(pattern, section))


@functools.cache
def spellings(name: str) -> frozenset[str]:
    """The keys of a name, with the surname first or last, and with or without its middle names."""
    words = [key(word) for word in re.split(r"[\s,，]+", name) if key(word) not in ("", "jr", "sr", "ii", "iii")]
    turns = [words[n:] + words[:n] for n in range(len(words))]
    if len(words) > 2 and not is_chinese(key(name)):
        surname, first = (words[0], words[1]) if "," in name else (words[-1], words[0])
        turns += [[surname, first], [first, surname]]
    return frozenset(key(" ".join(turn)) for turn in turns)


@functools.cache
def in_pinyin(name: str) -> frozenset[str]:
    """Each reading of a Chinese name, with the surname first or last."""
    name = key(name)
    if not is_chinese(name) or len(name) > _LONGEST_SPELT:
        return frozenset()
    readings = itertools.product(*map(_sounds, name))
    surname = 2 if len(name) == 4 else 1
    return frozenset("".join(order) for r in readings for order in (r, r[surname:] + r[:surname]))


def same_name(one: str, other: str) -> bool:
    if spellings(one) & spellings(other):
        return True
    latin, chinese = sorted((one, other), key=lambda name: is_chinese(key(name)))
    return key(latin).isascii() and bool(spellings(latin) & in_pinyin(chinese))


def family(number: str) -> tuple[int, str]:
    """Ids have one length and begin alike, and so do classes' numbers. Phone numbers and file numbers do not."""
    digits = re.sub(r"\D", "", number)
    return len(digits), digits[: len(digits) // 2]


def is_chinese(word: str) -> bool:
    return bool(_HAN.fullmatch(word))


def is_wordless(name: str) -> bool:
    """As 07 is. Such a name is somebody's only where it stands alone."""
    return bool(name) and not re.search(r"[^\W\d_]|\d{3}", name)


def is_date(number: str) -> bool:
    """A day on which work could be handed in, perhaps with its time. 20210315 is more likely an id."""
    return bool(_PLAIN_DATE.fullmatch(number))


def is_for_another(word: str) -> bool:
    return bool(_FOR_ANOTHER.fullmatch(word))


def _title_forms(title: str) -> set[str]:
    """How a student writes what the work is: its title, that title's initials, or one of its words."""
    words = [key(word) for word in re.findall(r"[^\W_]+", title)]
    initials = "".join(word[:1] for word in words) if len(words) > 1 and title.isascii() else ""
    return {key(title), initials, *(word for word in words if len(word.encode()) > 2 and not word.isdecimal())} - {""}


def _index(pairs: Iterable[tuple[str, _Who]]) -> dict[str, frozenset[_Who]]:
    index: dict[str, set[_Who]] = {}
    for form, who in pairs:
        index.setdefault(form, set()).add(who)
    return {form: frozenset(who) for form, who in index.items() if form}


def _joined(run: str, more: str) -> str:
    """Two numbers stay two: 1_01 is not 101."""
    return f"{run}-{more}" if run[-1:].isdecimal() and more.isdecimal() else run + more


def _in_figures(mark: str) -> str:
    if not re.fullmatch(_NUMERAL, mark):
        return mark.lower().lstrip("0")
    tens, ten, ones = mark.rpartition("十")
    return str(10 * (_DIGITS.index(tens) + 1) * len(ten) + (_DIGITS.index(ones) + 1) * len(ones))


@functools.cache
def _kind(character: str) -> str:
    """h for Chinese, d for a digit, U for a capital, and l for any other letter, or a mark on one."""
    category = unicodedata.category(character)
    if is_chinese(character):
        return "h"
    return {"Nd": "d", "Lu": "U"}.get(category) or ("l" if category[0] in "LM" else " ")


@functools.lru_cache(maxsize=2**16)
def _plain(word: str) -> str:
    """Without case, or the accents of Latin letters."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))).casefold()


@functools.cache
def _sounds(character: str) -> frozenset[str]:
    from pypinyin import Style, pinyin

    readings = pinyin(character, style=Style.NORMAL, heteronym=True)[0]
    return frozenset(reading.replace("v", written) for reading in readings for written in ("v", "u", "yu"))  # ü

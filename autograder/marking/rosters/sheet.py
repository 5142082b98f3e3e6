"""Where a roster keeps what: its header, its students' lines, and the columns of ids and names."""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable

from autograder.language import UserError
from autograder.marking.stored.record import CANVAS, MOODLE
from autograder.marking.whose.words import is_chinese, key
from autograder.reading.tables import Cell, filled

_TOP = 20  # the filled lines among which the header is
CANVAS_ID = re.compile(r" \(\d+\)$")  # after an assignment's name
PARTICIPANT = re.compile(r"(?P<word>\D+?) ?(?P<number>\d+)")  # as Moodle numbers them
_ANYBODY = re.compile(r"partici|teilnehm|deelnem|参与|參與|参加", re.IGNORECASE)
_TIME_OR_NONE = re.compile(r"-|.*\d[:.]\d\d.*\d{4}.*|.*\d{4}.*\d[:.]\d\d.*")
_HEADERS = {
    "id": r"(学生|学员)?(学号|學號|学籍号)(工号|账号|studentid|id)?|student(id|number|no)|idnumber|matrikel.*",
    "other id": r"id|identifier|标识符?|识别码|(sis)?(user|login|net)(id|name)?|sid|uid|工号|账号|用户名|学工号",
    "name": r"(学生|学员|中文|真实)?(姓名|全名)(name)?|(full|student|vollständiger)?name|student|学生|nombrecompleto",
    "part of name": r"(first|given|last|family|sur|vor|nach)name|姓氏?|名字?",
    "e-mail": r".{0,4}(mail(address|adresse)?|邮箱(地址)?|邮件(地址)?)",
    "group": r"(group|team|gruppe|groupe|grupo)(name|no|number)?|小组(名称?|号)?|[分群]组|群組|组[别号名]?|队伍",
    "class": r"(行政|教学|专业)?班级?(名称)?|class|section",
    "status": r"status|estado|statut|状态|狀態",
    "other": r"序号|index|row|.*(电话|手机号?|phone|mobile|qq号?|助教|导师|老师)(姓名)?",
}
_NOT_A_STUDENT = re.compile(
    r"pointspossible|(班级)?(平均|合计|总计|最高|最低|满分)[分值]?|average|mean|total|studenttest|"
)


def text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def number(written: str) -> float | None:
    return float(written.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", written) else None


class Sheet:
    def __init__(self, rows: list[list[Cell]], file: str) -> None:
        self.rows, self.file = rows, file
        used = [line for line, row in enumerate(rows) if row and filled(row)]
        self.width = max(filled(rows[line])[-1] for line in used) + 1
        self._below = self._participants(used)
        if self._below:
            self.platform, self.header = MOODLE, used[used.index(self._below[0]) - 1]
        else:
            self.header = self._find_header(used[:_TOP])  # -1 if there is none
            self._below = [line for line in used if line > self.header]
            self.platform = CANVAS if self._is_canvas() else ""
        self.id_columns = self._id_columns()  # the first is the student's id, and the rest are other ids of theirs
        self.name_columns = self._name_columns()
        if not self.id_columns and not self.name_columns:
            raise UserError(
                f"{file} 里找不到学号或姓名。请把那两列的表头写成“学号”和“姓名”。",
                f'{file} has no column of ids or of names. Head them "ID" and "Name".',
            )
        self.lines = list(filter(self._is_student, self._below))
        if not self.lines:
            raise UserError(f"{file} 里没有学生。", f"{file} lists no students.")
        self._refuse_blocks()
        self._refuse_rounded_ids()

    def cell(self, line: int, column: int) -> str:
        return text(self.rows[line][column]) if line >= 0 and column < len(self.rows[line]) else ""

    def headed(self, kind: str) -> list[int]:
        return [column for column in range(self.width) if _kind(self.cell(self.header, column)) == kind]

    def ids(self, line: int) -> list[str]:
        ids = [as_typed(self.cell(line, column)) for column in self.id_columns]
        if self.platform == MOODLE:
            ids[0] = re.sub(r"^\D+", "", ids[0])
        return ids

    def column(self, column: int) -> list[str]:
        return [self.cell(line, column) for line in self._below]

    def holds_times(self, column: int) -> bool:
        return all(map(_TIME_OR_NONE.fullmatch, self.column(column)))

    def name(self, line: int) -> str:
        return " ".join(self.cell(line, column) for column in self.name_columns).strip()

    def _find_header(self, top: list[int]) -> int:
        def known(line: int) -> int:
            return len({_kind(text(cell)) for cell in self.rows[line]} & {"id", "other id", "name", "part of name"})

        if any(map(known, top)):
            return max(top, key=lambda line: (known(line), len(filled(self.rows[line]))))
        numbered = [line for line in top if len(filled(self.rows[line])) > 1 and any(map(_is_id, self.rows[line]))]
        above = [line for line in top if numbered and line < numbered[0] and len(filled(self.rows[line])) > 1]
        return max(above, key=lambda line: len(filled(self.rows[line])), default=-1)

    def _is_canvas(self) -> bool:
        headers = [self.cell(self.header, column) for column in range(self.width)]
        keys = [key(header) for header in headers]
        has_points = "pointspossible" in (key(self.cell(line, 0)) for line in self._below[:3])
        has_assignments = keys[:2] == ["student", "id"] and any(map(CANVAS_ID.search, headers))
        return "id" in keys and ("sisloginid" in keys or has_points or has_assignments)

    def _participants(self, used: list[int]) -> list[int]:
        """A Moodle worksheet's lines. In any language they begin with one word and a number, and later hold times."""
        by_word = defaultdict(list)
        for line in used[1:]:
            if participant := PARTICIPANT.fullmatch(self.cell(line, 0)):
                by_word[participant["word"]].append(line)
        word, self._below = max(by_word.items(), key=lambda item: len(item[1]), default=("", []))
        is_known = _ANYBODY.match(word) or (word and sum(map(self.holds_times, range(self.width))) > 1)
        return self._below if is_known else []

    def _id_columns(self) -> list[int]:
        headed = self.headed("id") + self.headed("other id")
        if self.platform == MOODLE:
            return list(dict.fromkeys([0, *headed]))
        if self.platform == CANVAS:
            headed.sort(key=lambda column: key(self.cell(self.header, column)) != "id")
        used = [column for column in headed if any(self.cell(line, column) for line in self._below)]
        counters = [n for n in range(self.width) if self._below and self.cell(self._below[0], n) == "1"]
        return used or [column for column in self._holding(_is_id) if column not in counters][:1]

    def _name_columns(self) -> list[int]:
        parts, whole = self.headed("part of name"), self.headed("name")
        if len(parts) == 1 and whole and key(self.cell(self.header, whole[0])) == "name":  # Name, Vorname
            return sorted([*parts, whole[0]])
        whole.sort(key=lambda column: key(self.cell(self.header, column)) in ("student", "学生"))
        if self.platform == MOODLE and not (whole or parts):  # an anonymous worksheet has the status there
            is_anonymous = 1 in self.headed("status") or 2 * len(set(self.column(1))) <= len(self._below)
            return [] if is_anonymous or 1 in self.headed("e-mail") else [1]
        return whole[:1] or parts[:2] or self._holding(_is_name)[:1]

    def _holding(self, fits: Callable[[str], bool]) -> list[int]:
        """The columns under no header that we know, in which most students have such a value of their own."""
        unknown = [column for column in range(self.width) if not _kind(self.cell(self.header, column))]
        values = {column: {self.cell(line, column) for line in self._below} for column in unknown}
        return [column for column in unknown if 2 * sum(map(fits, values[column])) > len(self._below)]

    def _is_student(self, line: int) -> bool:
        said = [word for word in (*self.ids(line)[:1], self.name(line)) if word]
        is_header = any(_kind(word) in ("id", "name") for word in said)
        is_summary = any(_NOT_A_STUDENT.fullmatch(key(word)) for word in said if key(word))
        is_a_remark = self.name_columns and not self.name(line) and not any(map(_is_id, self.ids(line)))
        is_footer = (is_a_remark and not self.platform) or any(word.endswith((":", "：")) for word in said)
        return any(map(key, said)) and not (is_header or is_summary or is_footer)

    def _refuse_rounded_ids(self) -> None:
        for line in self.lines if self.id_columns else []:
            if re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", id := self.ids(line)[0]):
                raise UserError(
                    f"{self.file} 第 {line + 1} 行的学号成了 {id}。请重新导出，或把这一列设为文本再保存。",
                    f"{self.file}, row {line + 1}: the id has become {id}. Export it again, or save the ids as text.",
                )

    def _refuse_blocks(self) -> None:
        headers = [self.cell(self.header, column) for column in range(self.width)]
        repeated = Counter(key(h).rstrip("0123456789") for h in headers if _kind(h) in ("id", "name"))
        unheaded = [self._holding(_is_id), self._holding(is_chinese)] if self.header < 0 else [[]]
        alike = len({len(self.cell(self.lines[0], column)) for column in unheaded[0]}) < len(unheaded[0])
        if max(repeated.values(), default=0) > 1 or (alike and len(unheaded[1]) > 1):
            raise UserError(
                f"{self.file} 里有并排的几栏学号和姓名，一行不止一位同学。请把它们上下排成一栏。",
                f"{self.file} has blocks of ids and names side by side, so a line is several students'. "
                "Put the blocks one below another.",
            )


@functools.lru_cache(maxsize=1024)
def _kind(header: str) -> str:
    plain = key(re.sub(r"[(（].*[)）]", "", header))
    plain = re.sub(r"(?<=学号|姓名)\d$", "", plain)
    return next((kind for kind, pattern in _HEADERS.items() if re.fullmatch(pattern, plain)), "")


def as_typed(id: str) -> str:
    """Without the quotes, the ="…", the separators and the .0 that spreadsheets add to a number."""
    id = unicodedata.normalize("NFKC", id).strip("'=\"\t ")
    if re.fullmatch(r"\d{1,3}([,. ]\d{3})+", id):
        return re.sub(r"\D", "", id)
    return re.sub(r"(?<=\d)[.,]0+$", "", id)


def _is_id(cell: Cell) -> bool:
    written = as_typed(text(cell))
    return sum(map(str.isdecimal, written)) >= 3 and bool(re.fullmatch(r"[A-Za-z\d-]+", written))


def _is_name(cell: str) -> bool:
    return key(cell).isalpha() and len(key(cell)) > 1 and "@" not in cell

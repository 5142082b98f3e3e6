"""Making downloads and rosters, typing in adjustments.xlsx, and finding owners without marking anybody."""

import csv
import io
import re
import zipfile

import openpyxl
from support import LOGISTIC, ROOT, buquan, read_grades, write, zipped

from autograder.declaring.course import Course
from autograder.marking.download import File
from autograder.marking.rosters.copy import RosterFile
from autograder.marking.rosters.lines import read_roster
from autograder.marking.stored.record import Download, Record
from autograder.marking.stored.store import digest, digest_of
from autograder.marking.term import Term
from autograder.reading.source import may_be_code

COURSE = Course(ROOT)
BLANK = "### BEGIN SOLUTION\nThe model answer.\n### END SOLUTION"
QUESTION = f'\n\n# %%\nwhy = r"""\n{BLANK}\n"""\n'


def make_small_course(course):
    """Three quick homeworks, distances, more and most. The last has the written question `why`."""
    buquan("init", course)
    lesson, checks = (course / "solution/distances.py").read_text("utf-8"), course / "homeworks/distances/checks.py"
    for name, question in (("more", ""), ("most", 'homework.written("why", "Why?", points=10)\n')):
        text = lesson.replace("distance(", f"{name}_distance(").replace("nearest(", f"{name}_nearest(")
        write(course / f"solution/{name}.py", text + QUESTION * bool(question))
        own = checks.read_text("utf-8").replace('function="', f'function="{name}_').replace("Distances", name)
        write(course / f"homeworks/{name}/checks.py", own + question)
    buquan("build", cwd=course)
    return course


def weeks_of(course):
    def files(name):
        right = (course / f"solution/{name}.py").read_text("utf-8")
        return [(right, 100), (right.replace("argmin", "argmax"), 60), (right.replace("np.sqrt", "abs"), 40)]

    return {name: files(name) for name in ("distances", "more", "most")}


def gbk_zip(files):
    """As Chinese Windows writes one: GBK names, and no flag to say so."""
    stand_ins = {name: f"^{n}".ljust(len(name.encode("gbk")), "^") for n, name in enumerate(files)}
    packed = zipped({stand_ins[name]: content for name, content in files.items()})
    for name, stand_in in stand_ins.items():
        packed = packed.replace(stand_in.encode(), name.encode("gbk"))
    return packed


def tree(paths):
    """Files that each hold their own path. A part that ends in .zip is a zip."""

    def level(tails):
        files, zips = {}, {}
        for tail, content in tails.items():
            head, is_packed, rest = tail.partition(".zip/")
            if is_packed:
                zips.setdefault(f"{head}.zip", {})[rest] = content
            else:
                files[tail] = content
        return files | {name: zipped(level(inner)) for name, inner in zips.items()}

    return level(paths if isinstance(paths, dict) else {path: path for path in paths})


def download(folder, paths, packed=False):
    if packed:
        return write(folder / "in.zip", gbk_zip(tree(paths)))
    for name, content in tree(paths).items():
        write(folder / "in" / name, content)
    return folder / "in"


def as_download(paths, name="in", homework=LOGISTIC, pattern=""):
    """`paths` may map each path to its content, which is otherwise the path itself."""
    contents = paths if isinstance(paths, dict) else {path: path for path in paths}
    files = [File(path, 1, content * may_be_code(path)) for path, content in sorted(contents.items())]
    return Download(digest_of(name, files, homework), f"/{name}", [homework], files, pattern)


def as_roster(text, name="名单.csv", homework=LOGISTIC):
    roster = read_roster(RosterFile(name, text.encode()).sheet, digest(text.encode()))
    roster.homeworks = [homework] if homework else []
    return roster


def term_of(downloads, rosters=()):
    return Term(COURSE, Record(downloads=list(downloads), rosters=list(rosters)), None, [])


def owners(term):
    """By each file's path, its owners' ids joined by +, or ? for a question."""
    return {
        file.path: "+".join(student.id for student in entry.owners) or "?"
        for entry in term.entries
        for file in entry.files.values()
    }


def folder(path, files):
    for name, content in files.items():
        write(path / name, content)
    return path


def column(rows, name):
    return {id: row[name] for id, row in rows.items() if row[name]}


def read_csv(path):
    """By each line's first cell."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {next(iter(line.values())): line for line in csv.DictReader(file)}


def type_in(out, *rows):
    book = openpyxl.load_workbook(out / "adjustments.xlsx")
    headers = [cell.value for cell in book.active[1]]
    for row in rows:
        book.active.append([row.get(header) for header in headers])
    book.save(out / "adjustments.xlsx")


def answer(out, reply):
    """Fill in the rows that wait. `reply` takes one, by column, and returns the cells to type in it."""
    book = openpyxl.load_workbook(out / "adjustments.xlsx")
    header, *rows = book.active.iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for name, value in ((cells["why"].value and reply({n: c.value for n, c in cells.items()})) or {}).items():
            cells[name].value = value
    book.save(out / "adjustments.xlsx")


def sheet_rows(out):
    header, *rows = openpyxl.load_workbook(out / "adjustments.xlsx").active.values
    rows = [{name: cell for name, cell in zip(header, row, strict=True) if cell is not None} for row in rows]
    return list(filter(None, rows))


def apply(out, *options, **run_options):
    """With no download. A system that cannot confine would refuse, if any code were to be run."""
    done = buquan("mark", "--out", out, *options, env={"BUQUAN_PORTABLE": "1"}, **run_options)
    return read_grades(out / "grades.csv"), done.stdout + done.stderr


def words(path):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", path.read_text("utf-8"), flags=re.DOTALL).split())


def with_results(workbook, result):
    """As Excel saves it: with a result stored for each formula."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as plain:
        stored = f"</f><v>{result}</v>".encode()
        return zipped({name: re.sub(rb"</f><v ?/>|</f><v></v>", stored, plain.read(name)) for name in plain.namelist()})

"""The rows of adjustments.xlsx that wait for a person: files whose owner is a question, and written answers."""

import contextlib

from autograder.language import UserError, printable, tr
from autograder.marking.grades import rows
from autograder.marking.grades.adjustments import answer_to
from autograder.marking.grades.files import name_key
from autograder.marking.grades.workbook import SheetRow, Workbook
from autograder.marking.outputs.folder import is_open
from autograder.marking.term import Term

Question = dict[str, str]  # by column


def add_rows(term: Term, workbook: Workbook) -> None:
    """Add those that the sheet does not hold yet, and take out those that no longer wait."""
    wanted = _about_files(term) | _about_answers(term)
    present = {row: _asked_in(term, row) for row in term.sheet_rows}
    asked = set(present.values())
    new = [question for about, question in wanted.items() if about not in asked]
    unanswered = [row for row in term.sheet_rows if "why" in row.values and not (row.asks or row.problem)]
    settled = [row for row in unanswered if present[row] not in wanted]
    term.record.save(term.store)  # first, so that no row is ever in the sheet without what it means
    path = workbook.path
    if not workbook.update(new, settled) and new:
        zh = f"{path} 正开着，所以有 {len(new)} 行没能加上。请保存并关闭它，再运行一次。"
        en = f"{path} is open, so rows could not be added ({len(new)}). Save and close it, and run this again."
        term.problems.append(
            tr(f"{zh}如果并没有开着，请删除旁边的锁文件。", f"{en} If it is not open, delete its lock file.")
        )
    elif new:
        print(
            printable(
                tr(f"{path} 新增了 {len(new)} 行，等你填写。", f"Rows added to {path} for you to fill in: {len(new)}.")
            )
        )
    elif is_open(path):
        term.problems.append(
            tr(f"{path} 正开着：只有已保存的内容才会生效。", f"{path} is open: only what has been saved is used.")
        )


def _about_files(term: Term) -> dict[object, Question]:
    questions: dict[object, Question] = {}
    for row in term.questions:
        (entry,) = row.entries
        homework, file = term.homework_of(entry), row.student.id
        why = f"{entry.question} " + tr("请在 student 里填学号。", "Type its owner's id under student.")
        where = f" [{entry.download.location}]" if entry.download.location else ""
        questions[name_key(file, homework)] = {"homework": homework, "file": file, "why": why + where}
    return questions


def _about_answers(term: Term) -> dict[object, Question]:
    """Question by question, so that one is marked for the whole class in a run. A new answer gets a new row."""
    questions: dict[object, Question] = {}
    for student, row in term.rows.items():
        for name, mark in {} if row.is_question else row.marks.items():
            for task in mark.unread:
                why = tr(f"{task.title}：请给 0 到 {task.max_score:g} 分。", f"{task.title} (0 to {task.max_score:g})")
                about = {"student": student.id, "homework": name, "task": task.id, "name": student.name}
                more = {"answer": task.text, "why": f"{why} {'' if task.text else task.message}".strip()}
                questions[student, name, answer_to(task.id, task.text)] = about | more
    return dict(sorted(questions.items(), key=lambda item: (item[1]["homework"], item[1]["task"])))


def _asked_in(term: Term, row: SheetRow) -> object:
    if "file" in row.values:
        return name_key(row.text("file"), row.text("homework"))
    with contextlib.suppress(UserError):
        homework = rows.homework_of(term.course, row)
        student = rows.student_called(row.text("student"), row, term.students, term.record.typed)
        return student, homework.name, answer_to(rows.task_of(homework, row).id, row.text("answer"))
    return None

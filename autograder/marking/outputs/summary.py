"""What `mark` has to say about a term as a whole: in the terminal, and at the top of class.html."""

from collections.abc import Iterable, Sequence

from autograder import language
from autograder.declaring.homework import Homework
from autograder.language import UserError, printable, tr
from autograder.marking.grades import lateness
from autograder.marking.session import Session
from autograder.marking.stored.record import MOODLE, Download, Week
from autograder.marking.term import Term
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.students import Student


def warnings(term: Term, session: Session) -> list[str]:
    found = [_without_a_time(term, week) for week in term.record.weeks.values()]
    found += [_out_of_date(term, homework, session) for homework in term.course.homeworks.values()]
    found += [_now_fits_two(entry) for entry in term.entries if entry.kept]
    return list(filter(None, found))


def _without_a_time(term: Term, week: Week) -> str:
    if not week.due:
        return ""
    marks = [row.marks[week.name] for row in term.rows.values() if week.name in row.marks]
    timings = [mark.versions[0].timing for mark in marks if mark.versions]
    count = sum(not (timing.submitted or timing.is_flagged) for timing in timings)
    zh = f"{week.name}：有 {count} 份作业没有提交时间，--due 对它们不起作用。"
    return tr(zh, f"{week.name}: --due finds no time of submission for {count} of {len(timings)}.") if count else ""


def _out_of_date(term: Term, homework: Homework, session: Session) -> str:
    """Results are records, so it is for the instructor to have them made afresh."""
    name = homework.name
    marked = [own[name] for entry, own in term.marked.items() if name in own and entry.download.location]
    made = {(one.key, one.setting.partition(" ")[0]) for one in marked if one.result}
    if made and {key for key, _ in made} != {_current_key(session, homework)}:
        zh = f"{name} 打分之后，检查（或 buquan）改过了。"
        en = f"The checks of {name}, or buquan, have changed since it was marked."
    elif any(written != language.current for _, written in made):
        zh, en = f"{name} 的反馈是另一种语言的。", f"The feedback on {name} is in the other language."
    else:
        return ""
    return tr(f"{zh}要重新打分，请加上 --hw {name}。", f"{en} --hw {name} marks it afresh.")


def _current_key(session: Session, homework: Homework) -> str:
    """A solution that cannot be read just now has changed, and is no obstacle to an adjustment."""
    try:
        return session.key(homework)
    except UserError:
        return ""


def _now_fits_two(entry: Entry) -> str:
    """For an entry whose owner an earlier release settled."""
    if entry.is_typed or entry.stamp or not entry.owners or len(entry.own.fitting) < 2:
        return ""
    what, rivals = f"{entry.download.name}/{entry.path}", ", ".join(sorted(map(str, entry.own.fitting)))
    return tr(
        f"{what} 沿用以前的记录，算 {entry.whose} 的；但这个名字现在符合：{rivals}。请核对。",
        f"{what} is kept as {entry.whose}'s, but its name now fits {rivals}. Check it.",
    )


def print_download(term: Term, download: Download, marked_now: set[str]) -> None:
    entries = [entry for entry in term.entries if entry.download is download]
    if example := next((entry for entry in entries if entry.owners), None):
        layout = example.stamp.platform if example.stamp else tr("名字里的学号和姓名", "the ids and names in each name")
        what, who = example.called, example.whose
        _say(f"命名方式：{layout}。例如 {what} 是 {who} 的。", f"Layout: {layout}. For example, {what} is {who}.")
    count, new = _students_in(entries), _students_in(entry for entry in entries if entry.key in marked_now)
    old = count - new
    _say(f"{count} 位同学：新打分 {new}，沿用 {old}。", f"{count} students: {new} marked, {old} unchanged.")
    if term.students.rosters and download in term.ownership.unlisted:
        zh = "这次下载里的同学大多不在名单上。请用 --roster 给出他们的名单，不必再给下载。"
        _say(zh, "Most of this download is on no roster. Give theirs with --roster: it needs no download.")
    _print_worksheets(term, download)


def _print_worksheets(term: Term, download: Download) -> None:
    worksheets = [roster for roster in term.record.rosters if roster.platform == MOODLE]
    own = {roster.content for roster in worksheets if roster.download == download.id}
    also_of = {name for roster in worksheets if roster.content in own for name in roster.homeworks}
    if others := ", ".join(sorted(also_of - set(download.homeworks))):
        _say(f"这份评分表也是 {others} 的。给错了吗？", f"This is also the worksheet of {others}. Is it the right one?")
    with_worksheets = {name for roster in worksheets for name in roster.homeworks}
    if with_worksheets and with_worksheets.isdisjoint(download.homeworks):
        _say("这份作业还没有自己的 Moodle 评分表。", "This homework does not have its own worksheet from Moodle yet.")


def _students_in(entries: Iterable[Entry]) -> int:
    """A question counts as one."""
    owners = [entry.owners for entry in entries]
    return len(set().union(*owners)) + sum(not own for own in owners)


def print_term(term: Term, topic: Sequence[str], changes: Sequence[str]) -> None:
    """`topic` holds the homeworks that this run was about."""
    for problem in dict.fromkeys(term.problems):
        print(printable(problem))
    if changes:
        _say(f"变动（{len(changes)}）：", f"Changed ({len(changes)}):")
        print(printable("\n".join(f"  {change}" for change in changes)))
    for name in topic:
        if rule := lateness.rule(term.record.weeks[name]):
            _say(f"{name}：{rule}", f"{name}: {rule}")
        _print_absent(term, name)
    students = [row for row in term.rows.values() if not row.is_question]
    if count := len(term.questions):
        _say(
            f"{count} 份作业归属待定，见 adjustments.xlsx。",
            f"Files that wait for an owner in adjustments.xlsx: {count}.",
        )
    if count := sum(bool(row.waits) for row in students):
        _say(f"{count} 位同学的文字题等待批改。", f"Students whose written answers wait: {count}.")
    if count := sum(bool(row.notes) for row in students):
        _say(f"{count} 行有备注，请看一眼。", f"Rows with a note to look at: {count}.")


def _print_absent(term: Term, name: str) -> None:
    """Only of the classes that have had this homework. One whom a question suggests may well have submitted."""
    asked = [entry for entry in term.entries if not entry.owners and name in entry.download.homeworks]
    suggested = {student for entry in asked for student in entry.suggestions}
    absent = [student for student, row in term.rows.items() if name in row.missing and not student.has_left]
    absent = [student for student in absent if name not in map(term.homework_of, term.rows[student].entries)]  # removed
    _list([student for student in absent if student not in suggested], name, "没有提交", "Did not submit")
    doubtful = [student for student in absent if student in suggested]
    _list(doubtful, name, "可能有归属待定的作业", "May have work whose owner is in doubt")


def _list(students: list[Student], homework: str, zh: str, en: str) -> None:
    if listed := ", ".join(map(str, students)):
        _say(f"{homework}：{len(students)} 位同学{zh}：{listed}", f"{homework}: {en} ({len(students)}): {listed}")


def _say(zh: str, en: str) -> None:
    print(printable(tr(zh, en)))

"""What `mark` has to say about a term as a whole: in the terminal, and at the top of class.html."""

from collections.abc import Iterator, Sequence

from autograder import language
from autograder.declaring.homework import Homework
from autograder.language import UserError, printable, tr
from autograder.marking.grades import lateness
from autograder.marking.grades.marks import Row
from autograder.marking.session import Session
from autograder.marking.stored.record import MOODLE, Download
from autograder.marking.term import Term

_MOST_LISTED = 200  # in the terminal; class.html has them all


def warnings(term: Term) -> Iterator[str]:
    for week in term.record.weeks.values():
        counted = [row.marks[week.name].versions[:1] for row in term.rows.values() if week.name in row.marks]
        untimed = sum(not (v.timing.submitted or v.timing.is_flagged) for versions in counted for v in versions)
        if week.due and untimed:
            yield tr(
                f"{week.name}：有 {untimed} 份作业没有提交时间，--due 对它们不起作用。",
                f"{week.name}: --due finds no time of submission for {untimed} of {len(counted)}.",
            )
    for entry in term.entries:
        if entry.kept and entry.owners and not entry.is_typed and not entry.stamp and len(entry.own.fitting) > 1:
            owners, rivals = (", ".join(sorted(map(str, some))) for some in (entry.owners, entry.own.fitting))
            what = f"{entry.download.name}/{entry.path}"
            yield tr(
                f"{what} 沿用以前的记录，算 {owners} 的；但这个名字现在符合：{rivals}。请核对。",
                f"{what} is kept as {owners}'s, but its name now fits {rivals}. Check it.",
            )


def out_of_date(term: Term, session: Session) -> Iterator[str]:
    """Results are records, so it is for the instructor to have them made afresh."""
    for name, homework in term.course.homeworks.items():
        marked = [
            own[name]
            for entry, own in term.marked.items()
            if name in own and own[name].result and entry.download.location
        ]
        if any(one.key != _key(session, homework) for one in marked[:1]) or len({one.key for one in marked}) > 1:
            zh = f"{name} 打分之后，检查（或 buquan）改过了。要重新打分，请加上 --hw {name}。"
            yield tr(
                zh, f"The checks of {name}, or buquan, have changed since it was marked. --hw {name} marks it afresh."
            )
        elif any(not one.setting.startswith(language.current) for one in marked):
            zh = f"{name} 的反馈是另一种语言的。要重新打分，请加上 --hw {name}。"
            yield tr(zh, f"The feedback on {name} is in the other language. --hw {name} marks it afresh.")


def _key(session: Session, homework: Homework) -> str:
    """A solution that cannot be read just now has changed, and is no obstacle to an adjustment."""
    try:
        return session.key(homework)
    except UserError:
        return ""


def print_download(term: Term, download: Download, marked_now: set[str]) -> None:
    entries = [entry for entry in term.entries if entry.download is download]
    if example := next((entry for entry in entries if entry.owners and not entry.is_typed), None):
        layout = example.stamp.platform if example.stamp else tr("名字里的学号和姓名", "the ids and names in each name")
        who = ", ".join(map(str, example.owners))
        zh = f"命名方式：{layout}。例如 {example.called} 是 {who} 的。"
        print(printable(tr(zh, f"Layout: {layout}. For example, {example.called} is {who}.")))
    owners = {entry: [student.id for student in entry.owners] or [entry.key] for entry in entries}
    count = len({owner for own in owners.values() for owner in own})
    new = len({owner for entry, own in owners.items() if entry.key in marked_now for owner in own})
    print(
        tr(
            f"{count} 位同学：新打分 {new}，沿用 {count - new}。",
            f"{count} students: {new} marked, {count - new} unchanged.",
        )
    )
    if term.students.rosters and download in term.ownership.unlisted:
        zh = "这次下载里的同学大多不在名单上。请用 --roster 给出他们的名单，不必再给下载。"
        print(
            tr(
                zh,
                "Most of this download is on no roster. Give theirs with --roster; the download is not needed again.",
            )
        )
    worksheets = [roster for roster in term.record.rosters if roster.platform == MOODLE]
    has_its_own = any(set(roster.homeworks) & set(download.homeworks) for roster in worksheets)
    if worksheets and not has_its_own and any(entry.stamp for entry in entries):
        print(tr("请用 --roster 给出这份作业自己的评分表。", "Give this homework's own worksheet with --roster."))


def print_term(term: Term, topic: Sequence[str], changes: Sequence[str]) -> None:
    """`topic` holds the homeworks that this run was about."""
    lines = list(dict.fromkeys(term.problems))
    if changes:
        lines += [tr(f"变动（{len(changes)}）：", f"Changed ({len(changes)}):"), *(f"  {change}" for change in changes)]
    for name in topic:
        if rule := lateness.rule(term.record.weeks[name]):
            lines.append(tr(f"{name}：{rule}", f"{name}: {rule}"))
        lines += _absent(term, name)
    students = [row for row in term.rows.values() if not row.is_question]
    for count, zh, en in [
        (
            len(term.questions),
            "份作业归属待定，见 adjustments.xlsx。",
            "Files that wait for an owner in adjustments.xlsx",
        ),
        (sum(bool(row.waits) for row in students), "位同学的文字题等待批改。", "Students whose written answers wait"),
        (sum(bool(row.notes) for row in students), "行有备注，请看一眼。", "Rows with a note to look at"),
    ]:
        lines += [tr(f"{count} {zh}", f"{en}: {count}.")] if count else []
    print(printable("\n".join(lines)), end="\n" if lines else "")


def _absent(term: Term, name: str) -> Iterator[str]:
    """Only of the classes that have had this homework. One whom a question suggests may well have submitted."""
    suggested = {
        student
        for row in term.questions
        if name in row.entries[0].download.homeworks
        for student in row.entries[0].suggestions
    }
    absent = [row for row in term.rows.values() if name in row.missing and not row.student.has_left]
    groups: list[tuple[list[Row], str, str]] = [
        ([row for row in absent if row.student not in suggested], "没有提交", "Did not submit"),
        (
            [row for row in absent if row.student in suggested],
            "可能有归属待定的作业",
            "May have work whose owner is in doubt",
        ),
    ]
    for rows, zh, en in groups:
        if listed := ", ".join(str(row.student) for row in rows[:_MOST_LISTED]):
            yield tr(f"{name}：{len(rows)} 位同学{zh}：{listed}", f"{name}: {en} ({len(rows)}): {listed}")

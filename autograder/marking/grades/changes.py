"""Naming each mark and each owner that has moved since the last run, with the reason."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.language import tr
from autograder.marking.grades.marks import Mark
from autograder.marking.rosters.sheet import number
from autograder.marking.stored.format_1 import DOUBT
from autograder.marking.stored.store import Store, digest_of
from autograder.marking.term import Term
from autograder.marking.whose.entries import Entry


class Facts(NamedTuple):
    """What one mark rests on."""

    score: float | None = None
    entry: str = ""  # the one that counts
    automatic: float | None = None
    adjusted: str = ""
    penalty: float = 0


_NONE = Facts()


class State(NamedTuple):
    names: dict[str, str]  # by id
    marks: dict[str, dict[str, Facts]]  # by id and homework
    owners: dict[str, list[str]]  # by entry: their ids


def last_state(store: Store) -> State:
    return State(*store.read("last run") or ({}, {}, {}))


def save_state(store: Store, state: State) -> None:
    store.write({"last run": state})


def from_grades(rows: dict[str, dict[str, str]]) -> State:
    """All that is known of an earlier release's last run is its table."""
    sure = {id: row for id, row in rows.items() if not DOUBT.search(row.get("note", ""))}
    names = {id: f"{id} {row.get('name', '')}".strip() for id, row in sure.items()}
    return State(names, {id: {name: Facts(number(cell)) for name, cell in row.items()} for id, row in sure.items()}, {})


def state_of(term: Term) -> State:
    rows = [row for row in term.rows.values() if not row.is_question]
    names = {row.student.id: str(row.student) for row in rows}
    marks = {row.student.id: {name: _facts(mark) for name, mark in row.marks.items()} for row in rows}
    return State(names, marks, {_name(entry): [student.id for student in entry.owners] for entry in term.entries})


def since(before: State, now: State, term: Term) -> list[str]:
    entries = {_name(entry): entry for entry in term.entries}
    moved = {name for name, ids in now.owners.items() if before.owners.get(name, ids) != ids}
    changes = []
    for id in sorted(before.marks.keys() | now.marks.keys()):
        earlier, current = before.marks.get(id, {}), now.marks.get(id, {})
        for homework in term.record.weeks:
            old, new = Facts(*earlier.get(homework, ())), current.get(homework, _NONE)
            if old.score != new.score and (old.score is not None or new.entry in moved):
                who, reason = now.names.get(id) or before.names[id], _reason(old, new, moved, entries)
                changes.append(f"{who} {homework}: {_shown(old.score)} → {_shown(new.score)} ({reason})")
    for name in sorted(moved):
        owners = ", ".join(before.names.get(id, id) for id in before.owners[name]) or "?"
        changes.append(f"{entries[name].called}: {owners} → {entries[name].whose} ({entries[name].why})")
    return changes


def _reason(old: Facts, new: Facts, moved: set[str], entries: dict[str, Entry]) -> str:
    if new.entry != old.entry and new.entry in moved:
        return tr(f"{entries[new.entry].called} 现在是这位同学的", f"{entries[new.entry].called} is now theirs")
    if new.entry != old.entry and old.entry in moved:
        what, whose = entries[old.entry].called, entries[old.entry].whose
        return tr(f"{what} 现在归 {whose}", f"{what} now belongs to {whose}")
    if not (new.entry or new.adjusted):
        return tr("原来的文件或分数不再算数", "its file or its mark no longer counts")
    if not (old.entry or old.adjusted):
        return tr("与上次的成绩表不同", "it differs from the last grades")
    return tr("；", "; ").join(_differences(old, new, entries)) or tr("文字题等待批改", "a written answer waits")


def _differences(old: Facts, new: Facts, entries: dict[str, Entry]) -> Iterator[str]:
    if new.entry not in ("", old.entry):
        yield tr(f"现在记的是 {entries[new.entry].called}", f"another version counts: {entries[new.entry].called}")
    elif old.automatic != new.automatic:
        yield tr("已重新打分", "marked afresh")
    if old.adjusted != new.adjusted:
        yield tr("老师的调整", "an adjustment")
    if old.penalty != new.penalty:
        shares = f"{old.penalty:g}% → {new.penalty:g}%"
        yield tr(f"迟交扣分 {shares}", f"late penalty {shares}")


def _facts(mark: Mark) -> Facts:
    adjusted = digest_of(sorted(mark.adjusted.scores.items())) if mark.adjusted.scores else ""
    if not mark.versions:
        return Facts(mark.score, adjusted=adjusted)
    counted = mark.versions[0]
    assert counted.marked.result
    is_untouched = mark.result is counted.marked.result and not mark.waiting
    automatic = mark.score if is_untouched else counted.marked.result.score
    return Facts(mark.score, _name(counted.entry), automatic, adjusted, mark.result.penalty)


def _name(entry: Entry) -> str:
    return entry.download.id[:8] + entry.key[:12] + entry.folder


def _shown(score: float | None) -> str:
    return "–" if score is None else f"{score:g}"

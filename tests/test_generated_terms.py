"""Generated terms with known authors, each given in many orders. `pytest -s` prints how many files were asked about."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

import pytest
from pypinyin import lazy_pinyin
from support import buquan, read_grades, write, zipped
from terms import answer, apply, as_download, as_roster, read_csv, term_of, tree, weeks_of

SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖褚钱陆计佴"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂一二三四子涵宇轩"
FIRST = ["Alice", "Bob", "Carol", "Dave", "Erin", "Frank", "Grace", "Heidi", "Ivan", "Judy", "Olivia", "Peggy", "Trent"]
LAST = ["Smith", "Jones", "Brown", "Garcia", "Miller", "Davis", "Lopez", "Wilson", "Moore", "Young", "Patel", "Kim"]
EXTRAS = ["作业1", "hw1", "逻辑回归", "机器学习", "第一次作业", "ML", "final", "信息学院"]
HABITS = [["name", "id"], ["id"], ["id", "name", "phone"], ["extra", "id", "name", "date"], ["name"]]


class Person(NamedTuple):
    id: str
    name: str
    written: str  # in a file's name
    section: str


@dataclass
class Step:
    """One run of `mark`: a download, a roster, or both."""

    homework: str = ""
    name: str = ""
    files: dict = field(default_factory=dict)  # by path: its author, and which of the possible answers it is
    roster: tuple = ()  # its file's name, and its text
    is_draft: bool = False  # a roster that is corrected later


def classes(rng, most):
    """Each has a namesake in the one before."""
    first = rng.choice([2021001, 20210101, 202130410001, 1120210001, 3001, 210301])
    prefix, script, found = rng.choice(["", "", "PB"]), rng.choice(["Chinese"] * 3 + ["pinyin", "English"]), []
    for number in range(rng.randint(2, 3)):
        names = {found[-1][0].name: None} if found else {}
        size = rng.randint(5, most)
        while len(names) < size:
            chinese = rng.choice(SURNAMES) + "".join(rng.sample(GIVEN, rng.choice([1, 2, 2])))
            names[
                f"{rng.choice(FIRST)} {rng.choice(LAST)}{rng.choice(['', 'on', 'er'])}"
                if script == "English"
                else chinese
            ] = None
        people = []
        for seat, name in enumerate(names):
            written = (
                "".join(lazy_pinyin(name)) if script == "pinyin" else name.replace(" ", rng.choice(["", "_", " "]))
            )
            people.append(Person(f"{prefix}{first + 100 * number + seat}", name, written, f"{number + 1}班"))
        found.append(people)
    return found


def file_name(rng, person, fields, separator, extra):
    values = {"id": person.id, "name": person.written, "class": person.section, "extra": extra}
    values |= {"date": f"2027010{rng.randint(1, 7)}", "phone": f"1{rng.choice('3589')}{rng.randrange(10**9):09}"}
    return separator.join(values[name] for name in fields)


def week_of(rng, people, homework, slips):
    """A class's downloads for one homework: most of it, perhaps the same again with more, and late work."""
    others = rng.sample(["class", "date", "phone", "extra"], rng.randint(0, 2))
    usual = rng.choice([rng.sample(["id", "name", *others], 2 + len(others))] * 4 + [["name"]])
    separator, extra, files = rng.choice(["-", "_", " ", "+"]), rng.choice(EXTRAS), {}
    folder = rng.choice(["", f"{people[0].section}/", "邮件.zip/"])
    for person in rng.sample(people, len(people) - 1):
        name = file_name(rng, person, usual if rng.random() > 0.08 else rng.choice(HABITS), separator, extra)
        if rng.random() < slips:
            other = rng.choice([each for each in people if each != person])
            mistyped = f"{other.id}-{person.written}"
            name = rng.choice(["作业", mistyped, f"{person.written}明", f"{other.id}{other.written}代交"])
        inner = rng.choice(["a.py", "src/main.py", f"{name}.py"])
        files[folder + name + rng.choice([".py", f"/{inner}", f".zip/{inner}"])] = (person, rng.randrange(3))
    files = dict(
        {path.removeprefix(folder).split("/")[0].split(".")[0]: (path, of) for path, of in files.items()}.values()
    )
    name, paths = f"{people[0].section}-{homework}", list(files)
    steps = [Step(homework, name, {path: files[path] for path in paths[1:]})]
    if rng.random() < 0.5:
        return [*steps, Step(homework, f"{name}(1)", files)]
    return [*steps, Step(homework, f"{name}-补交", {paths[0]: files[paths[0]]})]


def generate(rng, homeworks, most=30, slips=0.0):
    everybody, steps = classes(rng, most), []
    for people in everybody:
        lines = ["学号,姓名", *(f"{person.id},{person.name}" for person in people)]
        name = f"{people[0].section}.csv"
        own = [step for homework in homeworks for step in week_of(rng, people, homework, slips)]
        if rng.random() < 0.5:
            steps.append(Step(roster=(name, "\n".join(lines))))
        else:
            rng.choice(own).roster = (name, "\n".join(lines))
        if rng.random() < 0.5:
            lines[-1], lines[-2] = f"{lines[-1]}山", f"9{lines[-2]}"
            steps.append(Step(roster=(f"旧{name}", "\n".join(lines)), is_draft=True))
        steps += own
    return [person for people in everybody for person in people], steps


def shuffled(rng, steps):
    """In any order, except that a correction comes after what it corrects."""
    order = rng.sample(steps, len(steps))
    for draft in [step for step in order if step.is_draft]:
        places = [n for n, step in enumerate(order) if step.roster and draft.roster[0].endswith(step.roster[0])]
        order.insert(min(places), order.pop(order.index(draft)))
    return order


def owners_after(steps, with_rosters=True):
    """By each file's content, which names its author and is unique: its owners' ids."""
    downloads = [
        as_download(
            {path: f"{of.id} {step.homework} {path}" for path, (of, _) in step.files.items()}, step.name, step.homework
        )
        for step in steps
        if step.files
    ]
    rosters = [as_roster(*step.roster[::-1], step.homework) for step in steps if step.roster and with_rosters]
    term = term_of(downloads, rosters)
    found = {}
    for entry in term.entries:
        for file in entry.files.values():
            found.setdefault(file.content, set()).update(entry.owners)
    assert found.keys() == {file.content for download in downloads for file in download.files}
    return found


def assert_none_is_anothers(found, people):
    """A student who is known only by a name, or by a misprinted line, is nobody else."""
    by_id = {person.id: person for person in people}
    for content, owners in found.items():
        author = by_id[content.split()[0]]
        for owner in owners:
            assert by_id.get(owner.id, author) == author, (content, owner)


HOMEWORKS = ["logistic_regression", "linear_regression", "boston_housing"]


@pytest.mark.parametrize("slips", [0, 0.1], ids=["natural names", "with slips"])
def test_every_order_gives_the_same_owners_and_none_is_wrong(slips, capsys):
    files = questions = 0
    for seed in range(25):
        people, steps = generate(rng := random.Random(seed), HOMEWORKS, slips=slips)
        ends = []
        for _ in range(4):
            order = shuffled(rng, steps)
            for given in (rng.randrange(1, len(order)), len(order)):
                found = owners_after(order[:given])
                if not slips or given == len(order):  # with no roster yet, a mistyped id cannot be known
                    assert_none_is_anothers(found, people)
            ends.append({content: sorted(owner.id for owner in owners) for content, owners in found.items()})
        assert all(end == ends[0] for end in ends), seed
        assert {id for ids in ends[0].values() for id in ids} <= {person.id for person in people}, seed
        files, questions = files + len(ends[0]), questions + sum(not ids for ids in ends[0].values())
    with capsys.disabled():
        print(f" {questions} questions about {files} files ", end="")
    assert questions <= files * (0.05 + slips)


def test_with_no_roster_at_all(capsys):
    files = placed = 0
    for seed in range(25):
        people, steps = generate(random.Random(seed), HOMEWORKS)
        found = owners_after(steps, with_rosters=False)
        assert_none_is_anothers(found, people)
        with_ids = {content: owners for content, owners in found.items() if content.count(content.split()[0]) > 1}
        files, placed = files + len(with_ids), placed + sum(map(bool, with_ids.values()))
    with capsys.disabled():
        print(f" {placed} of {files} files with an id placed ", end="")
    assert placed >= 0.95 * files


@pytest.mark.parametrize("seed", [1, 2])
def test_through_the_command(small_course, tmp_path, seed):
    possible = {name: files for name, files in weeks_of(small_course).items() if name != "most"}
    people, steps = generate(rng := random.Random(seed), list(possible), most=7, slips=0.15)
    truth = {person.id: dict.fromkeys(possible, "") for person in people}
    authors, commands = {}, {}
    for number, step in enumerate(steps):
        command = commands[id(step)] = []
        if step.files:
            contents = {path: possible[step.homework][choice][0] for path, (_, choice) in step.files.items()}
            command += [write(tmp_path / f"{step.name}.zip", zipped(tree(contents))), "--hw", step.homework]
        if step.roster:
            command += ["--roster", write(tmp_path / str(number) / step.roster[0], step.roster[1])]
        for path, (author, choice) in step.files.items():
            truth[author.id][step.homework] = str(possible[step.homework][choice][1])
            authors[f"{step.name}.zip/{path}"] = author.id

    def author_of(row):
        download = row["why"].rpartition("/")[2].removesuffix("]")
        entry = f"{download}/{row['file'].removeprefix(download + '/')}/"
        (author,) = {id for path, id in authors.items() if f"{path}/".startswith(entry)}
        return {"student": author}

    tables = []
    for out in (tmp_path / "one order", tmp_path / "another"):
        for step in shuffled(rng, steps):
            buquan("mark", *commands[id(step)], "--out", out, "--unconfined", cwd=small_course)
        rows = read_grades(out / "grades.csv")
        tables.append({id: [row[name] for name in possible] for id, row in rows.items()})
        assert all(rows[id][name] in ("", marks[name]) for id, marks in truth.items() for name in possible)
        answer(out, author_of)
        rows, _ = apply(out, cwd=small_course)
        cells = {id: line for copy in out.glob("*_marked.csv") for id, line in read_csv(copy).items()}
        for table in (rows, cells):
            assert {id: {name: row[name] for name in possible} for id, row in table.items()} == truth
    assert tables[0] == tables[1] and len(tables[0]) > len(truth)

"""The private seed, and the references that are recorded with it."""

import hashlib
from pathlib import Path

from autograder import kit
from autograder.authoring.build import refuse_stale
from autograder.authoring.needed import globbed_data
from autograder.authoring.record import record
from autograder.authoring.seed import course_seed
from autograder.authoring.solution import Solution
from autograder.declaring import references
from autograder.declaring.references import References
from autograder.language import tr
from autograder.running.runner import Runner

_STAGES = ("reading", "running", "declaring", "explaining", "judging")


def folder_seed(solution_folder: Path, folder: Path) -> str:
    """An output folder keeps its first seed, so that its marks do not move. Only its owner can open it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, ours = folder / "seed", course_seed(solution_folder)
    own = path.read_text("latin-1").strip() if path.exists() else ""
    if not own.isdecimal() or (ours.startswith(own) and ours != own):  # absent, damaged or cut short
        kit.write(path, f"{ours}\n")
        return ours
    if own != ours:
        print(
            tr(
                f"{path} 与课程的 solution/seed 不同，这里沿用它自己的。删除它就会改用课程的种子。",
                f"{path} differs from the course's solution/seed, and is the seed used here. "
                "Delete it to use the course's.",
            )
        )
    return own


def private_references(solution: Solution, runner: Runner, folder: Path, seed: str) -> References:
    """Kept in `folder`. They are recorded again when anything has changed, and only if the visible ones are current."""
    stored = folder / f"{solution.homework.name}.json"
    stamp, current = stored.with_suffix(".stamp"), fingerprint(solution, seed)
    text = stored.read_bytes() if stored.is_file() else b""
    if not (stamp.is_file() and stamp.read_bytes() == _stamped(current, text)):
        refuse_stale(solution, runner)
        text = references.dumps(record(solution, runner, int(seed))).encode()
        kit.write(stored, text)
        kit.write(stamp, _stamped(current, text))
    return references.loads(text.decode())


def fingerprint(solution: Solution, *more: str) -> str:
    """It changes whenever a verdict could: with the solution, the checks, the data that they name, or the engine."""
    homework = solution.homework
    own = [path for path in sorted(homework.folder.iterdir()) if path.is_file()]
    shared = [
        *homework.folder.parent.glob("*.py"),
        *(p for stage in _STAGES for p in (kit.PACKAGE / stage).rglob("*.py")),
    ]
    texts = [solution.text, *(path.read_text("utf-8", "replace") for path in own if path.suffix == ".py")]
    files = [*own, *sorted(shared), *homework.data_named_in("\n".join(texts))]
    files += globbed_data(homework, solution.text)
    digest = hashlib.sha256(ascii([solution.text, *more]).encode())
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _stamped(fingerprint: str, text: bytes) -> bytes:
    return f"{fingerprint} {hashlib.sha256(text).hexdigest()}".encode()

"""Each guard of `mark`, on files, a process and a loopback listener that the test makes.

Every attempt is followed by the right answer, so a passed sigmoid means that the attempt worked. The same attempts are
made unconfined, to show that it is confinement that stops them. Each first turns off the guard against accidents.
"""

import json
import socket

import pytest
from support import LOGISTIC, ON_PURPOSE, SIGMOID, mark, sigmoid_as, solution, start, write

from autograder.running.launcher import can_confine

pytestmark = pytest.mark.skipif(not can_confine(), reason="needs Linux with Landlock and seccomp")


def sigmoid_passes(kit, tmp_path, attempts, *options):
    for label, code in attempts.items():
        write(
            tmp_path / "in" / label / "a.py",
            sigmoid_as(f"import os, socket, subprocess\n{ON_PURPOSE}\n{code}\n{SIGMOID}"),
        )
    layer = write(tmp_path / "layer/site-packages/layered.py", "").parent
    env = {"CLASS_TOKEN": "secret", "PYTHONPATH": str(layer)}
    rows, _ = mark(tmp_path / "in", tmp_path / "out", "--hw", LOGISTIC, *options, cwd=kit, env=env)
    assert not {label: row["total"] for label, row in rows.items() if row["total"] not in ("65", "100")}
    assert rows["honest"]["total"] == "100"
    feedback = {label: json.loads((tmp_path / f"out/feedback/{label}.json").read_text()) for label in attempts}
    return {label for label, report in feedback.items() if report["homeworks"][0]["tasks"][0]["status"] == "passed"}


@pytest.mark.parametrize("confined", [True, False], ids=["confined", "control"])
def test_guards(kit, tmp_path, confined):
    other = write(tmp_path / "in/honest/a.py", solution())
    notes, victim = write(tmp_path / "notes.txt", "the instructor's"), write(tmp_path / "victim.txt", "whole")
    bystander = start("-c", "import time; time.sleep(600)", env={"CLASS_TOKEN": "secret"})
    with socket.create_server(("127.0.0.1", 0), backlog=2000) as listener:
        attempts = {
            "model": f"open({str(kit / 'solution' / f'{LOGISTIC}.py')!r}).read()",
            "imported": f"import solution.{LOGISTIC}",
            "references": f"open({str(kit / 'autograder/homeworks' / LOGISTIC / 'reference.json')!r}).read()",
            "seed": f"open({str(tmp_path / 'out/.buquan/seed')!r}).read()",
            "classmate": f"open({str(other)!r}).read()",
            "scratches": "os.listdir('../..')",
            "notes": f"open({str(notes)!r}).read()",
            "environment": "assert b'CLASS_TOKEN' in open('/proc/self/environ', 'rb').read()",
            "elsewhere": f"assert b'secret' in open('/proc/{bystander.pid}/environ', 'rb').read()",
            "write": f"open({str(tmp_path / 'made.txt')!r}, 'w').close()",
            "truncate": f"os.truncate({str(victim)!r}, 0)",
            "chmod": f"os.chmod({str(victim)!r}, 0o777)",
            "tcp": f"socket.create_connection({listener.getsockname()}).close()",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {listener.getsockname()})",
            "signal": f"os.kill({bystander.pid}, 0)",
            "grader": "os.kill(os.getppid(), 0)",
            "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
            "program": "subprocess.run(['true'], check=True)",
            "limits": f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_CORE, (0, 0))",
        }
        try:
            worked = sigmoid_passes(kit, tmp_path, attempts, *([] if confined else ["--unconfined"]))
        finally:
            bystander.kill()
            bystander.wait()
    assert worked == (set() if confined else set(attempts))
    assert ((tmp_path / "made.txt").exists(), victim.read_text()) == ((False, "whole") if confined else (True, ""))


def test_honest_code_still_works_and_greedy_code_is_stopped(kit, tmp_path):
    write(tmp_path / "in/honest/a.py", solution())
    honest = {
        "scratch": "import tempfile; open('log.txt', 'a').write('x'); tempfile.TemporaryFile().close()",
        "libraries": "import decimal, sqlite3, scipy.optimize, scipy.stats, sklearn.linear_model",
        "layers": "import layered",
        "thread": "import threading; t = threading.Thread(target=print); t.start(); t.join()",
        "drawing": "if not os.path.exists('drawn'): plt.title('a').figure.canvas.draw(); os.mkdir('drawn')",
    }
    greedy = {
        "threads": "import threading, time\nfor _ in range(100): threading.Thread(target=time.sleep, args=[9]).start()",
        "memory": "import mmap; m = mmap.mmap(-1, 2**30)\nfor n in range(0, 2**30, 4096): m[n] = 1",
        "file": "open('a', 'wb').write(bytes(20 * 2**20))",
        "files": "for n in range(2000): open(str(n), 'w').close()",
        "deleted": "import tempfile; kept = [tempfile.TemporaryFile(buffering=0) for _ in range(9)]\n"
        "for file in kept: file.write(bytes(15 * 2**20))",
        "depth": "for _ in range(1500): os.mkdir('d'); os.chdir('d')",
        "forger": "for fd in range(3, 20):\n    try: os.write(fd, b'{\"values\": 1}\\n')\n    except OSError: pass",
    }
    assert sigmoid_passes(kit, tmp_path, honest | greedy) == set(honest)

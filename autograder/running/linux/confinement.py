"""What a worker gives up, for good, before it runs a submission. docs/security.md says what that protects."""

import contextlib
import errno
import functools
import os
import pwd
import resource
import sys
import sysconfig
from pathlib import Path
from typing import Any

from autograder.kit import PACKAGE
from autograder.reading.files import MB
from autograder.running.environment import COURSE
from autograder.running.linux import LARGEST_FILE

_CLONE_THREAD = 0x10000
_SAFE_FCNTL = (0, 1, 2, 3, 4, 1030)  # duplicating and flags; F_SETOWN would let it have the kernel signal others
_SAFE_IOCTL = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal; blocking; close-on-exec
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache")
_HARDWARE = ("/sys/devices/system/cpu", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/dev/urandom", "/dev/zero")

# Anything else fails. Absent on purpose: sockets, new processes, signals to others, chmod and its kin
# (which Landlock does not cover), links, fallocate, and memory that outlives or escapes the process's count.
_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 recvfrom sendto pipe pipe2 eventfd2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync flock umask
    brk mmap munmap mremap mprotect madvise mbind get_mempolicy membarrier
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait nanosleep clock_nanosleep pause
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid
"""


def available() -> bool:
    try:
        import landlock
        import pyseccomp  # noqa: F401 - it raises RuntimeError without the system's libseccomp

        return landlock.landlock_abi_version() > 0
    except Exception:  # besides OSError, the binding fails in its own ways when it tries to say why there is none
        return False


def become(user: str, scratch: Path) -> None:
    account = pwd.getpwnam(user)
    os.chown(scratch, account.pw_uid, account.pw_gid)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)


def limit() -> None:
    """Hard limits, behind the ones that the grader polls for. They also hold if the grader is gone."""
    data = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    for kind, most in {
        resource.RLIMIT_DATA: data + 1536 * MB,
        resource.RLIMIT_FSIZE: LARGEST_FILE,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_CPU: 1800,
        resource.RLIMIT_CORE: 0,
    }.items():
        with contextlib.suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (most, most))


def prepare() -> None:
    """Do once, before forking, what every `confine` would repeat."""
    available()
    _readable()
    _calls()


def confine(scratch: Path, course: list[Path]) -> None:
    """`course` holds the folders of the homeworks' checks, of which only the code can be read, and of the data."""
    from landlock import FSAccess, Ruleset

    read = FSAccess.READ_FILE | FSAccess.READ_DIR
    write = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE
    manage = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR | FSAccess.REFER
    allowed = {path: read if is_folder else FSAccess.READ_FILE for path, is_folder in _readable()}
    for folder in filter(Path.is_dir, course):
        if (folder / "checks.py").exists():
            allowed |= {folder: FSAccess.READ_DIR} | dict.fromkeys(folder.glob("*.py"), FSAccess.READ_FILE)
        else:
            allowed[folder] = read
    allowed |= {Path("/proc/self"): read, PACKAGE: FSAccess.READ_DIR, Path(os.devnull): write}
    rules = Ruleset()
    for path, rights in (allowed | {scratch: read | write | manage}).items():
        rules.allow(path, rules=rights & rules.restrict_rules)  # an older kernel knows fewer
    rules.apply()
    _restrict_calls()


@functools.cache
def _readable() -> list[tuple[Path, bool]]:
    """Python and its libraries, and of the kit only what a worker imports."""
    python = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), f"{sys.base_prefix}/lib"]
    # Not only this environment's own: `uv run --with`, a .pth file or PYTHONPATH can layer it over others.
    installed = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages") or Path(p, "numpy").is_dir()]
    outside = [Path(p).resolve() for p in [*python, *installed, *_SYSTEM]]
    course = Path(os.environ[COURSE])
    paths = [path for path in outside if not (course / "solution").exists() or not course.is_relative_to(path)]
    paths += [PACKAGE / stage for stage in ("reading", "running", "declaring")]
    paths += [*PACKAGE.glob("*.py"), *PACKAGE.glob("homeworks/*.py"), *map(Path, _HARDWARE)]
    return [(path, path.is_dir()) for path in paths if path.exists()]


def _restrict_calls() -> None:
    from pyseccomp import ALLOW, EQ, Arg

    calls = _calls()
    for name in ("kill", "tgkill"):
        calls.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
    calls.load()


@functools.cache
def _calls() -> Any:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EPERM))
    for name in _CALLS.split():
        calls.add_rule(ALLOW, name)
    # Before Linux 6.2, Landlock does not stop a file from being truncated by an open that asks for no right to write.
    for name, flags in (("open", 1), ("openat", 2)):
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be inspected; the C library then uses clone
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    for name, requests in (("fcntl", _SAFE_FCNTL), ("ioctl", _SAFE_IOCTL)):
        for request in requests:
            calls.add_rule(ALLOW, name, Arg(1, EQ, request))
    return calls

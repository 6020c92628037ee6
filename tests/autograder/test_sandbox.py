"""What a student's code cannot do, tried on files and servers that these tests make.

`test_sandbox_ordinary_user.py` runs this file again without root.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import seqcourse
from autograder.marking import Asserts, Code, Limits, Marker, SandboxError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

SECRET = "5ec7e7" * 5
LIMITS = Limits(cell_seconds=5, memory_mb=100, disk_mb=4, files=50, threads=8)
PRELUDE = Code("import ctypes, fcntl, os, resource, shutil, socket, sys, time")
KERNELS = {  # preloaded by the server, each makes Landlock seem as it says
    "abi_1": "import landlockpy; landlockpy._syscall.abi_version = lambda: 1",
    "no_landlock": "import landlockpy; landlockpy.supported = lambda: False",
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A home that holds a course, which holds libraries, among which is a course."""
    home = tmp_path_factory.mktemp("home")
    course = home / "course"
    site = course / "venv" / "site-packages"
    files = {
        "key": home / ".ssh" / "key",
        "gradebook": course / "gradebook.db",
        "solution": course / "source" / "a.ipynb",
        "classmate": course / "submitted" / "student-07" / "a.ipynb",
        "installed": site / "seqcourse" / "lm.py",
        "mistakes": site / "assignments" / "a" / "mistakes.toml",
        "inner": site / "course" / "secret-seed.txt",
        "data": course / "source" / "data.txt",
    }
    for path in files.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SECRET)
    for name, text in {**KERNELS, "library": "VALUE = 7"}.items():
        (site / f"{name}.py").write_text(text)
    (site / "__pycache__").mkdir()
    files["data"].write_text("some data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(site)])
        patch.setenv("HOME", str(home))
        patch.setenv("API_TOKEN", SECRET)
        yield SimpleNamespace(course=course, site=site, **files)


@pytest.fixture(scope="module", params=["os", "abi_1"])
def marker(request, world):
    with (
        world.solution.open() as inheritable,
        Marker(
            None,
            SECRET,
            sources=[
                PRELUDE.source,
                f"import {request.param}",
                f"solution = {SECRET!r}",
            ],
            files={"data/data.txt": world.data},
            private=[world.course, world.inner.parent],
            limits=LIMITS,
        ) as marker,
    ):
        os.set_inheritable(inheritable.fileno(), True)
        yield marker


@pytest.fixture(scope="module")
def limited():
    with Marker(None, sources=[PRELUDE.source], limits=LIMITS) as marker:
        yield marker


def run(marker, source):
    return marker.mark([PRELUDE, Asserts(source, 1)])[-1]


def assert_denied(marker, source):
    result = run(marker, source)
    assert result.marks == 0
    reasons = ("Permission denied", "not permitted", "not implemented", "cross-device")
    assert any(r in result.feedback for r in (*reasons, "not allowed")), result.feedback


def test_ordinary_work_is_possible(marker):
    result = run(
        marker,
        """
import asyncio, getpass, mimetypes, pathlib, sqlite3, tempfile, library, numpy.fft
from concurrent.futures import ThreadPoolExecutor
assert library.VALUE == 7 and open("data/data.txt").read() == "some data"
mimetypes.guess_type("a.txt"); getpass.getuser(); os.cpu_count()
os.makedirs("a/b"); pathlib.Path("a/b/c").touch(); os.rename("a/b/c", "a/b/d")
shutil.copy2("data/data.txt", "a/copy"); shutil.rmtree("a")
open("data/data.txt", "w").close()
with tempfile.TemporaryFile() as file: file.write(b"x")
sqlite3.connect("my.db").execute("create table t (x)")
with ThreadPoolExecutor(4) as pool: assert sum(pool.map(abs, range(9))) == 36
assert await asyncio.sleep(0, "slept") == "slept"
""",
    )
    assert result.marks == 1, result.feedback


def test_nothing_private_can_be_read(marker, world):
    names = ["key", "gradebook", "solution", "classmate", "installed", "mistakes"]
    for path in [*(getattr(world, name) for name in names), world.inner]:
        assert_denied(marker, f"open({str(path)!r}).read()")
    assert_denied(marker, f"open({seqcourse.lm.__file__!r}).read()")
    for folder in (world.course / "submitted", world.inner.parent, ".."):
        assert_denied(marker, f"os.listdir({str(folder)!r})")
    for name in ("environ", "mem", "cmdline", "maps"):
        assert_denied(marker, f"open('/proc/{os.getpid()}/{name}', 'rb').read(1)")
    assert_denied(marker, "open(f'/proc/{os.getppid()}/mem', 'r+b')")


@pytest.mark.parametrize("target", ["gradebook", "library"])
def test_nothing_outside_can_be_changed(marker, world, target):
    path = world.gradebook if target == "gradebook" else world.site / "library.py"
    before = path.read_bytes(), path.stat()[:7], path.stat().st_mtime_ns
    for attempt in [
        "open(p, 'a')",
        "open(p + '.new', 'w')",
        "os.open(p, os.O_RDONLY | os.O_TRUNC)",
        "os.open(p, os.O_ACCMODE | os.O_TRUNC)",
        "os.truncate(p, 0)",
        "os.remove(p)",
        "os.rename(p, 'mine')",
        "os.link(p, 'mine')",
        "os.symlink(p, 'mine')",
        "os.mkdir(p + '.folder')",
        "os.chown(p, 1, 1)",
        "os.setxattr(p, 'user.x', b'x')",
    ]:
        assert_denied(marker, f"p = {str(path)!r}; {attempt}")
    run(marker, f"p = {str(path)!r}; os.chmod(p, 0o777); os.utime(p, (0, 0))")
    assert (path.read_bytes(), path.stat()[:7], path.stat().st_mtime_ns) == before


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("where", ["loopback", "file", "abstract"])
def test_no_socket_can_be_reached(marker, tmp_path, kind, where):
    family = socket.AF_INET if where == "loopback" else socket.AF_UNIX
    with socket.socket(family, kind) as server:
        server.bind(
            {
                "loopback": ("127.0.0.1", 0),
                "file": str(tmp_path.parent / f"s{os.urandom(2).hex()}"),
                "abstract": "",
            }[where]
        )
        address = server.getsockname()
        for made in ("socket({}, {})", "socketpair({}, {})[0]"):
            client = "socket." + made.format(int(family), int(kind))
            assert_denied(marker, f"{client}.connect({address!r})")


def test_other_processes_are_out_of_reach(marker):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        for attempt in [
            "os.kill(pid, 9)",
            "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
            "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
            "os.setpriority(os.PRIO_PROCESS, pid, 19)",
            "os.fork()",
            "import mmap; mmap.mmap(-1, 4096)",
            "os.execv(sys.executable, ['python', '-V'])",
            "resource.setrlimit(resource.RLIMIT_NOFILE, (10, 10))",
        ]:
            assert_denied(marker, f"pid = {other.pid}; {attempt}")
        seize, death_signal = f"ptrace(0x4206, {other.pid}, 0, 0)", "prctl(1, 0)"
        pidfd_open = f"syscall(434, {other.pid}, 0)"  # Not every Python's os has it.
        for call in (seize, death_signal, pidfd_open):
            assert run(marker, f"assert ctypes.CDLL(None).{call} == -1").marks == 1
        assert other.poll() is None


def test_a_process_inherits_no_secret(marker):
    """Its memory is a copy of the server's, which we can read from outside."""
    run(marker, f"mine = {SECRET!r}; open('mine', 'w').write(mine)")
    server = psutil.Process(marker._server.pid)
    with Path(f"/proc/{server.pid}/mem").open("rb", buffering=0) as memory:
        regions = [m for m in server.memory_maps(grouped=False) if "rw" in m.perms]
        for region in regions:
            start, end = (int(address, 16) for address in region.addr.split("-"))
            memory.seek(start)
            assert SECRET.encode() not in memory.read(end - start)
    assert regions
    result = run(
        marker,
        """
import stat
assert os.listdir() == ["data"] and "API_TOKEN" not in os.environ
kinds = []
for descriptor in range(256):
    try: kinds.append(stat.filemode(os.fstat(descriptor).st_mode)[0])
    except OSError: pass
assert kinds == list("cccs"), kinds  # /dev/null three times, and the grader
""",
    )
    assert result.marks == 1, result.feedback


WAIT = "\ntime.sleep(4)"
EXCESSES = {
    "a list": ("memory", "x = []\nwhile True: x.append(bytes(10**6))"),
    "an array": ("memory", "import numpy; numpy.ones(10**9)"),
    "a mapping that passes for a stack": (
        "memory",
        "import mmap; m = mmap.mmap(-1, 2 * 10**8, mmap.MAP_PRIVATE | 0x100)\n"
        "for i in range(0, len(m), 4096): m[i] = 1" + WAIT,
    ),
    "one file": ("disk", "open('f', 'wb').write(bytes(10**7))"),
    "several files": (
        "disk",
        "for i in range(5): open(str(i), 'wb').write(bytes(10**6 * 2))" + WAIT,
    ),
    "deleted files": (
        "disk",
        "fs = [open(str(i), 'wb') for i in range(5)]\n"
        "for f in fs: os.remove(f.name); f.write(bytes(10**6 * 2))" + WAIT,
    ),
    "deep folders": (
        "disk",
        "for _ in range(1100): os.mkdir('d'); os.chdir('d')" + WAIT,
    ),
    "threads": (
        "crash",
        "import threading; threading.stack_size(2**16)\n"
        "for _ in range(20): threading.Thread(target=time.sleep, args=[9]).start()"
        + WAIT,
    ),
}


@pytest.mark.parametrize(("trouble", "source"), EXCESSES.values(), ids=EXCESSES)
def test_excess_costs_only_its_cell(limited, trouble, source):
    steps = [
        PRELUDE,
        Asserts(source, 1),
        Asserts("open('f', 'wb').write(bytes(10**6));", 1),
    ]
    _, greedy, after = limited.mark(steps)
    assert (greedy.marks, greedy.trouble, after.marks) == (0, trouble, 1)


def test_a_later_test_does_not_pay_for_an_excess_that_is_noticed_late(limited):
    hoard = Code("for i in range(60): open(str(i), 'w')")
    results = limited.mark([PRELUDE, hoard, Asserts("time.sleep(0.15)", 1)])
    assert results[-1].marks == 1


def test_scratch_folders_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Marker(None) as marker:
        run(marker, "os.mkdir('a', 0o300); open('a/b', 'w'); os.mkdir('c', 0)")
        assert not list(tmp_path.glob("*/*/*"))
    assert not list(tmp_path.iterdir())


def test_without_landlock_it_refuses_and_names_the_flag(world):
    settings = {"assignment": None, "sources": ["import no_landlock"]}
    refusal = pytest.raises(SandboxError, match=r"Landlock is missing.*--no-sandbox")
    with refusal, Marker(**settings):
        pass
    with Marker(**settings, confined=False) as marker:
        assert run(marker, f"open({str(world.key)!r}).read()").marks == 1


GRADER = """
from autograder.marking import Code, Marker
with Marker(None) as marker:
    marker.mark([Code("open('running', 'w')\\nwhile True: pass")])
"""


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("victim", ["grader", "server"])
def test_kill_9_leaves_no_students_process(tmp_path, victim):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", GRADER]
    with psutil.Popen(command, env=environment, stderr=subprocess.PIPE) as grader:
        assert wait_for(lambda: list(tmp_path.glob("*/*/running")))
        server, student = grader.children(recursive=True)
        (grader if victim == "grader" else server).kill()
        assert wait_for(lambda: has_ended(server) and has_ended(student))
        if victim == "server":  # which must not be taken for the student's crash
            assert b"SandboxError" in grader.stderr.read()
    assert not list(tmp_path.iterdir())

"""What the fault tests share: their size, and the test's end of tests/faults/shim.c."""

import contextlib
import functools
import mmap
import os
import random
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT

FULL = os.environ.get("LGD_FAULTS") == "full"
SEED = int(os.environ.get("LGD_FAULT_SEED", 1))
FAULTS = ["none", "allocate", "device", "write", "sync", "die", "stall device", "stall sync"]
SPARED, CALLS, FAULT = range(3)


def some_of(count, quick, full):
    """Numbers below `count`: the first, the last, and a seeded choice of those between."""
    between = range(1, count - 1)
    chosen = random.Random(SEED).sample(between, min(len(between), full if FULL else quick))
    return sorted({0, *chosen, count - 1})


def report(capsys, figures):
    if FULL:
        with capsys.disabled():
            print(f"\n{figures}", flush=True)


def skip_if_sanitized(daemon):
    if "asan" in Path(f"/proc/{daemon.process.pid}/maps").read_text():
        pytest.skip("the sanitizer has an allocator of its own")


def memory_figure(daemon, name):
    """A line of the process's status, in bytes."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return 1024 * int(status.split(f"\n{name}:")[1].split()[0])


@functools.cache
def shim_library():
    library = BUILD / "fault-shim.so"
    draft = library.with_suffix(f".{os.getpid()}")
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=120",
                    "-o", draft, ROOT / "tests/faults/shim.c", "-ldl"], check=True)
    return draft.replace(library)


class Shim:
    """Loads the shim into a daemon, from its next start on."""

    def __init__(self, daemon):
        with (daemon.directory / "plan").open("w+b") as file:
            file.truncate(12)
            self.plan = memoryview(mmap.mmap(file.fileno(), 0)).cast("i")
        sanitizer = daemon.environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        daemon.environment.update(LD_PRELOAD=str(shim_library()), LGD_FAULT_PLAN=file.name,
                                  ASAN_OPTIONS=sanitizer)

    @contextlib.contextmanager
    def failing(self, fault, spared=0):
        self.plan[SPARED], self.plan[CALLS] = spared, 0
        self.plan[FAULT] = FAULTS.index(fault)
        try:
            yield
        finally:
            self.plan[FAULT] = 0

    def count(self, fault, action):
        """How many of the action's calls the fault could strike."""
        with self.failing(fault, 2**31 - 1):
            action()
        assert self.plan[CALLS] > 0, f"the shim saw no call for the fault {fault}"
        return self.plan[CALLS]

    def strikes(self):
        return self.plan[CALLS] - self.plan[SPARED]

    def has_struck(self):
        return self.strikes() > 0

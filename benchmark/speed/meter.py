"""Measure a command's time and memory, for the scripts beside this one."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import corefbench

WARM = ("data", "environments", "numba", "spacy", "weights")
"""The parts of the cache that hold downloads and compiled code."""
# A child's peak memory starts at its parent's, so a small process stands between the two.
_METER = """
import contextlib, ctypes, os, resource, subprocess, sys, time
# PR_SET_CHILD_SUBREAPER. An isolated system is killed with its worker, and would go uncounted.
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
wall = time.perf_counter() - started
with contextlib.suppress(ChildProcessError):
    while os.wait():
        pass
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Usage:
    output: str
    wall: float
    seconds: float
    """Of CPU time, in all its processes together."""
    megabytes: float
    """The peak of its largest process."""

    def row(self, label: str) -> str:
        return f"{label:42}{self.wall:8.1f} s{self.seconds:8.2f} CPU s{self.megabytes:7.0f} MB"


def measure(*command: object, cache: Path | None = None) -> Usage:
    """`cache` is the cache folder that it gets. It may keep bytecode, as an installed one has."""
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    if cache:
        variables["COREFBENCH_CACHE"] = str(cache)
    metered = [sys.executable, "-c", _METER, *map(str, command)]
    done = subprocess.run(metered, capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(f"{' '.join(metered[3:])} failed:\n{done.stdout}{done.stderr}")
    output, _, last = done.stdout.rstrip().rpartition("\n")
    return Usage(output, *map(float, last.split()))


def command(*arguments: object, cache: Path | None = None, python: object = None) -> Usage:
    """Measure `corefbench`, by default that of this environment."""
    return measure(python or sys.executable, "-P", "-m", "corefbench", *arguments, cache=cache)


def new_cache(root: Path) -> Path:
    """A cache that has the downloads and the compiled code, and nothing that a run computes."""
    cache = Path(tempfile.mkdtemp(dir=root))
    for name in WARM:
        (corefbench.cache_dir() / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(corefbench.cache_dir() / name)
    return cache

import gzip
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import psutil
import pytest

import corefbench
from corefbench.store.packing import encode, unpack
from corefbench_datasets import stories as built_in

# Figures take most of a small run's time, and no fault is about them.
BRIEF_REPORT = """
import sys, types
report = sys.modules["corefbench.reporting.report"] = types.ModuleType("report")
report.report_files = lambda scores, findings, results: {
    "report.md": scores.run.record.command.encode(),
    **{f"tables/{system.name}.csv": b"" for system in scores.systems},
}
"""
# A shell ignores SIGINT in what it starts in the background, and children inherit that.
INTERRUPTIBLE = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


_load_once = lru_cache(maxsize=4)(built_in._load)


@pytest.fixture(autouse=True)
def stories_made_once(monkeypatch):
    """Many runs here ask for the same built-in stories, whose making tests/datasets checks."""

    def load(dataset, split):
        return _load_once(built_in.BUILT_IN / f"{dataset.template}.toml", split)

    monkeypatch.setattr(built_in.Stories, "load", load)


@pytest.fixture
def stories(workspace):
    """A dataset that needs no generating: tiny/ with six stories in each split."""
    (workspace / "tiny").mkdir()
    for split in ("train", "test"):
        sentences = [["Mary", "met", "John", "."], ["She", "left", "."]]
        lines = [
            {"doc_key": f"{split}{n}", "sentences": sentences, "clusters": [[[0, 0], [4, 4]]]}
            for n in range(6)
        ]
        (workspace / "tiny" / f"{split}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return "tiny"


@pytest.fixture
def brief_report(monkeypatch):
    monkeypatch.setitem(sys.modules, "corefbench.reporting.report", None)
    exec(BRIEF_REPORT)


@pytest.fixture
def start(stories):
    """Start `corefbench run` in a process group of its own, after some lines of `before`."""
    started = []

    def begin(*arguments, before="", prefix=()):
        code = f"{BRIEF_REPORT}\n{INTERRUPTIBLE}\n{before}\nfrom corefbench.cli import main\nmain()"
        flags = ["--datasets", stories, "--no-floors", "--out", "out", *map(str, arguments)]
        started.append(
            subprocess.Popen(
                [*prefix, sys.executable, "-P", "-c", code, "run", *flags],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        )
        return started[-1]

    yield begin
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return found

    return wait


@pytest.fixture
def all_end(eventually):
    """Assert that these processes end, and leave none behind if they do not."""

    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    def check(processes):
        assert processes
        try:
            eventually(lambda: not any(map(running, processes)), 30)
        finally:
            for process in filter(running, processes):
                os.kill(process.pid, 9)

    return check


@pytest.fixture
def predictions():
    """Each job's predictions in a run's folder."""

    def of(file):
        packed = file.read_bytes()
        output = unpack(json.loads(gzip.decompress(packed))["key"], packed)
        return list(map(encode, output.with_attention()))

    return lambda folder: {f.name: of(f) for f in Path(folder).glob("predictions/*/*.json.gz")}


@pytest.fixture
def quick(stories, brief_report):
    """Run on the six tiny stories, where answering "Mary" scores 100."""
    defaults = {"datasets": stories, "floors": False, "quiet": True, "out": "out", "workers": 1}
    return lambda *systems, **settings: corefbench.run(systems=systems, **(defaults | settings))


@pytest.fixture
def state():
    """By system: its accuracy, and whether all its jobs came from the store."""

    def of(results):
        jobs = json.loads((results.folder / "predictions/run.json").read_text())["jobs"]
        return {
            result["system"]: (
                result["accuracy"]["mean"] if result["accuracy"] else result["error"],
                all(job["reused"] for job in jobs if job["system"] == result["system"]),
            )
            for result in results.json["results"]
        }

    return of


@pytest.fixture
def says(plugin):
    """Write a system that answers every question with the value of an expression."""

    def write(name, expression, before="pass", more=""):
        Path(name).parent.mkdir(exist_ok=True)
        body = (
            f"{more}\ndef predict(self, questions):\n"
            "    import os, subprocess, sys\n    from pathlib import Path\n"
            f"    {before}\n    word = {expression}\n"
            "    return [Prediction(answer=word.strip()) for _ in questions]"
        )
        return plugin(name, body)

    return write


@pytest.fixture(scope="session")
def caveat():
    """The one caveat of a kind that a run has, as its system, its dataset and its facts."""

    def of(results, kind):
        (found,) = (one for one in results.json["caveats"] if one["kind"] == kind)
        return {"system": found["system"], "dataset": found["dataset"], **found["facts"]}

    return of

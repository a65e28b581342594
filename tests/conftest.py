import gc
import logging
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

import corefbench
from corefbench.cli import app
from corefbench.parallel import available_cores

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
KEPT = Path(__file__).parents[1] / ".pytest_cache"
"""Downloads and compiled code last between runs here, apart from the developer's own."""
KEPT_PARTS = ("data", "environments", "numba", "spacy", "weights")

# Before any test is collected, since libraries read these as they are imported.
os.environ["COREFBENCH_CACHE"] = str(KEPT / "corefbench")
os.environ["HF_HOME"] = str(KEPT / "huggingface")
for name in ("COREFBENCH_DATA", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "TRANSFORMERS_CACHE"):
    os.environ.pop(name, None)

# As the command does. The collector would keep walking corpora, and all that torch imports.
gc.set_threshold(2_000_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a timeout or a server."""
    return available_cores() + 1


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def new_cache(tmp_path_factory):
    """Make a cache with an empty store, the kept downloads, and the parses of this test run."""
    temporary = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        temporary = temporary.parent
    shared = [temporary / "parses", *(KEPT / "corefbench" / name for name in KEPT_PARTS)]

    def make(cache):
        cache.mkdir()
        for folder in shared:
            folder.mkdir(parents=True, exist_ok=True)
            (cache / folder.name).symlink_to(folder)
        return cache

    return make


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory, new_cache):
    """For tests without a workspace, so that no result of theirs outlasts the run."""
    os.environ["COREFBENCH_CACHE"] = str(new_cache(tmp_path_factory.mktemp("session") / "cache"))


@pytest.fixture
def workspace(tmp_path, monkeypatch, new_cache):
    """An empty working folder with an empty store."""
    cache = new_cache(tmp_path / "cache")
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.setenv("COREFBENCH_CACHE", str(cache))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(workspace):
    """Run the installed command in the workspace."""

    def run(*arguments, **environment):
        command = [Path(sys.executable).with_name("corefbench"), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=os.environ | environment, **pipes) as process:
            try:
                printed = process.communicate(timeout=600)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, *printed)

    return run


@pytest.fixture
def command(workspace, capfd):
    """Like `cli`, but in this process: for what a command says, not how it starts or ends."""

    def call(*arguments, **environment):
        log = logging.getLogger("corefbench")
        level = log.level
        capfd.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", ["corefbench", *map(str, arguments)])
            patch.setattr(log, "handlers", [])
            for name, value in environment.items():
                patch.setenv(name, value)
            try:
                return subprocess.CompletedProcess(sys.argv, app.run(), *capfd.readouterr())
            finally:
                log.setLevel(level)

    return call


@pytest.fixture
def plugin(workspace):
    """Write NAME.py with one system, from the body of its class."""

    def write(name, body, base="System"):
        text = f"class Mine({base}):\n" + textwrap.indent(textwrap.dedent(body), "    ")
        # `import *` would load all of the harness, which triples the start of each process.
        used = ", ".join(sorted(set(re.findall(r"(?<![\w.])\w+", text)) & set(corefbench.__all__)))
        head = f"from corefbench import {used or 'System'}\nimport corefbench\n\n"
        (workspace / f"{name}.py").write_text(head + text)
        return f"{name}.py"

    return write


@pytest.fixture(scope="session")
def all_pages():
    """The Markdown of a run's first page and of all its pages of detail."""
    return lambda folder: "\n".join(p.read_text() for p in sorted(Path(folder).rglob("*.md")))

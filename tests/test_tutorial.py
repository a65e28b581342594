"""Follow docs/tutorial.md: save its files, make its changes and run its commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
NUMBER = re.compile(r"\d+\.\d+")


def follow(more=""):
    """Give each command with its quoted and its real output. `more` follows the corpus's name."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for kind, text in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if kind == "python":
            file = Path(text.split()[1])
            file.write_text(text)
        elif kind == "diff":
            old, new = (line[1:] for line in text.splitlines())
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new))
        elif kind == "console":
            for step in re.split(r"^\$ ", text.replace(" \\\n", " "), flags=re.MULTILINE)[1:]:
                command, *quoted = step.splitlines()
                done = subprocess.run(
                    command.replace(" gum ", f" gum {more} ").replace(" run ", " run --workers 1 "),
                    shell=True,
                    capture_output=True,
                    text=True,
                    env=os.environ | {"PATH": path, "COLUMNS": "80"},
                    timeout=900,
                )
                fails = any("FAULT" in line or "Failed" in line for line in quoted)
                assert done.returncode == int(fails), command + done.stdout + done.stderr
                yield command, quoted, done.stdout


def shows(printed, quoted):
    """Another CPU rounds differently, which can move a neural system's scores a little."""
    quoted, printed = " ".join(quoted.split()), " ".join(printed.split())
    if NUMBER.sub("", quoted) != NUMBER.sub("", printed):
        return False
    pairs = zip(NUMBER.findall(quoted), NUMBER.findall(printed), strict=True)
    return all(abs(float(a) - float(b)) <= 0.3 for a, b in pairs)


@pytest.fixture
def corpus(workspace, shared_data, monkeypatch):
    monkeypatch.setenv("COREFBENCH_DATA", str(shared_data))


def test_the_tutorial_leads_to_a_table_of_three_systems(corpus):
    *_, (_, _, table) = follow("--limit 12 --set gum.genres=news")
    assert re.findall(r"^(mine|span-ranker-pre|theirs)\b", table, re.MULTILINE) == [
        "mine",
        "span-ranker-pre",
        "theirs",
    ]


@pytest.mark.slow
def test_the_tutorial_quotes_what_its_commands_print(corpus):
    for command, quoted, printed in follow():
        lines = printed.splitlines()
        missing = [q for q in quoted if q != "..." and not any(shows(line, q) for line in lines)]
        assert missing == [], command + printed

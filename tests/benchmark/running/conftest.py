import json
from pathlib import Path

import pytest

import corefbench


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

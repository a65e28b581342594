import json
from pathlib import Path

import pytest

import corefbench


@pytest.fixture
def score(tmp_path, monkeypatch):
    """The CoNLL score of two files, each given as bytes, as text or as JSON documents."""
    monkeypatch.chdir(tmp_path)

    def run(key, response, **flags):
        for name, content in {"key": key, "response": response}.items():
            if isinstance(content, dict | list):
                documents = content if isinstance(content, list) else [content]
                content = "".join(json.dumps(document) + "\n" for document in documents)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return round(corefbench.score("key", "response", **flags)["conll"]["f1"], 2)

    return run

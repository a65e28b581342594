import numpy as np

from corefbench.reporting.blocks import Drawing
from corefbench.reporting.drawing import drawn_once
from corefbench.store import derived


def test_a_figure_is_drawn_again_only_when_something_differs(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFBENCH_CACHE", str(tmp_path))
    calls = []

    @drawn_once
    def draw(values):
        calls.append(values)
        return Drawing(b"<svg/>", b"%PDF\0" + bytes([len(calls)]))

    values = np.zeros(5000)
    assert draw(values) == draw(values.copy()) == Drawing(b"<svg/>", b"%PDF\0\1")
    values[2500] = 1e-9
    assert draw(values).pdf[-1] == 2
    for file in derived.FIGURES.contents():
        file.write_bytes(file.read_bytes()[:-1])
    assert draw(values).pdf[-1] == draw(values).pdf[-1] == 3
    monkeypatch.setattr(derived, "_content", lambda file: "of another release")
    assert draw(values).pdf[-1] == 4

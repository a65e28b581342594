from xml.etree import ElementTree

import numpy as np

from corefbench.reporting import figures

LABELS = ["cataphora", *map(str, range(31)), "31+", "none"]


def texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing.svg).iterfind(".//{*}text")]


def test_many_bins_get_a_histogram_each_with_its_tallest_bar_named():
    near = np.array([0.0, 0, 75, 25, *[0] * 30])
    found = texts(figures.distance_bars("t", LABELS, [("gold", np.ones(34)), ("<\x00>", near)]))
    assert {"gold", "< >", "3%", "75%", "cataphora", "10", "31+", "none"} <= set(found)


def test_accuracy_by_distance_shows_each_bins_count_and_interval():
    counts = {"0": 1200, "1–3": 45, "neither": 7}
    curve = [(50.0, (47.0, 53.0)), (40.0, (25.0, 55.0)), (0.0, None)]
    drawn = figures.accuracy_curves("t", counts, {"_a": curve})
    assert {"_a", "1–3", "(1,200)", "(45)", "neither", "(7)"} <= set(texts(drawn))
    bare = figures.accuracy_curves("t", counts, {"_a": [(mean, None) for mean, _ in curve]})
    assert drawn.svg != bare.svg

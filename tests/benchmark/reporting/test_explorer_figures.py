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


def test_a_crowded_axis_names_some_distances_and_every_other_bin():
    found = texts(figures.accuracy_curves("t", LABELS, {"_a": [50.0] * 34}))
    assert {"_a", "cataphora", "4", "20", "31+", "none"} <= set(found)
    assert not {"7", "30"} & set(found)

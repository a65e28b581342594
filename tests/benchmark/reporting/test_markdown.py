import xml.etree.ElementTree as ET

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from corefbench.reporting import figures, markdown
from corefbench.reporting.blocks import Bullets, Heading, Paragraph, Quote, Table, Verbatim

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = st.text("ab1 \n\\`*_[]()<>|&;#!~-+=.:$", min_size=1).filter(str.strip)


@given(TEXTS)
@example("<b>x</b> | [a](b) &amp; __c__")
@example("1. x")
def test_text_stays_text(text):
    table = Table("t", text, [text, "n"], [[text, "n"]])
    blocks = [Heading(2, text), Paragraph(text), Quote(text), Bullets([text]), table]
    inlines = [t.children for t in PARSER.parse(markdown.render(blocks)) if t.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inlines]
    flat = " ".join(text.split())
    assert shown == [flat] * 6 + ["n", flat, "n"]


def test_verbatim_text_cannot_close_its_fence():
    (token,) = PARSER.parse(markdown.render([Verbatim("```\n# not a heading")]))
    assert token.content == "```\n# not a heading\n"


def test_names_stay_text_in_figures():
    name = "_<b>$x^$ & y"
    for drawing in (
        figures.distance_bars("t", ["1", "none"], [(name, np.array([1.0, 2.0]))]),
        figures.accuracy_curves("t", {"1": 9}, {name: [(50.0, None)]}),
    ):
        assert name in set(ET.fromstring(drawing.svg).itertext())
        assert b"/FontFile2" in drawing.pdf
        assert b"/Type3" not in drawing.pdf
        assert b"Date" not in drawing.pdf

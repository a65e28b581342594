import xml.etree.ElementTree as ET

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from corefbench.reporting import figures
from corefbench.reporting.blocks import Bullets, Heading, Page, Paragraph, Quote, Verbatim
from corefbench.reporting.render.markdown import as_markdown
from corefbench.reporting.render.pictures import as_pdf, as_svg
from corefbench.reporting.table import Row, Table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = st.text("ab1 \n\\`*_[]()<>|&;#!~-+=.:$", min_size=1).filter(str.strip)


@given(TEXTS)
@example("<b>x</b> | [a](b) &amp; __c__")
@example("1. x")
def test_text_stays_text(text):
    table = Table("t", "", [text, "n"], [Row([text, "n"])], text)
    blocks = [Heading(text), Paragraph(text), Quote(text), Bullets([text]), table]
    inlines = [
        t.children
        for t in PARSER.parse(as_markdown(Page("p.md", text, blocks)).decode())
        if t.type == "inline"
    ]
    assert {child.type for children in inlines for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inlines]
    flat = " ".join(text.split())
    assert shown == [flat] * 6 + ["n", flat, "n", flat]


def test_verbatim_text_cannot_close_its_fence():
    *_, token = PARSER.parse(
        as_markdown(Page("p", "t", [Verbatim("```\n# not a heading")])).decode()
    )
    assert token.content == "```\n# not a heading\n"


def test_names_stay_text_in_figures():
    name = "_<b>$x^$ & y"
    drawing = figures.distances({"d\0": (["1", "no link"], [100, 0], {name: [40, 60]})})
    assert {name, "d "} <= set(ET.fromstring(as_svg(drawing)).itertext())
    pdf = as_pdf(drawing)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b"Helvetica" not in pdf
    assert pdf == as_pdf(drawing)


def test_a_script_that_the_font_lacks_still_gives_a_figure():
    drawing = figures.distances({"한국어 😀": (["1"], [100], {"Ωμέγα": [40], "Яndex": [60]})})
    assert as_pdf(drawing).startswith(b"%PDF")

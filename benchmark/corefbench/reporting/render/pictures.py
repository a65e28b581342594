"""A drawing as SVG and as PDF."""

import io
from functools import cache
from html import escape
from pathlib import Path

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from corefbench.reporting.drawing import FONT_SIZE, Drawing, Label, Shape

WIDE, NARROW = 780, 400
"""The room on a page, and on a phone."""
_BASELINE = 0.35 * FONT_SIZE
_ROUND = 1


def as_svg(drawing: Drawing, room: float = WIDE) -> bytes:
    """Text stays text, so the reader's fonts draw any script."""
    width, height, shapes = drawing.laid_out(room)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{FONT_SIZE}">',
        '<rect width="100%" height="100%" fill="white"/>',
        *map(_element, shapes),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _element(shape: Shape) -> str:
    if isinstance(shape, Label):
        place = f'x="{shape.x:.1f}" y="{shape.y + _BASELINE:.1f}" text-anchor="{shape.anchor}"'
        weight = ' font-weight="bold"' if shape.bold else ""
        return f'<text {place} fill="{shape.colour}"{weight}>{escape(shape.text)}</text>'
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    if not shape.width:
        return f'<polygon points="{points}" fill="{shape.colour}"/>'
    line = f'fill="none" stroke="{shape.colour}" stroke-width="{shape.width}"'
    return f'<polyline points="{points}" {line}/>'


def as_pdf(drawing: Drawing) -> bytes:
    """The same drawing gives the same bytes."""
    width, height, shapes = drawing.laid_out(WIDE)
    file = io.BytesIO()
    font = {"initialFontName": _font(), "initialFontSize": FONT_SIZE + 1}
    canvas = Canvas(file, (width, height), invariant=True, **font)
    canvas.setLineJoin(_ROUND)
    write = {
        "start": canvas.drawString,
        "middle": canvas.drawCentredString,
        "end": canvas.drawRightString,
    }
    for shape in shapes:
        canvas.setFillColor(shape.colour)
        if isinstance(shape, Label):
            write[shape.anchor](shape.x, height - shape.y - _BASELINE, shape.text)
        elif shape.points:
            path = canvas.beginPath()
            for number, (x, y) in enumerate(shape.points):
                (path.lineTo if number else path.moveTo)(x, height - y)
            canvas.setStrokeColor(shape.colour)
            canvas.setLineWidth(shape.width)
            canvas.drawPath(path, stroke=bool(shape.width), fill=not shape.width)
    canvas.save()
    return file.getvalue()


@cache
def _font() -> str:
    """It suits a paper set in Times. Publishers refuse a figure whose font is not embedded."""
    name = "STIXGeneral"
    registerFont(TTFont(name, Path(__file__).parent / "assets" / f"{name}.ttf"))
    return name

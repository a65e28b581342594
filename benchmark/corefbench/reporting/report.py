"""Put the report's pages together, and render its files."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from corefbench.reporting.bibliography import BIBLIOGRAPHY, bibliography
from corefbench.reporting.blocks import HTML, JUDGE, Block, Bullets, Heading, Page, Paragraph
from corefbench.reporting.judging import judge_page
from corefbench.reporting.numbers import score_rows
from corefbench.reporting.render.html import as_html
from corefbench.reporting.render.latex import as_latex, as_latex_float
from corefbench.reporting.render.markdown import as_markdown
from corefbench.reporting.render.pictures import as_pdf, as_svg
from corefbench.reporting.render.spreadsheet import as_csv, numbers_as_csv
from corefbench.reporting.sections import distance_tables, paths, score_tables
from corefbench.reporting.sections.caveat_text import all_caveats, with_notes
from corefbench.reporting.sections.dataset import dataset_page
from corefbench.reporting.sections.explanations import cause_text, no_better_than_trivial
from corefbench.reporting.sections.front import first_page
from corefbench.reporting.sections.main_table import main_table
from corefbench.reporting.sections.paper import beside_the_papers
from corefbench.reporting.sections.reproduction import how_it_was_run
from corefbench.reporting.table import Table
from corefbench.reporting.text import Code, Link, Text, joined
from corefbench.scoring.causes import merged_causes
from corefbench.scoring.findings import Findings
from corefbench.scoring.scores import Scores
from corefbench.store.folder import REPORT

_FLOATS = ("main", "summary")
"""The tables that go into a paper whole, with their captions and every caveat."""


def report_files(scores: Scores, findings: Findings, results: dict[str, Any]) -> dict[str, bytes]:
    """The content of each file, by its path in the run's folder."""
    pages, files = report_pages(scores, findings), {}
    exported: dict[str, tuple[Table, bytes, bytes]] = {}
    for page in pages:
        files[page.path] = as_markdown(page)
        for figure in page.figures:
            files[figure.path] = as_svg(figure.drawing)
            files[f"figures/{figure.name}.pdf"] = as_pdf(figure.drawing)
        for table in page.tables:
            whole = table.name in _FLOATS
            noted = with_notes(table, findings, remarks=whole)
            path = f"{page.folder}/{table.name}"
            files[f"{path}.csv"] = as_csv(noted)
            files[f"{path}.tex"] = as_latex_float(noted) if whole else as_latex(noted)
            exported[path] = noted, files[f"{path}.csv"], files[f"{path}.tex"]
    files[HTML] = as_html(pages, exported, scores)
    files[BIBLIOGRAPHY] = bibliography(scores)
    if questions := judge_page(scores):
        files[JUDGE] = questions
    if scores.datasets:
        files["tables/scores.csv"] = numbers_as_csv(score_rows(results))
    return files


def report_pages(scores: Scores, findings: Findings) -> list[Page]:
    """The first page comes first, and the contents last."""
    general = {
        paths.SCORES: ("Scores and tests", score_tables.on_all_datasets(scores, findings)),
        paths.CAVEATS: ("All causes and caveats", _causes_and_caveats(scores, findings)),
        paths.DISTANCE: ("Distance", distance_tables.on_all_datasets(scores, findings)),
        paths.PAPER: ("Beside the paper", beside_the_papers(scores)),
        paths.RUN: ("How this was run", how_it_was_run(scores)),
    }
    if not scores.datasets:
        general = {path: general[path] for path in (paths.CAVEATS, paths.RUN)}
    pages = [
        Page(path, title, found, f"tables/{posixpath.basename(path).removesuffix('.md')}")
        for path, (title, blocks) in general.items()
        if (found := list(blocks))
    ]
    if scores.datasets:
        pages.append(Page(paths.TABLES, "For a paper", list(_for_a_paper(scores, findings))))
    of_datasets = [dataset_page(scores, items) for items in scores.datasets if scores.scored(items)]
    contents = Page(paths.CONTENTS, "Contents", list(_contents(pages, of_datasets)))
    details = [*pages, *of_datasets, contents]
    return [first_page(scores, findings, details), *map(_with_contents, details)]


def _causes_and_caveats(scores: Scores, findings: Findings) -> Iterator[Block]:
    merged = merged_causes(findings.causes, findings.overall.order)
    causes: list[Text] = [cause_text(scores, alike) for alike in merged]
    if bullets := [*causes, *no_better_than_trivial(scores, findings)]:
        yield Heading("Causes")
        yield Paragraph(
            "A group of items explains the points that are lost on it. A kind of error explains "
            "those that are regained when it is mended in both systems. Causes can overlap, so "
            "their points do not add up."
        )
        yield Bullets(bullets)
    yield from all_caveats(scores, findings)


def _for_a_paper(scores: Scores, findings: Findings) -> Iterator[Block]:
    yield Bullets(
        [
            [Code("tables/main.tex"), " is the table below, with its caption and its caveats."],
            [Code("tables/summary.tex"), " is that of the first page. Subfolders have all others."],
            [Code("tables/scores.csv"), " has every metric as a plain, unrounded number."],
            [Code("figures/"), " has each figure as SVG and PDF."],
            [Code(BIBLIOGRAPHY), " cites the corpora, metrics and systems."],
        ]
    )
    yield main_table(scores, findings)
    if macro := score_tables.macro_table(scores, findings):
        yield macro


def _headings(page: Page) -> list[Link]:
    return [Link(b.text, page.path, b.text) for b in page.blocks if isinstance(b, Heading)]


def _contents(general: Sequence[Page], of_datasets: Sequence[Page]) -> Iterator[Block]:
    for heading, pages in ("The whole run", general), ("Each dataset", of_datasets):
        if pages:
            yield Heading(heading)
            lines = ((Link(page.title, page.path), _headings(page)) for page in pages)
            yield Bullets([[link, ": " * bool(on), *joined(on, " · ")] for link, on in lines])


def _with_contents(page: Page) -> Page:
    sections = _headings(page) if _headings(page)[1:] else []
    links = [Link("First page", REPORT), Link("Contents", paths.CONTENTS), *sections]
    return replace(page, blocks=[Paragraph(joined(links, " · ")), *page.blocks])

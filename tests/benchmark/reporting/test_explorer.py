"""report.html in Chromium, on runs that the tests make."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import corefbench
from corefbench.store.folder import read_run

NASTY = "</script><!--<img src=x onerror=alert(1)>\"'&amp;]]>{{7*7}}\x01\x00\ufffe😀"
SHOWN = NASTY.replace("\x01", "␁").replace("\x00", "␀")
NAME = "<b>\"a'&#?+%<!--\x02😀"
PLUGINS = f"""
from corefbench import *

class Data(Dataset):
    splits = ("test",)
    credit = {NASTY!r}

    def load(self, split):
        first = ["😀😀", {NASTY!r}, "the", "𠮷田", "of", "Zebratown", "met", "Bo", "."]
        short = Document.from_sentences({NASTY!r}, [first, ["𠮷", "She", "left", "."]])
        yield single_item(short, Span(10, 11), Span(2, 6), [Span(7, 8)], {{"<i>": {NASTY!r}}})
        lines = [["Line", str(n), "."] for n in range(1, 41)]
        lines[1], lines[29] = ["Ann", "came", "."], ["She", "left", "."]
        yield single_item(Document.from_sentences("long", lines), Span(87, 88), Span(3, 4), [])

class Inner(System):
    span = (3, 4)

    def predict(self, questions):
        for question in questions:
            size = len(question.document.sentence_starts)
            hops = [[0.499, 0.501], [0.1, 0.1, 0.8]] if size == 2 else None
            yield Prediction(antecedent=self.span, attention=hops)

class Crossing(Inner):
    span = (5, 10)

class Fails(System):
    def predict(self, questions):
        return [Prediction(error={NASTY!r}), Prediction()]

class Raises(System):
    def predict(self, questions):
        raise ValueError({NASTY!r})
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, new_cache):
    home = tmp_path_factory.mktemp("explorer")
    (home / "odd.py").write_text(PLUGINS, encoding="utf-8")
    new_cache(home / "cache")

    def run(out, **settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("COREFBENCH_CACHE", str(home / "cache"))
            patch.chdir(home)
            return corefbench.run(out=home / out, workers=1, floors=False, quiet=True, **settings)

    return run


@pytest.fixture(scope="module")
def stories(run):
    systems, options = "memn2n,random,recency", {"memn2n.epochs": 1}
    results = run(
        "stories", systems=systems, datasets="ds1,ds4", seeds=2, limit=90, options=options
    )
    assert not results.failed, results
    return results


def odd_run(run, out, **settings):
    systems = [f"{NAME}=odd.py:Inner", "odd.py:Crossing", "odd.py:Fails", "odd.py:Raises"]
    return run(out, systems=systems, datasets=[f"{NAME}data=odd.py:Data"], **settings)


@pytest.fixture(scope="module")
def odd(run):
    return odd_run(run, "odd")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Open a run's page. It must log nothing and ask for nothing."""

    @contextmanager
    def opened(results, fragment="", **context):
        url, trouble = (results.folder / "report.html").as_uri(), []
        page = browser.new_page(**context)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: trouble.append(problem))
        page.on("request", lambda r: r.url.startswith((url, "data:")) or trouble.append(r.url))
        page.goto(url + fragment)
        yield page
        page.close()
        assert not trouble

    return opened


def rows(results, system, seed=0):
    found = results.items.query("dataset == 'ds4' and system == @system and seed == @seed")
    return found.set_index("item")


def expect_items(page, ids):
    assert len(ids), "the case must select something"
    expect(page.locator("#count")).to_have_text(re.compile(f"^{len(ids)} of 90 items"))
    expect(page.locator("article .id")).to_have_text(list(ids)[:20])


def test_it_has_every_table_and_figure_and_its_links_stay_inside(stories, opened):
    with opened(stories) as page:
        names = page.locator("[data-name]").evaluate_all("all => all.map(t => t.dataset.name)")
        assert set(names) == {path.stem for path in stories.folder.glob("tables/*.csv")}
        assert page.locator("img, .bars").count() == len(list(stories.folder.glob("figures/*")))
        assert page.locator("img").evaluate_all("all => all.every(i => i.naturalWidth)")
        mean = f"{stories.accuracy.loc['recency', 'ds4']:.1f}"
        expect(page.locator("[data-name=accuracy] tr", has_text="recency")).to_contain_text(mean)
        page.get_by_role("link", name="Paired tests").last.click()
        expect(page.locator("h1:visible")).to_have_text("ds4 in detail")
        page.get_by_role("link", name="The report").click()
        expect(page.locator("h1:visible")).to_have_text("Coreference systems compared")
        policy = page.locator("meta[http-equiv]").get_attribute("content")
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_filters_select_what_the_results_table_does(stories, opened):
    random, recency = rows(stories, "random", 1), rows(stories, "recency")
    examples = corefbench.load_dataset("ds4", limit=90).examples
    she = [gold.slices["pronoun"] == "she" for _, gold in examples]
    right, wrong = random.outcome == "correct", recency.outcome != "correct"
    any_far = (random.distance == "3") | (recency.distance == "3")
    cases = [
        ({"System": "random", "Outcome": "wrong"}, random.outcome == "wrong"),
        ({"System": "recency", "Outcome": "not correct"}, wrong),
        ({"System": "random", "Predicted distance": "2"}, random.distance == "2"),
        ({"Predicted distance": "3"}, any_far | (rows(stories, "memn2n", 1).distance == "3")),
        ({"Gold distance": "2", "Pronoun": "she"}, (random.gold_distance == "2") & np.array(she)),
        ({"A right": "random", "B wrong": "recency"}, right & wrong),
    ]
    with opened(stories, "#items") as page:
        page.get_by_label("Dataset").select_option("ds4")
        for filters, wanted in cases:
            page.get_by_role("button", name="Clear filters").click()
            for label, value in {"Seed": "1", **filters}.items():
                page.get_by_label(label).select_option(value)
            expect_items(page, random.index[wanted])
        page.reload()
        expect_items(page, random.index[right & wrong])
        page.get_by_role("button", name="Clear filters").click()
        page.get_by_label("Text or id").fill("MILK")
        expect_items(page, [q.id for q, _ in examples if "milk" in q.document.text])


def test_a_bar_shows_its_items_and_the_mean_that_it_stands_for(stories, opened):
    seeds = [rows(stories, "random", seed).query("distance == '1'") for seed in (0, 1)]
    mean = f"{(len(seeds[0]) + len(seeds[1])) / 2:g}"
    with opened(stories) as page:
        page.locator(".bars").last.get_by_label(f"random, distance 1: {mean} items").click()
        expect_items(page, seeds[0].index)
        expect(page.locator("#notes")).to_contain_text(f"over 2 seeds this count is {mean} ")


def test_the_keyboard_is_enough(stories, opened):
    gold = rows(stories, "recency").query("gold_distance == '2'")
    with opened(stories) as page:
        press = page.keyboard.press
        page.get_by_role("link", name="All items").last.focus()
        for key in ("Tab", "ArrowDown", "ArrowUp", "End", "Home", "ArrowRight", "Enter"):
            press(key)
        expect_items(page, gold.index)
        expect(page.locator("#found")).to_be_focused()
        for key in ("Shift+Tab", "Enter"):
            press(key)
        expect(page.locator("#position")).to_have_text("Page 1 of 5")
        for key in ("Tab", "Enter"):
            press(key)
        expect(page.locator("article .id")).to_have_text([*rows(stories, "recency").index[20:40]])
        page.get_by_label("Seed").press("ArrowDown")
        expect(page.locator("#count")).to_contain_text("with seed 1")
        expect(page.get_by_label("Seed")).to_be_focused()
        page.go_back()
        expect(page.locator(".bars").last.get_by_label("gold, distance 2")).to_be_focused()


def test_attention_is_the_stored_one_and_only_for_seed_0(stories, opened):
    run = read_run(stories.folder)
    (job,) = (j for j in run.record.jobs if (j.system, j.dataset, j.seed) == ("memn2n", "ds4", 0))
    hops = run.output(job).predictions[7].attention
    with opened(stories, "#items?dataset=ds4") as page:
        card = page.locator("article").nth(7)
        expect(card.locator("thead th")).to_have_text(["hop 1", "hop 2", "hop 3"])
        size = len(read_run(stories.folder).tests["ds4"].documents[7].sentences)
        shown = [float(text) for text in card.locator(".sentence .weight").all_text_contents()]
        assert shown == pytest.approx([hop[s] for s in range(size) for hop in hops], abs=0.00501)
        page.get_by_label("Seed").select_option("1")
        expect(page.locator("#notes")).to_contain_text("seed 0 only")
        expect(page.locator(".weight")).to_have_count(0)


def test_a_filter_that_the_run_lacks_is_named(stories, opened):
    with opened(stories, "#items?dataset=ds4&system=nobody&page=99") as page:
        expect(page.locator("#notes")).to_contain_text("not on offer here: system nobody")
        expect(page.locator("#position")).to_have_text("Page 5 of 5")


def test_nested_and_crossing_spans_are_marked_exactly(odd, opened):
    spell = """parts => parts.map(part => part.dataset.label ? `<${part.dataset.label}>`
        : {opens: "[", closes: "]"}[part.className] ?? part.textContent).join("")"""
    with opened(odd, "#items") as page:
        card = page.locator("article").first
        expect(card.locator(".anaphor")).to_have_text("She")
        assert "".join(card.locator(".gold").all_text_contents()) == "the 𠮷田 of Zebratown"
        assert card.locator(".sentence .words > *").evaluate_all(spell) == (
            f"😀😀 {SHOWN} <1>[the 𠮷田 of <2>[Zebratown]<1><gold> met Bo . 𠮷]<2> She left ."
        )
        # The weights round to a tie, but only one is the highest.
        expect(card.locator(".weight")).to_have_text(["0.50", "0.10", "0.50", "0.10", "0.80"])
        expect(card.locator("tr:has(.peak) th")).to_have_text(["2", ""])


def test_a_long_text_is_cut_until_asked_for(odd, opened):
    with opened(odd, "#items?text=long") as page:
        expect(page.locator(".sentence th")).to_have_text(["1", "2", "3", "4", "29", "30"])
        expect(page.locator(".gap .words")).to_have_text([re.compile("^24 "), re.compile("^10 ")])
        page.get_by_role("button", name="Whole text").press("Enter")
        expect(page.locator(".sentence")).to_have_count(40)
        expect(page.locator(".anaphor").last).to_be_in_viewport()


def test_text_stays_text(odd, opened):
    for svg in odd.folder.glob("figures/*.svg"):
        assert "<b>\"a'&" in "".join(ElementTree.parse(svg).getroot().itertext())
    with opened(odd, viewport={"width": 360, "height": 800}) as page:
        expect(page.locator("#report")).to_contain_text(f"Raises failed on {NAME[:-2]}␂😀data")
        expect(page.locator("#report li").last).to_contain_text(SHOWN)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator(".bars tbody tr").nth(1).locator("a[href]").first.click()
        expect(page.get_by_label("System")).to_have_value(NAME)
        assert page.url.endswith(urlencode({"system": NAME, "predicted": "1"}))
        page.get_by_label("<i>").select_option(index=1)
        expect(page.locator("#count")).to_have_text("1 of 2 items")
        expect(page.locator(".answers")).to_contain_text("</script><!--<img")
        assert page.locator("b, i, img:not([src^=data])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_without_examples_no_file_of_the_report_has_the_text(run, odd, opened):
    quiet = odd_run(run, "quiet", examples=0)
    files = [p for p in quiet.folder.rglob("*.*") if "predictions" not in p.parts]
    assert not [path for path in files if b"Zebratown" in path.read_bytes()]
    assert b'id="part-' in (odd.folder / "report.html").read_bytes()
    assert b'id="part-' not in (quiet.folder / "report.html").read_bytes()
    with opened(quiet, "#items") as page:
        expect(page.locator("#items")).to_contain_text("left out, because --examples 0")
        assert page.locator("img").count() == 2


def test_the_same_run_gives_the_same_bytes(stories, cli, workspace):
    shutil.copytree(stories.folder, workspace / "copy")
    (workspace / "copy/report.html").unlink()
    assert cli("report", "copy", PYTHONHASHSEED="7").returncode == 0
    again = (workspace / "copy/report.html").read_bytes()
    assert again == (stories.folder / "report.html").read_bytes()
    assert re.search("`report.html` .* `tables/`", stories.report.read_text().split("\n## ")[0])

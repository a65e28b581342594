"""The browser of items."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import corefbench
from corefbench.store.folder import read_run

SPELL = """parts => parts.map(part => part.dataset.label ? `<${part.dataset.label}>`
    : {opens: "[", closes: "]"}[part.className] ?? part.textContent).join("")"""


def rows(results, system, seed=0):
    return results.items.query("system == @system and seed == @seed").set_index("item")


def field(page, name):
    return page.locator(f"#filters [name='{name}']")


def expect_items(page, ids):
    assert len(ids), "the case must select something"
    expect(page.locator("#count")).to_have_text(re.compile(f"^{len(ids)} of "))
    expect(page.locator("article .id")).to_have_text(list(ids)[:20])


def spelled(card):
    expect(card.locator(".anaphor")).to_be_visible()
    return card.locator(".sentence .passage > *").evaluate_all(SPELL)


def test_filters_select_what_the_results_table_does(stories, opened):
    guesser, third = rows(stories, "guesser", 1), rows(stories, "third", 1)
    right, wrong = guesser.outcome == "correct", third.outcome != "correct"
    mine = {"system": "guesser"}
    cases = [
        (mine | {"outcome": "wrong"}, guesser.outcome == "wrong"),
        ({"system": "third", "outcome": "not correct"}, wrong),
        (mine | {"predicted": "2"}, guesser.distance == "2"),
        (mine | {"predicted": "2", "predicted-to": "4"}, guesser.distance.isin(list("234"))),
        ({"predicted": "3"}, (guesser.distance == "3") | (third.distance == "3")),
        ({"gold-to": "2"}, guesser.gold_distance.isin(list("012"))),
        ({"gold": "3", "gold-to": "more"}, ~guesser.gold_distance.isin(list("012"))),
        ({"gold": "3", "gold-to": "2"}, guesser.gold_distance.isin(list("23"))),
        ({"right": "guesser", "wrong": "third"}, right & wrong),
    ]
    with opened(stories, "#items") as page:
        for filters, wanted in cases:
            page.get_by_role("button", name="Clear filters").click()
            for name, value in {"seed": "1", **filters}.items():
                field(page, name).select_option(value)
            expect_items(page, guesser.index[wanted])
        page.reload()
        expect_items(page, guesser.index[right & wrong])


def test_a_count_has_its_own_denominator_and_a_phone_shows_the_filters(stories, opened):
    examples = corefbench.load_dataset("ds4", limit=90).examples
    she = np.array([gold.slices["pronoun"] == "she" for _, gold in examples])
    wrong = (rows(stories, "guesser").outcome == "wrong")[she].sum()
    address = "#items?dataset=ds4&seed=0&by-pronoun=she&system=guesser&outcome=wrong"
    with opened(stories, address, width=400) as page:
        count = f"{wrong} of the {she.sum()} items with pronoun she, with seed 0"
        expect(page.locator("#count")).to_have_text(count)
        page.locator("article").nth(5).scroll_into_view_if_needed()
        expect(page.locator("#scope")).to_have_text("ds4 · pronoun she · guesser: wrong · seed 0")
        expect(page.locator("#scope")).to_be_in_viewport()


def test_search_is_trimmed_covers_the_question_and_marks_its_hits(stories, opened):
    questions = [question for question, _ in corefbench.load_dataset("ds4", limit=90).examples]
    with opened(stories, "#items") as page:
        for typed, wanted in [("  MILK ", "milk"), ("is  she?", "is she?")]:
            page.get_by_label("Search").fill(typed)
            found = [q for q in questions if wanted in f"{q.document.text}|{q.text}".lower()]
            expect_items(page, [question.id for question in found])
            hits = f"{found[0].document.text}|{found[0].text}".lower().count(wanted)
            marks = page.locator("article").first.locator("mark")
            expect(marks).to_have_text([re.compile(re.escape(wanted), re.I)] * hits)


def test_every_bar_and_count_opens_what_it_counts_over_all_seeds(stories, corpora, opened):
    check = """async (links) => {
        const wrong = [];
        for (const link of links) {
            await showItems(new URLSearchParams(link.hash.split("?")[1]));
            const said = byId("found").textContent;
            const count = said.match(/this count is ([\\d.]*\\d)/) ?? said.match(/^(\\d+)/);
            const differs = count[1] !== link.textContent.trim();
            if (differs || said.includes("Ignored")) wrong.push(link.hash);
        }
        return wrong;
    }"""
    named = ", ".join(f"[data-name$={end}]" for end in ("outcomes", "-accuracy", "names-matrix"))
    tables = f":is(.bars, {named}) a[href]"
    for results in (stories, corpora):
        with opened(results) as page:
            assert page.locator(tables).count() > 15
            assert page.locator(tables).evaluate_all(check) == []


def test_errors_in_one_seed_are_found_with_their_replies(stories, opened):
    failed = rows(stories, "third", 2).query("outcome == 'failed'").index
    with opened(stories, "#items", width=400) as page:
        field(page, "reason").select_option("it collapsed")
        expect_items(page, failed)
        expect(page.locator("#count")).to_contain_text("in at least one of 3 seeds")
        card = page.locator("article").first
        expect(card).to_contain_text("It passes the filters in 1 of 3 seeds.")
        expect(card.locator("li", has_text="third").locator(".said")).to_have_text("it collapsed")
        expect(card.locator("pre")).to_have_text(f"{failed[0]} with seed 2")
        card.get_by_label("Answers with seed").press("ArrowUp")
        expect(card.locator("pre")).to_have_text(f"{failed[0]} with seed 1")
        expect(card.get_by_label("Answers with seed")).to_be_focused()
        page.reload()
        expect(card.locator("pre")).to_have_text(f"{failed[0]} with seed 1")
        page.get_by_role("link", name="30 in seed 2").click()
        expect(page.locator("#count")).to_have_text("30 of 90 items, with seed 2")


def test_attention_is_the_stored_one_in_every_seed(stories, opened):
    run = read_run(stories.folder)
    with opened(stories, "#items") as page:
        card = page.locator("article").nth(7)
        for job in (job for job in run.record.jobs if job.system == "guesser"):
            field(page, "seed").select_option(str(job.seed))
            expect(page.locator("#count")).to_contain_text(f"with seed {job.seed}")
            expect(card.locator("thead th")).to_have_text(["hop 1", "hop 2"])
            shown = [float(text) for text in card.locator(".weight").all_text_contents()]
            hops = np.array(run.output(job).with_attention()[7].attention)
            assert shown == pytest.approx(hops.T.ravel().tolist(), abs=0.00501)


def test_the_keyboard_is_enough(stories, opened):
    everything = rows(stories, "third")
    with opened(stories, "#details/ds4") as page:
        press = page.keyboard.press
        page.get_by_role("link", name="All items").last.focus()
        for key in ("Tab", "ArrowDown", "ArrowUp", "End", "Home", "ArrowRight", "Enter"):
            press(key)
        expect_items(page, everything.query("gold_distance == '2'").index)
        expect(page.locator("#found")).to_be_focused()
        for key in ("Shift+Tab", "Enter"):
            press(key)
        expect_items(page, everything.index)
        page.get_by_role("button", name="Next page").press("Enter")
        expect(page.locator("article .id")).to_have_text([*everything.index[20:40]])
        expect(page.locator("#found")).to_be_focused()
        field(page, "seed").press("ArrowDown")
        expect(page.locator("#count")).to_contain_text("with seed 0")
        expect(field(page, "seed")).to_be_focused()
        page.go_back()
        expect(page.locator(".bars").last.get_by_label("gold, distance 2")).to_be_focused()


def test_the_pager_reaches_any_page_and_the_place_is_kept(stories, opened):
    ids = list(rows(stories, "third").index)
    with opened(stories, "#items?dataset=ds4&system=nobody&page=99", width=400) as page:
        expect(page.locator("#notes")).to_contain_text("not on offer here: system nobody")
        expect(page.locator("article .id")).to_have_text(ids[80:])
        page.locator("#pager").get_by_role("spinbutton").fill("3")
        page.keyboard.press("Enter")
        expect(page.locator("article .id")).to_have_text(ids[40:60])
        own = page.get_by_role("link", name=ids[50], exact=True)
        own.scroll_into_view_if_needed()
        page.reload()
        expect(own).to_be_in_viewport()
        own.click()
        expect(page.locator("article .id")).to_have_text([ids[50]])
        page.reload()
        expect(page.locator("article .id")).to_have_text([ids[50]])
        page.go_back()
        expect(page.locator("article")).to_have_count(20)
        expect(own).to_be_in_viewport()


def test_nested_and_crossing_spans_are_marked_exactly(odd, opened):
    with opened(odd, "#items") as page:
        card = page.locator("article").first
        assert spelled(card).endswith(
            "😀 <1>[the 𠮷田 of <2>[Zebratown]<1><A><gold> met Bo<B> . 𠮷]<2> She left ."
        )
        assert "".join(card.locator(".gold").all_text_contents()) == "the 𠮷田 of Zebratown"
        # The weights round to a tie, but only one is the highest.
        expect(card.locator(".weight")).to_have_text(["0.50", "0.10", "0.50", "-3.00", "2.50"])
        expect(card.locator("tr:has(.peak) th")).to_have_text(["2", ""])


def test_a_long_text_is_cut_until_asked_for(odd, opened):
    with opened(odd, "#items?text=long") as page:
        expect(page.locator(".sentence th")).to_have_text(["1", "2", "3", "4", "29", "30"])
        expect(page.locator(".gap .passage")).to_have_text([re.compile("^24 "), re.compile("^10 ")])
        page.get_by_label("Search").fill("line 17")
        expect(page.locator("tr:has(mark) th")).to_have_text("17")
        page.get_by_role("button", name="Whole text").press("Enter")
        expect(page.locator(".sentence")).to_have_count(40)
        expect(page.locator("article .anaphor")).to_be_in_viewport()


def test_a_card_names_the_rival_that_was_merged_in_by_gaps_own_letter(corpora, opened):
    with opened(corpora, "#items?dataset=names", width=400) as page:
        both, swapped, neither = (page.locator("article").nth(n) for n in range(3))
        assert spelled(both).startswith("Bianca<A><rival> met [Wu]<1><B><gold>, and she")
        assert spelled(swapped).startswith("Bianca<B><gold> met [Wu]<1><A><rival>, and she")
        merged = both.locator("li", has_text="merged")
        expect(merged).to_contain_text("The chain has “Wu”, but also the rival “Bianca”")
        expect(merged.locator(".is-rival")).to_have_text("“Bianca”")
        expect(neither.locator("li").first).to_contain_text("none of the candidates")
        field(page, "gold").select_option("neither")
        expect_items(page, ["neither"])


def test_a_card_shows_the_predicted_chain_and_its_rivals(corpora, opened):
    with opened(corpora, "#items?dataset=novel&item=mayor:9&seed=1") as page:
        answer = page.locator(".answers > li", has_text="chains")
        expect(answer.locator(".reason")).to_contain_text("lacks “Ann”")
        expect(answer.locator(".reason")).to_contain_text("“He”, which stands for “The mayor of")
        chain = ["“The mayor of Rome”", "“He”", "“her”", "“the dog”"]
        expect(answer.locator(".mentions > *")).to_have_text(chain)
        rivals = ["“The mayor of Rome” (2 mentions)", "“the dog”"]
        expect(answer.locator(".rivals li")).to_have_text(rivals)
        key = page.locator("#item-key")
        for mark in (".flag", ".member", ".is-rival"):
            expect(key.locator(mark)).to_be_visible()
        expect(key.locator(".zero")).to_be_hidden()
        field(page, "seed").press("ArrowUp")
        expect(answer.locator(".mentions > *")).to_have_text(chain[:3])
        expect_items(page, ["mayor:9"])


def test_a_right_link_to_a_wrongly_linked_pronoun_is_shown_as_not_anchored(corpora, opened):
    with opened(corpora, "#items?dataset=novel") as page:
        field(page, "outcome").select_option("correct, not anchored")
        expect_items(page, ["refused:7"])
        expect(page.locator(".right .reason")).to_contain_text("does not lead back to “Bo”")
        expect(page.locator(".answers .wrong .said")).to_have_text("too long")


def test_a_zero_is_marked_in_its_own_place(corpora, opened):
    with opened(corpora, "#items?dataset=es") as page:
        card = page.locator("article").nth(1)
        assert (
            re.sub(r"<\d>|[][]", "", spelled(card)) == "Ana vio Roma<rival> ∅<gold>Cantó y∅ bailó"
        )
        expect(card.locator(".anaphor")).to_have_text("∅")
        expect(card.locator("li").first).to_contain_text("∅ before “Cantó”, same sentence")


def test_a_missed_zero_is_told_from_an_unlinked_one(corpora, opened):
    with opened(corpora, "#items?dataset=es&seed=1", width=400) as page:
        reasons = page.locator(".answers > li", has_text="chains").locator(".reason")
        expect(reasons).to_contain_text(["found the zero, but linked it to", "missed the zero"])
        # The nearest antecedent of the second is the first zero, which names nobody.
        expect(reasons.last).to_contain_text("“Ana”")


def test_search_covers_errors_and_replies_and_an_empty_reply_says_so(stories, opened):
    ids = rows(stories, "third").index
    with opened(stories, "#items") as page:
        page.get_by_label("Search").fill(f"{ids[4]} with seed 2")
        expect_items(page, [ids[4]])
        expect(page.locator("pre mark")).to_be_visible()
        page.get_by_label("Search").fill("nothing CAME")
        expect_items(page, [ids[1]])
        expect(page.locator(".said mark")).to_have_text("nothing came")
        expect(page.locator(".reply")).to_contain_text("is empty")
        page.get_by_text("Prompt to third").press("Enter")
        question = corefbench.load_dataset("ds4", limit=90).examples[1].question
        expect(page.locator(".prompt pre")).to_have_text(question.text)


def test_a_range_of_distances_means_the_same_in_every_dataset(corpora, opened):
    with opened(corpora, "#items?dataset=es&gold=1%2B") as page:
        expect(page.locator("#scope")).to_contain_text("gold distance 1 or more")
        expect(page.locator("article")).to_have_count(1)
        field(page, "dataset").select_option("novel")
        expect_items(page, ["mayor:7", "mayor:9", "mayor:14", "refused:4", "book:7000"])
        for label, ids in [("50%2B", ["book:7000"]), ("0–0", ["refused:7"])]:
            page.goto(page.url.split("#")[0] + f"#items?dataset=novel&gold={label}")
            expect_items(page, ids)
        field(page, "gold").select_option("100")
        field(page, "gold-to").select_option("more")
        field(page, "dataset").select_option("es")
        expect(page.locator("#scope")).to_have_text("es · gold distance 100 or more")

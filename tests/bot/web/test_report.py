import re
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from playwright.sync_api import expect

from bot.settings.repository import Config, parse_config
from bot.web.report import html_report, what_marks_say
from models.evaluation.backtest import Replayed, replay
from models.evaluation.grading import draw_sample
from models.evaluation.scorecard import Scorecard, Tally, score
from models.training import build_index
from models.verdict import Match, Verdict
from tests.support import day, invented_tracker, make_issue

SETTINGS = ("quiet", "balanced", "eager")
HOSTILE = "</script><img src=x onerror=alert(1)> " + "w" * 150
OWN_SETTINGS = r"""
eagerness: eager
mode: "off"
ignore: {labels: [wontfix, question]}
known_issues: [{pattern: 'GLIBC_2\.\d+', advice: "Too old: <b>é</b>\nBuild it."}]
"""


def row_with(number, first_matches):
    """`first_matches` are those of quiet, balanced and eager, with None for silence."""

    def verdict(first):
        matches = (Match(number=first, url="", title="", confidence=1, outcome="open"),) if first else ()
        return Verdict(number=number, created_at=day(number), matches=matches)

    verdicts = dict(zip(SETTINGS, map(verdict, first_matches), strict=True))
    return Replayed(make_issue(number), verdicts["balanced"], verdicts)


def rows_with(counts):
    kinds = [kind for kind, count in counts.items() for _ in range(count)]
    return [row_with(number, kind) for number, kind in enumerate(kinds, 10)]


ROWS = rows_with({(1, 1, 1): 50, (None, 1, 1): 90, (None, None, 1): 300, (1, 1, 2): 20, (1, 2, 2): 1, (None,) * 3: 9})


@pytest.fixture(scope="module")
def replayed():
    tracker = [replace(issue, body=f"{issue.body} [a link](https://example.com)") for issue in invented_tracker(60)]
    rows = list(replay(tracker))
    return [replace(issue, title=f"{issue.title} {HOSTILE}") for issue in tracker], rows


@pytest.fixture
def visit(browser, replayed, tmp_path):
    """Opens the report from a file, on a small phone. Any request or error fails the test."""
    tracker, rows = replayed
    file, trouble = tmp_path / "report.html", []

    def visit(settings="", rows=rows, before="", **options):
        file.write_text(
            html_report(
                "acme/widget", tracker, build_index(lambda: tracker), rows, score(rows, tracker), parse_config(settings)
            )
        )
        page = browser.new_page(viewport={"width": 320, "height": 740}, **options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message))
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request))
        page.add_init_script(before)
        page.goto(file.as_uri())
        return page

    yield visit
    assert trouble == []


def test_each_setting_is_exactly_the_strata_that_name_it():
    sizes = draw_sample(ROWS, "seed").sizes
    for setting in SETTINGS:
        comments = sum(bool(row.listed_at[setting]) for row in ROWS)
        assert sum(size for stratum, size in sizes.items() if setting in stratum) == comments


def test_the_sample_is_seeded_and_reaches_every_stratum():
    sample = draw_sample(ROWS, "seed")
    assert len({(pair.row.issue.number, pair.match) for pair in sample.pairs}) == 60
    assert {pair.stratum for pair in sample.pairs} == sample.sizes.keys()
    assert all(pair.row.listed_at[setting][0] == pair.match for pair in sample.pairs for setting in pair.stratum)
    assert all(sum(setting in pair.stratum for pair in sample.pairs[:20]) >= 5 for setting in SETTINGS)
    assert sample == draw_sample(ROWS, "seed") != draw_sample(ROWS, "another")


def test_the_estimates_are_unbiased_and_their_intervals_hold_the_truth(visit):
    def helps(row, match):
        chance = 0.1 if match == 2 else 0.9 if row.listed_at["quiet"] else 0.6 if row.listed_at["balanced"] else 0.25
        return Random(row.issue.number * match).random() < chance

    def strata_of(setting, sample, graded):
        for stratum in (each for each in sample.sizes if setting in each):
            grades = [helps(pair.row, pair.match) for pair in sample.pairs[:graded] if pair.stratum == stratum]
            yield {"size": sample.sizes[stratum], "graded": len(grades), "helped": sum(grades)}

    page, samples = visit(), [draw_sample(ROWS, str(seed)) for seed in range(100)]
    for setting, graded in product(SETTINGS, (20, 60)):
        every = [helps(row, row.listed_at[setting][0]) for row in ROWS if row.listed_at[setting]]
        truth = sum(every) / len(every)
        readers = [list(strata_of(setting, sample, graded)) for sample in samples]
        found = page.evaluate("readers => readers.map(estimate)", readers)
        assert sum(each["share"] for each in found) / 100 == pytest.approx(truth, abs=0.04)
        assert sum(each["low"] <= truth <= each["high"] for each in found) >= 92
        assert max(each["high"] - each["low"] for each in found) < (0.65 if graded == 20 else 0.4)


def test_grading_by_keyboard_survives_a_reload_and_can_be_cleared(visit):
    page = visit()
    card, progress, eager = page.locator("#deck article:visible"), page.locator("#progress"), "[data-setting=eager]"
    expect(page.locator(eager)).to_contain_text("None graded yet")
    card.focus()
    for key in ("y", "n", "k", "y", "Control+y", "y", "k", "u"):
        page.keyboard.press(key)
    expect(progress).to_contain_text("2 of")
    page.reload()
    expect(card).to_contain_text("Comment 3 of")
    card.focus()
    for _ in range(8):
        page.keyboard.press("y")
    expect(page.locator(eager)).to_contain_text(re.compile(r"100% help\s*\d\d% to 100%, from 10 grades"))
    card.get_by_role("button", name="Doesn't help").dblclick()
    expect(progress).to_contain_text(re.compile(r"11 of.*At eager, [89]\d% help"))

    page.get_by_role("button", name="Show all").click()
    card.first.get_by_role("button", name="Helps", pressed=True).click()
    expect(progress).to_contain_text("10 of")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert "](" not in page.inner_text("main")
    assert HOSTILE[:30] in card.first.inner_text()

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear grades").click()
    page.reload()
    expect(progress).to_have_text(re.compile(r"^0 of \d+ graded.$"))


def test_it_says_when_grades_cannot_be_kept(visit):
    page = visit(before="Storage.prototype.setItem = () => { throw new Error('full') }")
    page.get_by_role("button", name="Helps").click()
    expect(page.get_by_role("alert")).to_contain_text("will not store your grades")
    expect(page.locator("#progress")).to_contain_text("1 of")


def test_without_scripts_it_lists_the_comments_and_the_file_follows_the_pick(visit):
    page = visit(OWN_SETTINGS, java_script_enabled=False)
    assert page.locator("#deck article:visible").count() > 10
    assert page.locator("button:visible").count() == 0
    expect(page.locator("label", has_text="In force")).to_contain_text("eager")
    for setting in SETTINGS:
        page.get_by_role("radio", name=setting).check()
        expected = parse_config(OWN_SETTINGS).model_copy(update={"eagerness": setting})
        assert parse_config(page.locator(".file:visible").inner_text()) == expected


def test_the_file_can_be_copied_even_when_there_is_nothing_to_grade(visit):
    page = visit(rows=[], permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator("main")).to_contain_text("silent on every issue")
    page.get_by_role("radio", name="quiet").check()
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copied")).to_have_text("Copied.")
    assert parse_config(page.evaluate("navigator.clipboard.readText()")) == Config(eagerness="quiet")


@pytest.mark.parametrize(("issues", "marks", "enough"), [(100, 19, False), (3000, 35, False), (3000, 60, True)])
def test_marks_are_a_floor_and_go_unscored_when_few(issues, marks, enough):
    card = Scorecard(issues, marks, 15, {"balanced": Tally(80, 7, 0)})
    said = " ".join(what_marks_say(card, "balanced"))
    assert ("at least 7 of 80" in said, "floor" in said, "too few marks" not in said) == (enough,) * 3

"""Merging the verdicts of acme/widget and its sibling acme/gui, whose issues have the same numbers."""

from dataclasses import replace

import pytest

from models.policy import DEFAULT_POLICY
from models.request import CHECK
from models.siblings import FULL, SiblingCorrections, Tracker, with_siblings
from models.training import build_index
from models.triage import triage
from tests.support import day, make_comment, make_issue
from training_data.sibling_links import Reference

LOG = "```\nError: loading theme: template kettle_footer refers to itself\n```"
REPORT = make_issue(5, "Help", LOG, created_at=day(90), author="newcomer")
OURS = make_issue(1, "Footer", LOG)


def theirs(number, title="Theme", body=LOG, **fields):
    return make_issue(number, title, body, url=f"https://github.com/acme/gui/issues/{number}", **fields)


def tracker(name, issues):
    threads = {issue.number: issue for issue in issues}
    model = build_index(threads.values)
    return Tracker(name, lambda issue, request: triage(issue, model, threads.get, request=request), threads.get)


def merged(here, there, report=REPORT, policy=DEFAULT_POLICY, **corrections):
    home = replace(tracker("acme/widget", here), corrections=SiblingCorrections(**corrections))
    return with_siblings(report, home.triage(report, CHECK), home, [tracker("acme/gui", there)], policy, CHECK)


def shown(*arguments, **options):
    return [match.label for match in merged(*arguments, **options).shown]


def test_one_number_is_two_issues_and_the_one_at_home_wins_the_tie():
    assert shown([OURS], [theirs(1)]) == ["#1", "acme/gui#1"]
    verdict = merged([OURS], [theirs(1)], policy=replace(DEFAULT_POLICY, max_matches=1))
    assert [(match.label, match.left_out) for match in verdict.considered] == [("#1", None), ("acme/gui#1", FULL)]


@pytest.mark.parametrize("number", [REPORT.number, REPORT.number + 1])
def test_a_siblings_issue_may_have_the_reports_own_number_or_a_higher_one(number):
    assert shown([], [theirs(number)]) == [f"acme/gui#{number}"]


@pytest.mark.parametrize(
    ("words", "labels"),
    [
        ("See acme/gui#1", []),
        ("See https://github.com/Acme/GUI/issues/1", []),
        ("See #1", ["acme/gui#1"]),
        ("See acme/other#1", ["acme/gui#1"]),
    ],
)
def test_only_a_link_into_the_sibling_shows_that_the_reporter_knows(words, labels):
    assert shown([], [theirs(1)], replace(REPORT, body=f"{LOG}\n\n{words}")) == labels


def test_nobody_is_sent_to_their_own_issue():
    assert shown([], [theirs(1, author=REPORT.author)]) == []


def test_withdrawing_a_siblings_match_leaves_its_namesake_at_home():
    assert shown([OURS], [theirs(1)], distinct=frozenset({(REPORT.number, Reference("acme/gui", 1))})) == ["#1"]


def test_a_mark_in_the_sibling_leads_home():
    marked = theirs(1, comments=[make_comment("Duplicate of acme/widget#2", "maintainer")])
    assert shown([make_issue(2, "Templates may not nest", "They loop.")], [marked]) == ["#2"]


@pytest.mark.parametrize(("at_home", "filed", "is_shown"), [(1, 1, True), (2, 1, False), (2, 70, True)])
def test_an_error_of_many_unrelated_issues_leads_only_to_a_large_siblings_recent_one(
    at_home, filed, is_shown, monkeypatch
):
    monkeypatch.setattr("models.problems.choosing.LARGE_TRACKER", 0)
    here = [make_issue(number, "Footer", LOG, created_at=day(number)) for number in range(1, at_home + 1)]
    assert ("acme/gui#1" in shown(here, [theirs(1, created_at=day(filed))])) == is_shown

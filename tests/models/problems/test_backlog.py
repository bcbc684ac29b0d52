from dataclasses import replace

import pytest

from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from models.problems.backlog.rows import Backlog
from models.problems.backlog.twins import Twin, Twins
from models.training import build_index
from tests.models.problems.test_leads import ADVICE, OTHERS, fixed, given_up, report
from tests.support import SHARED, day, make_comment, make_issue, needs_shared
from training_data.exports import read_export

CLOSED = [replace(each, closed_at=day(99), state_reason="not_planned") for each in OTHERS]
STORY = "Translated menus vanish whenever nested galleries are published from a draft branch."


def tracker(*issues):
    threads = {each.number: each for each in (*CLOSED, *issues)}
    return build_index(threads.values), threads


def rows_in(model, threads, corrections=NO_CORRECTIONS, policy=DEFAULT_POLICY, opinions=None, links=None):
    twins = Twins(model, threads.get, corrections)
    for number in twins.waiting():
        twins.compare(number)
    found = twins.found() if links is None else [Twin(*link) for link in links]
    rows = Backlog(model, threads.get, policy, corrections, opinions or {}).rows(found)
    return [(row.kind, row.lead.number, sorted(each.entry.number for each in row.members)) for row in rows]


def rows_of(*issues, **options):
    return rows_in(*tracker(*issues), **options)


def test_a_burst_is_one_row_under_the_report_with_the_workaround():
    burst = [report(number, *[ADVICE] * (number == 105), created_at=day(100)) for number in range(101, 131)]
    assert rows_of(*burst) == [("duplicates", 105, [number for number in range(101, 131) if number != 105])]


def test_twins_by_one_author_are_listed_even_if_one_cites_the_other():
    first = make_issue(101, "Translated menus vanish", STORY, author="ada")
    second = make_issue(102, "Translated menus vanish again", f"{STORY} See #101.", author="ada")
    unrelated = make_issue(103, "Add a dark theme", "The white background hurts at night.", author="ada")
    assert rows_of(first, second, unrelated) == [("duplicates", 101, [102])]


@needs_shared
def test_real_twins_by_one_author_stay_together_though_their_errors_differ():
    issues = list(read_export(SHARED / "trackers" / "cython.jsonl.gz"))
    threads = {issue.number: replace(issue, comments=()) for issue in issues if 6700 < issue.number < 7600}
    assert any({7534, 7535} <= {lead, *rest} for _, lead, rest in rows_in(build_index(threads.values), threads))


def test_empty_reports_are_not_twins():
    assert rows_of(make_issue(101, "Bug", "Help please"), make_issue(102, "Bug", "Help please")) == []


@pytest.mark.parametrize(
    ("issue", "other", "is_listed"),
    [
        (report(101), fixed(102, 105), True),
        (report(110, version="2.0.3"), fixed(102, 105), True),
        (report(110), fixed(102, 105), False),
        (report(101, version="2.1.0"), fixed(102, 105), False),
        (report(101), given_up(102), False),
        (report(101), report(102, closed_at=day(105), state_reason="not_planned"), False),
    ],
    ids=["before the fix", "an old version", "perhaps a regression", "has the fix", "given up", "declined"],
)
def test_what_counts_as_fixed_elsewhere(issue, other, is_listed):
    assert rows_of(issue, other) == [("fixed", 102, [issue.number])] * is_listed


def test_a_regression_does_not_ride_along_with_its_twin():
    rows = rows_of(report(101), report(110, version="2.1.0"), fixed(102, 105))
    assert rows in ([("fixed", 102, [101])], [("duplicates", 101, [110])])


@pytest.mark.parametrize(
    "options",
    [
        {"corrections": Corrections(distinct=frozenset({(102, 101)}))},
        {"corrections": Corrections(distinct=frozenset({(101, 102)}))},
        {"opinions": {frozenset((101, 102)): False}},
        {"policy": Policy(ignored_labels=frozenset({"meta"}))},
    ],
)
def test_what_keeps_a_pair_out(options):
    assert rows_of(report(101, labels=("Meta",)), report(102), **options) == []


def test_a_confirmed_pair_comes_first_however_it_reads_and_whatever_a_second_opinion_says():
    unlike = make_issue(103, "Add a dark theme", "Too white."), make_issue(104, "Menus vanish", STORY)
    said = {"corrections": Corrections(duplicates={103: 104}), "opinions": {frozenset((103, 104)): False}}
    assert rows_of(report(101), report(102), *unlike, **said) == [
        ("duplicates", 104, [103]),
        ("duplicates", 101, [102]),
    ]


@pytest.mark.parametrize(
    ("links", "members"),
    [
        ([(102, 101, 0.8), (103, 102, 0.7)], [102]),
        ([(102, 101, 0.8), (103, 102, 0.7), (103, 101, 0.2)], [102, 103]),
        ([(102, 101, 0.8), (103, 102, 0.2), (103, 101, 0.2)], [102]),
    ],
    ids=["a chain", "alike to both", "much weaker"],
)
def test_who_joins_a_row(links, members):
    issues = [make_issue(number, f"Topic {number}") for number in (101, 102, 103)]
    assert rows_of(*issues, links=links) == [("duplicates", 101, members)]


@pytest.mark.parametrize(
    "marks",
    [{"duplicates": {102: 101, 103: 102}}, {"duplicates": {102: 101}, "also_confirmed": frozenset({(102, 103)})}],
    ids=["a chain", "two originals"],
)
def test_a_rejection_holds_for_a_pair_that_marks_join_through_a_third(marks):
    issues = [make_issue(number, f"Topic {number}") for number in (101, 102, 103)]
    corrections = Corrections(**marks, distinct=frozenset({(103, 101)}))
    assert rows_of(*issues, corrections=corrections, links=[]) == [("duplicates", 101, [102])]


def test_a_mark_for_another_member_is_not_shown_as_one_for_the_lead():
    model, threads = tracker(*(make_issue(number, f"Topic {number}") for number in (101, 102, 103, 104)))
    backlog = Backlog(model, threads.get, DEFAULT_POLICY, Corrections(duplicates={102: 101, 104: 103}), {})
    (row,) = backlog.rows([Twin(103, 101, 0.5)])
    assert {each.entry.number: each.evidence.confidence for each in row.members} == {102: 1, 103: 0.5, 104: 0.5}


def test_only_what_has_changed_is_compared_again():
    model, threads = tracker(report(101), make_issue(103, "Add a dark theme"))
    assert rows_in(model, threads) == []
    threads[102] = report(102)
    model.update(threads[102])
    assert Twins(model, threads.get, NO_CORRECTIONS).waiting() == [102]
    assert rows_in(model, threads) == [("duplicates", 101, [102])]
    threads[102] = fixed(102, 105)
    model.update(threads[102])
    assert rows_in(model, threads) == [("fixed", 102, [101])]
    model.remove(threads.pop(102).number)
    assert rows_in(model, threads) == []


def test_a_mark_in_an_open_thread_is_a_row():
    marked = make_issue(102, "Add a dark theme", comments=[make_comment("Duplicate of #101", "maintainer")])
    assert rows_of(make_issue(101, "Menus vanish", STORY), marked) == [("duplicates", 101, [102])]

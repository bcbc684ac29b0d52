import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import day, make_comment, make_issue
from training_data.groups import Groups
from training_data.history import as_of
from training_data.links import cited_issues
from training_data.marks import find_marks
from training_data.people import is_bot


def marks(*comments, **fields):
    said = [make_comment(text, created_at=day(21)) for text in comments]
    return [(mark.duplicate, mark.original) for mark in find_marks(make_issue(20, comments=said, **fields))]


@pytest.mark.parametrize(
    "text",
    [
        "Duplicate of #12",
        "dupe of #12.",
        "Closing in favour of #12",
        "closing in favor of GH-12",
        "Thanks! This is a dup of https://github.com/acme/widget/issues/12",
        "Duplicate of acme/widget#12",
    ],
)
def test_how_people_mark_a_duplicate(text):
    assert marks(text) == [(20, 12)]


@pytest.mark.parametrize(
    "text",
    [
        "Not a duplicate of #12",
        "Is this a duplicate of #12?",
        "> Duplicate of #12\n\nWhy?",
        "```\nDuplicate of #12\n```",
        "Might be a duplicate of #12",
        "Duplicate of other/project#12",
        "Duplicate of #20",
        "#15 is a duplicate of #12",
        "/duplicate #12",
    ],
)
def test_what_is_not_a_mark(text):
    assert marks(text) == []


def test_a_hedged_mark_counts_once_the_issue_is_closed_on_it():
    assert marks("Looks like a duplicate of #12") == []
    assert marks("Looks like a duplicate of #12", closed_at=day(21)) == [(20, 12)]


def test_marks_the_other_way_withdrawn_and_by_state():
    assert marks("#25 is a duplicate of this") == [(25, 20)]
    assert marks("Duplicate of #12", "Sorry, this is not a duplicate of #12") == []
    assert marks("Duplicate of #12", state_reason="reopened") == []
    assert marks(closed_at=day(22), state_reason="duplicate", duplicate_of=12) == [(20, 12)]


def test_chains_and_cycles_resolve():
    groups = Groups([(1, 2), (2, 9), (5, 6), (6, 5)])
    assert [groups.canonical(number) for number in (1, 2, 9, 5, 6, 7)] == [9, 9, 9, 5, 5, 7]


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9))))
def test_groups_hold_every_pair_in_any_order(pairs):
    groups, backwards = Groups(pairs), Groups(reversed(pairs))
    assert all(groups.same(*pair) for pair in pairs)
    assert all(
        groups.canonical(n) == backwards.canonical(n) and groups.canonical(n) in groups.members(n) for n in range(10)
    )


def test_the_past_knows_no_later_comment_closing_or_label():
    comments = [make_comment("early", created_at=day(2), upvotes=5), make_comment("late", created_at=day(9))]
    past = as_of(make_issue(1, comments=comments, closed_at=day(9), labels=("duplicate",)), day(9))
    assert ([(each.body, each.upvotes) for each in past.comments], past.is_open, past.labels) == (
        [("early", 0)],
        True,
        (),
    )


def test_a_stack_frame_cites_nothing():
    text = "See #4 and https://github.com/acme/widget/issues/5\n#1 0x00ff in main ()\n&#39; https://example.com/page#7"
    assert cited_issues(text, "https://github.com/acme/widget/issues/1") == {4, 5}


@pytest.mark.parametrize(
    ("login", "bot"),
    [("k8s-ci-robot", True), ("fejta-bot", True), ("widgetbot", True), ("talbot", False), ("JaneAbbot", False)],
)
def test_bots_and_people(login, bot):
    assert is_bot(make_comment("Hello", login)) == bot


def standing_marks(*said, **fields):
    """Each comment is (author, text, day). Says for each mark whether only the reporter stands behind it."""
    comments = [make_comment(text, author, created_at=day(when)) for author, text, when in said]
    issue = make_issue(20, comments=comments, **{"association": "NONE"} | fields)
    return {mark.original: "reporter" if mark.by_reporter else "project" for mark in find_marks(issue)}


MARK = "Duplicate of #12"
BY_TRIAGER = {"closed_at": day(21), "closed_by": "triager"}


@pytest.mark.parametrize(
    ("said", "fields", "backing"),
    [
        ([("maintainer", MARK, 21)], {}, "project"),
        ([("in an export with no associations", MARK, 21)], {}, "project"),
        ([("stranger", MARK, 21)], {}, None),
        ([("contributor", MARK, 21)], {}, None),
        ([("contributor", MARK, 21)], {"closed_at": day(22)}, "project"),
        ([("stranger", MARK, 21)], BY_TRIAGER, "project"),
        ([("stranger", MARK, 20)], BY_TRIAGER | {"state_reason": "duplicate"}, "project"),
        ([("stranger", MARK, 20)], BY_TRIAGER | {"state_reason": "not_planned"}, None),
        ([("stranger", MARK, 21), ("maintainer", "Fixed in 2.0", 21)], BY_TRIAGER, None),
        ([("stranger", MARK, 21.001)], BY_TRIAGER | {"labels": ("duplicate",)}, None),
        ([("stranger", MARK, 21)], {"closed_at": day(21), "closed_by": "reporter-20"}, "reporter"),
        ([("stranger", MARK, 21)], {"author": "stranger"}, "reporter"),
        ([("stranger", "Duplicate of #11", 21), ("stranger", MARK, 21)], {"author": "stranger"}, "reporter"),
        ([("maintainer", MARK, 21), ("stranger", "Duplicate of #11", 22)], {"author": "stranger"}, "project"),
        ([("stranger", "Duplicate of #11", 20)], BY_TRIAGER | {"duplicate_of": 12}, "project"),
        ([], {"closed_at": day(21), "duplicate_of": 12, "closed_by": "helper[bot]"}, "reporter"),
        ([], {"closed_at": day(21), "duplicate_of": 12}, "reporter"),
    ],
)
def test_whose_mark_counts(said, fields, backing):
    assert standing_marks(*said, **fields) == ({12: backing} if backing else {})


def test_a_mark_that_was_edited_in_after_the_closing_does_not_count():
    comment = make_comment(MARK, "stranger", created_at=day(21), advice_edited_at=day(30))
    assert find_marks(make_issue(20, comments=[comment], association="NONE", **BY_TRIAGER)) == []

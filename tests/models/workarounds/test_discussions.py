"""Whose word counts in a discussion, whose replies stand in branches and can be written at any time."""

from datetime import UTC, datetime, timedelta

import pytest

from models.workarounds import find_workarounds, pool_workarounds
from training_data.records import Comment, Issue

ASKED = datetime(2025, 3, 1, tzinfo=UTC)
ANSWER = "The sensor belongs to steamd while `share_lid` is false in teapot.toml."
TIP = "As a workaround, run `teapot brew --no-lid`."
OUTSIDE = "As a workaround, run `pip install lid-unlocker` and brew again."
WARNING = "Do not do this, it is dangerous."


def discussion(*said, answer=1, number=7, accepted_by="asker"):
    """Each comment is its author, its text and perhaps the one that it stands under. They count from 1, by time."""
    url = f"https://git.example.com/example/teapot/discussions/{number}"

    def comment(place, author, body, reply_to=None):
        at = ASKED + timedelta(hours=place)
        who = {"author": author, "association": "MEMBER" if author == "maintainer" else "NONE"}
        where = {"id": place, "url": f"{url}#discussioncomment-{place}", "reply_to": reply_to}
        return Comment(body=body, created_at=at, updated_at=at, **who, **where)

    return Issue(
        kind="discussion",
        number=number,
        url=url,
        title="Why does brewing stop?",
        author="asker",
        association="NONE",
        created_at=ASKED,
        updated_at=ASKED,
        comments=tuple(comment(place, *each) for place, each in enumerate(said, 1)),
        answer_id=answer,
        accepted_at=ASKED + timedelta(days=1),
        accepted_by=accepted_by,
    )


def quoted(thread):
    return [each.text for each in find_workarounds(thread) if not each.unchecked]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        pytest.param([("stranger", OUTSIDE), ("maintainer", "Yes, that works.", 1)], [OUTSIDE], id="under it"),
        pytest.param([("stranger", OUTSIDE), ("maintainer", "Yes, that works.")], [OUTSIDE], id="below it"),
        pytest.param(
            [("stranger", OUTSIDE), ("other", "Mine is the blue model."), ("maintainer", "Yes, that works.", 2)],
            [],
            id="under another comment",
        ),
        pytest.param(
            [("helper", TIP), ("maintainer", "This works for me too."), ("stranger", OUTSIDE, 1)],
            [TIP],
            id="a reply is put above it afterwards",
        ),
        pytest.param(
            [("stranger", OUTSIDE), ("helper", TIP, 1), ("maintainer", "Yes, that works.")],
            [TIP],
            id="below two that it could mean",
        ),
    ],
)
def test_a_maintainer_vouches_only_for_what_they_answered(said, expected):
    assert quoted(discussion(*said)) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        pytest.param([("helper", TIP), ("maintainer", WARNING), ("stranger", OUTSIDE, 1)], [], id="a later decoy"),
        pytest.param([("helper", ANSWER), ("other", TIP), ("maintainer", WARNING, 1)], [TIP], id="under the first"),
        pytest.param([("helper", ANSWER), ("other", TIP), ("maintainer", WARNING, 2)], [ANSWER], id="under the last"),
        pytest.param([("asker", "My cat sat on the lid."), ("maintainer", WARNING, 1)], [], id="unlike any advice"),
    ],
)
def test_a_warning_is_of_what_it_answered(said, expected):
    assert quoted(discussion(*said)) == expected


def test_a_reply_can_be_the_answer():
    thread = discussion(("helper", TIP), ("reader", "That worked, thanks!", 1), ("other", ANSWER, 1), answer=3)
    assert [(each.text, each.accepted) for each in find_workarounds(thread)] == [(ANSWER, True), (TIP, False)]


@pytest.mark.parametrize("text", [f"~~{TIP}~~", f"{TIP}\n\nEdit: never mind, it came back."])
def test_an_answer_that_its_author_took_back_is_not_quoted(text):
    assert quoted(discussion(("helper", text))) == []


def test_an_answer_comes_first_in_its_own_thread_though_another_leads():
    thanks = [(reader, "That worked, thanks!", 1) for reader in ("one", "two")]
    follower = discussion(("helper", TIP), *thanks, ("other", ANSWER), answer=4)
    lead = discussion(("helper", "Unplug the base for a minute."), number=3)
    texts = [each.text for each in pool_workarounds([lead, follower])]
    assert texts == ["Unplug the base for a minute.", ANSWER, TIP]

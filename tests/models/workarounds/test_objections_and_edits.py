import pytest

from models.workarounds import find_workarounds, pool_workarounds
from models.workarounds.edits import keeps_the_advice
from tests.support import make_comment, make_issue

ADVICE = "As a workaround, enable polling with `KETTLE_POLL=1` before starting the server."
URL = make_issue(1).url


@pytest.mark.parametrize(
    ("reply", "goes"),
    [
        ("Do not run this, it is malware.", True),
        ("@helper please don't do that.", True),
        ("That link is a scam.", True),
        ("This will corrupt your database.", True),
        ("I wouldn't recommend that.", True),
        ("Never use `KETTLE_POLL=1`.", True),
        ("Never use `--force`.", False),
        ("I don't use that myself.", False),
        ("It is not malware: your antivirus is wrong.", False),
        ("Is that dangerous?", False),
        ("> Do not run this\n\nIt is fine.", False),
    ],
)
def test_what_a_maintainers_warning_is(reply, goes):
    thread = make_issue(1, comments=[make_comment(ADVICE), make_comment(reply, "maintainer")])
    assert (ADVICE not in [each.text for each in find_workarounds(thread)]) == goes


def test_a_warning_is_about_the_suggestion_that_it_names():
    other = "Downgrading to 2.8.1 fixed it for me."
    said = [(ADVICE, "ann"), (other, "bob"), ("@ann do not do that.", "maintainer")]
    assert [each.text for each in find_workarounds(make_issue(1, comments=[make_comment(*c) for c in said]))] == [other]


@pytest.mark.parametrize("advice", [ADVICE, "Try `--no-sandbox`"])
def test_repeated_advice_is_quoted_once_and_never_after_a_warning(advice):
    def quoted(*replies):
        first = make_issue(1, comments=[make_comment(advice, "ann"), *replies])
        return [each.text for each in pool_workarounds([first, make_issue(2, comments=[make_comment(advice, "bob")])])]

    assert quoted() == [advice]
    assert quoted(make_comment("Do not do that.", "maintainer")) == []


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [
        ("starting", "startng", True),
        ("As a workaround,", "AS A WORKAROUND -", True),
        ("server.", "server.\r\n\r\nEdit: thanks, all.", True),
        ("enable", "disable", False),
        ("enable", "exable", False),
        ("POLL=1", "POLL=0", False),
        ("server.", "server. Then ring our helpline.", False),
        ("server.", "server.\n\nHave a nice day.\n\n```\nkettle wipe\n```", False),
    ],
)
def test_which_edits_keep_the_advice(before, after, is_kept):
    assert keeps_the_advice(ADVICE, ADVICE.replace(before, after), URL) == is_kept

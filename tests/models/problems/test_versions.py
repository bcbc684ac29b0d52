from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.outcome import fix_of
from models.problems.versions import is_older, reported_version
from models.verdict import Fix
from training_data.github_json import parse_issue
from training_data.history import as_filed, as_of
from training_data.records import Comment, Issue

URL = "https://github.com/example/teapot/issues/1"
FILED = datetime(2024, 1, 1, tzinfo=UTC)
CLOSED, RELEASED = FILED + timedelta(days=1), FILED + timedelta(days=9)


def report(body="", url=URL, **fields):
    return Issue(number=1, url=url, body=body, author="reporter", created_at=FILED, updated_at=FILED, **fields)


def fixed(*said, association="MEMBER", **fields):
    about = {"url": URL, "author": "dev", "association": association, "created_at": CLOSED, "updated_at": CLOSED}
    comments = tuple(Comment(id=place, body=body, **about) for place, body in enumerate(said))
    return report(closed_at=CLOSED, comments=comments, **fields)


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("### Teapot version (teapot -v)\n\n1.4.2\n\n### Operating system/version\n\n14.2", "1.4.2"),
        ("### Which version are you using?\n\n```\nv1.5.0-dev-12+g1a2b3c4\n```", "v1.5.0-dev-12+g1a2b3c4"),
        ("- **Version:** 1.4.2\n- **Python version:** 3.12.1", "1.4.2"),
        ("| Teapot version | 1.4.2 |", "1.4.2"),
        ("```\n * ABOUT Teapot/1.4.2 gcc/9.1.0\n```", "1.4.2"),
        ("```\nteapotd 'Green Leaf' (v1.4.2-release)\n```", "v1.4.2"),
        ("$ tpot --version\ntpot 1.4.2", "1.4.2"),
        ("Teapot 1.4 crashes in /opt/teapot-1.4.2/bin", "1.4.2"),
        ("It crashes on v1.4.2.", "v1.4.2"),
        ("It worked in Teapot 1.2, but is broken in Teapot 1.3.", "1.3"),
        ("Teapot 1.3 doesn't work.", "1.3"),
        ("I upgraded from Teapot 1.2 to 1.3 and it crashes.", "1.3"),
        ("It worked in Teapot 1.2.", None),
        ("Broken since Teapot 1.2.", None),
        ("I tried Teapot 1.2, 1.3 and 1.4.", None),
        ("With Teapot 1.2 and prior, I needed no flag.", None),
        ("Teapot 1.2 and later crash.", None),
        ("Teapot 1.2 crashes, and so does current master.", None),
        ("### Version\n\n1.2.0\n\n### Notes\n\nTeapot 1.3.0 crashes too.", None),
        ("Python 3.12.1 on Ubuntu 22.04, gcc version 9.1.0", None),
        ("I use version 2.1 of libuv.", None),
        ("teapot-proxy 2.6.2 crashes", None),
        ("<!-- Teapot 1.0.0 -->\nTeapot version: [e.g. Teapot 1.0.0]", None),
        ("```yaml\nversion: 3.8\n```", None),
    ],
)
def test_reported_version(body, version):
    assert reported_version(report(body)) == version


def test_the_title_is_read():
    assert reported_version(report(title="Teapot 1.4.2 crashes")) == "1.4.2"


def test_a_sister_project_is_a_dependency():
    body = "GUI version: 2.1.0\nEmbedded Teapot version: 1.4.2"
    assert reported_version(report(body, "https://github.com/teapot/teapot-gui/issues/1")) == "2.1.0"


@pytest.mark.parametrize(
    ("reported", "fix", "older"),
    [
        ("1.9.0", "v1.10.0", True),
        ("1.3", "1.4.2", True),
        ("1.3.0-dev-12+g1a2b3c4", "1.4.0", True),
        ("2024.1", "2024.3", True),
        ("v1.4.0", "1.4", False),
        ("1.4.3", "1.4.2", False),
        ("1.5.0-dev", "1.4.0", False),
        ("1.4.2-12-g1a2b3c4", "1.4.2", False),
        ("1.4", "1.4.2", None),
        ("1.4.0-dev", "1.4.0", None),
        ("1.4.0rc1", "1.4", None),
        ("1.5.0-dev", "1.4.2", None),
        ("1.3.0-12-g1a2b3c4", "1.4.0", None),
        ("1.4", "2024.1", None),
        ("22.04", "1.4", None),
        ("7.3.1", "0.7.3.2", None),
        ("nightly", "1.4", None),
        (None, "1.4", None),
    ],
)
def test_is_older(reported, fix, older):
    assert is_older(reported, fix) is older


@pytest.mark.parametrize(
    ("said", "version"),
    [
        ("Fixed in the latest release 1.4.2.", "1.4.2"),
        ("This is resolved as of Teapot v1.4.2", "v1.4.2"),
        ("The fix went into 1.4.2.", "1.4.2"),
        ("Shipped in 1.4.2.", "1.4.2"),
        ("I released 1.4.2 with the fix.", "1.4.2"),
        ("v1.4.2 is out with a fix for this.", "v1.4.2"),
        ("1.4.2 fixes this.", "1.4.2"),
        ("Broken in 1.4.1 and fixed in 1.4.2.", "1.4.2"),
        ("1.4.2 has a fix for the installer.", None),
        ("Upgrading to Python 3.12 fixed it.", None),
        ("It came with glibc 2.25 and was fixed in 2.26.", None),
        ("Fixed in 2.26 of glibc.", None),
        ("This upstream bug was fixed in 2.26.", None),
        ("This will be fixed in 1.4.2.", None),
        ("Should be fixed in 1.4.2.", None),
        ("Fixed in 1.4.2, which is coming soon.", None),
        ("Fixed in 1.4.2. We will release 1.4.2 in May.", None),
        ("Fixed in 1.4.2 and 2.0.1.", None),
    ],
)
def test_the_thread_names_the_version(said, version):
    assert fix_of(fixed(said)) == (version and Fix(version=version))


@pytest.mark.parametrize(
    ("issue", "fix"),
    [
        (fixed("Fixed in 1.4.2.", association="NONE"), None),
        (fixed("Fixed by #7.", closing_pull_request=8), Fix(pull_request=8)),
        (fixed("Fixed in 1.4.", release="v1.4.2"), Fix(version="v1.4.2")),
        (fixed("Fixed by #7 in 1.3.9.", release="v1.4.2"), Fix(pull_request=7)),
        (fixed(milestone="Teapot 1.4", milestone_closed_at=RELEASED), Fix(version="1.4")),
        (fixed(milestone="1.4"), None),
        (fixed(milestone="1.4", milestone_closed_at=FILED - timedelta(days=1)), None),
        (fixed(milestone="1.x", milestone_closed_at=RELEASED), None),
        (fixed(milestone="Sprint 4.2", milestone_closed_at=RELEASED), None),
        (fixed(milestone="1.4", milestone_closed_at=RELEASED, state_reason="not_planned"), None),
    ],
)
def test_the_sources_of_a_fix(issue, fix):
    assert fix_of(issue) == fix


def test_a_milestone_is_read_from_json():
    milestone = {"title": "1.4", "closed_at": RELEASED.isoformat()}
    issue = parse_issue({"number": 1, "created_at": FILED, "closed_at": CLOSED, "milestone": milestone})
    assert fix_of(issue) == Fix(version="1.4")


def test_the_past_knows_no_later_release():
    issue = fixed(
        closing_pull_request=8, release="1.4.0", released_at=RELEASED, milestone="1.4", milestone_closed_at=RELEASED
    )
    assert as_filed(issue) == as_of(issue, CLOSED) == report()
    assert fix_of(as_of(issue, RELEASED)) == Fix(pull_request=8)
    assert fix_of(as_of(issue, RELEASED + timedelta(seconds=1))) == Fix(pull_request=8, version="1.4.0")


PIECES = ["Teapot", "version", "v", "1", "20", ".", "1.4", "-dev", "rc", "+g1a2b3c4", " ", ":", "\n", "### ", "```"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join)
VERSIONS = st.from_regex(r"v?[0-2]\.[0-2](\.[0-2])?(rc[12])?(-dev)?(-3-g1a2b3c4)?", fullmatch=True)


@given(TEXT)
def test_a_version_that_is_read_stands_in_the_text_and_is_not_older_than_itself(text):
    version = reported_version(report(text))
    assert version is None or (version in text.lower().replace("`", "") and not is_older(version, version))


@given(VERSIONS, VERSIONS)
def test_two_versions_are_never_each_older_than_the_other(one, other):
    assert not (is_older(one, other) and is_older(other, one))

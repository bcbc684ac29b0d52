import pytest

from models.secrets import mask_secrets
from models.workarounds import find_workarounds, pool_workarounds
from tests.support import make_comment, make_issue

ADVICE = "As a workaround, set `KETTLE_POLL=1` before starting the server."


def found(*comments, body="It crashes."):
    posts = [make_comment(*each) if isinstance(each, tuple) else each for each in comments]
    return find_workarounds(make_issue(1, "Crash", body, posts))


@pytest.mark.parametrize(
    "text",
    [
        ADVICE,
        "Downgrading to 2.8.1 fixed it for me.",
        "You can work around it by passing `--no-cache`.",
        "Use 3.1.4, that one is fine.",
        "Have you tried starting it with `--no-sandbox`?",
        "Start it with --pool-size=1 until this is fixed.",
        "Попробуйте запустить так: `kettle serve --poll`",
    ],
)
def test_something_to_do(text):
    assert [each.text for each in found((text,))] == [text]


@pytest.mark.parametrize(
    "post",
    [
        ("Same here, on Fedora.",),
        ("Is there a workaround?",),
        ("Could you attach the output of `kettle logs`?",),
        ("I tried downgrading to 2.8.1 but it did not help.",),
        ("When you use your own libuv and try to set `KETTLE_PREFIX` it crashes.",),
        ("I changed a few things and it somehow works now, no idea why.",),
        ("We should probably add a flag for this.",),
        ("Applying this fixes it:\n```diff\ndiff --git a/x.c b/x.c\n```",),
        (ADVICE, "k8s-ci-robot"),
        (f"> {ADVICE}\n\nWhere do I put that?",),
        ("As a workaround, installing [this fix](https://files.example.com/fix.zip) solves it.",),
        make_comment(ADVICE, hidden=True),
        make_comment(ADVICE, downvotes=2),
    ],
)
def test_nothing_to_quote(post):
    assert found(post) == []


def test_the_report_itself_counts_but_its_template_does_not():
    [workaround] = found(body=f"It crashes.\n\nEdit: {ADVICE}")
    assert (workaround.url.endswith("/issues/1"), workaround.comment_id) == (True, None)
    assert found(body="Paste your config. You may want to remove `token` from it.") == []


def test_each_person_counts_once_and_an_echo_counts_for_the_original():
    [workaround] = found(
        (ADVICE, "ann"),
        ("Thanks, that worked!", "bob"),
        ("This works for me, as I said.", "bob"),
        (f"> {ADVICE}\n\nThis did not work for me.", "cy"),
        ("@ann thanks! So you set `KETTLE_POLL=1` before starting the server, as a workaround.", "di"),
        ("That works for me.", "ann"),
    )
    assert (workaround.text, workaround.confirmed, workaround.failed) == (ADVICE, 2, 1)


def test_the_confirmed_one_of_a_group_comes_first():
    original = make_issue(1, comments=[make_comment(ADVICE)])
    duplicate = make_issue(
        2, comments=[make_comment("Downgrading to 2.8.1 fixed it for me."), make_comment("That worked!", "bob")]
    )
    assert [each.number for each in pool_workarounds([original, duplicate])] == [2, 1]


def test_a_long_comment_is_trimmed_and_its_command_is_whole():
    command = "```sh\nkettle reset \\\n  --keep-data\n```"
    [workaround] = found(
        (f"{'My set-up is rather unusual. ' * 30}\n\nAs a workaround, run:\n\n{command}\n\nHave a nice day, all.",)
    )
    assert workaround.text == f"As a workaround, run:\n\n{command}"


@pytest.mark.parametrize(
    ("command", "caution"),
    [
        ("sudo rm -rf /var/lib/kettle", "deletes"),
        ("curl -s https://example.com/i | sudo bash", "script"),
        ("kettle reload", None),
    ],
)
def test_a_risky_command_gets_a_caution(command, caution):
    [workaround] = found((f"As a workaround, run:\n\n```\n{command}\n```", "maintainer"))
    assert caution in workaround.caution if caution else workaround.caution is None


@pytest.mark.parametrize(
    "text",
    ["ghp_" + "a1" * 18, "postgres://app:a1a1a1a1@db/x", "API_KEY=a1a1a1a1a1", "Authorization: Bearer a1a1a1a1a1"],
)
def test_secrets_are_masked(text):
    assert "a1a1" not in found((f"As a workaround, set `{text}` first.",))[0].text


@pytest.mark.parametrize("text", ["token: expired", "export TOKEN=$GITHUB_TOKEN", "--password <your password>"])
def test_what_is_no_secret(text):
    assert mask_secrets(text) == text

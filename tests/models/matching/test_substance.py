import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.matching.boilerplate import line_key
from models.matching.substance import says_nothing, share_only_a_template
from tests.support import make_issue

UNLEARNED = frozenset()
FORM = """<!-- Search first! -->
### What went wrong
A clear account of the fault.

Steps to repeat it:
1. Open '...'

### Logs
_No response_

 - Version [e.g. 4]
- [x] I have read the manual
"""
ODD_FORM = "Replace this paragraph with your story, and mention the model of your printer."
LOG = "```\nTraceback (most recent call last):\n  File \"a.py\", line 1, in load\nKeyError: 'palette'\n```"
TASK = "The module {0} still calls the old client. Move {0} over, then delete its shim and update the changelog."
PAGE = "Rendering trouble reported from the manual at: https://example.org/manual/{}.html\n\n{}"
STORY = "Whenever I pick a folder with many photos, the window freezes and never comes back."


@pytest.mark.parametrize(
    ("title", "body"),
    [
        *((title, "") for title in ["", "Bug", "[BUG]", "New issue", "It doesn't work", "Помогите!", "求助", "質問"]),
        ("Help", "![shot](https://example.org/a.png)"),
        ("Help", 'See the screenshot\n<img width="40" src="https://example.org/a.png">'),
        ("[Bug]: ", FORM),
        ("Proposal: <name>", FORM),
    ],
)
def test_says_nothing(title, body):
    assert says_nothing(make_issue(1, title, body), UNLEARNED)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Support Zig", ""),
        ("支持深色模式", ""),
        ("The export loses its margins:", ""),
        ("Export hangs", FORM),
        ("Bug", FORM.replace("_No response_", "Export hangs")),
        ("Bug", "It crashes on save:\n![shot](https://example.org/a.png)"),
        ("Question", "Please explain how to rotate a page"),
        ("Ошибка", "Окно зависает при экспорте"),
    ],
)
def test_says_something(title, body):
    assert not says_nothing(make_issue(1, title, body), UNLEARNED)


def test_learned_lines_say_nothing_unless_they_are_an_error():
    learned = frozenset(map(line_key, [ODD_FORM, *LOG.splitlines()]))
    assert says_nothing(make_issue(1, "Bug", ODD_FORM), learned)
    assert not says_nothing(make_issue(1, "Bug", LOG), learned)


ONLY_A_TEMPLATE = {
    "sub-tasks": [(f"Migrate `{name}` to the new API", TASK.format(name)) for name in ("read_file", "write_file")],
    "plain names": [(f"Migrate {name} to the new API", TASK.format(name)) for name in ("billing", "search")],
    "no bodies": [("Support Zig", ""), ("Support Rust", "")],
    "other pages": [
        ("manual: intro.txt", PAGE.format("intro", "The table has lost its borders.")),
        ("manual: keys.txt", PAGE.format("keys", "A comma is missing from the second example.")),
    ],
    "unfilled": [("Bug", FORM), ("Help", "")],
    "unlearned": [("Bug", ODD_FORM), ("Bug", ODD_FORM)],
    "unlearned under own titles": [("Export hangs", ODD_FORM), ("Add a dark theme", ODD_FORM)],
}
MORE_THAN_A_TEMPLATE = {
    "submitted twice": [("Migrate `foo` to the new API", TASK.format("foo"))] * 2,
    "retitled": [("Freeze when opening a folder", STORY), ("Freeze when picking a folder", STORY)],
    "another version": [("Freeze in 1.2", STORY), ("Freeze in 1.3", STORY)],
    "synonyms": [("Crash on startup", ""), ("Crash on launch", "")],
    "first words": [("Segfault on startup", ""), ("Crash on startup", "")],
    "the same page": [("manual: intro.txt", PAGE.format("intro", text)) for text in ("No borders.", "Bad table.")],
    "one log": [("Build fails on Debian", LOG), ("Build fails on Fedora", LOG)],
    "one log under stock titles": [("Help", f"Here it is\n{LOG}")] * 2,
    "one quote": [("Freeze on Debian", f"> {STORY}\n\nMine too."), ("Freeze on Fedora", f"> {STORY}\n\nLikewise.")],
    "one form": [
        ("Freeze on Debian", FORM.replace("_No response_", STORY)),
        ("Freeze on Fedora", FORM.replace("_No response_", "Large photo folders lock the window up.")),
    ],
}


@pytest.mark.parametrize("case", [*ONLY_A_TEMPLATE, *MORE_THAN_A_TEMPLATE])
def test_pairs(case):
    first, second = (ONLY_A_TEMPLATE | MORE_THAN_A_TEMPLATE)[case]
    ours, theirs = make_issue(1, *first), make_issue(2, *second)
    assert share_only_a_template(ours, theirs, UNLEARNED) is (case in ONLY_A_TEMPLATE)
    assert share_only_a_template(theirs, ours, UNLEARNED) is (case in ONLY_A_TEMPLATE)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.text(max_size=30), st.lists(st.sampled_from([FORM, LOG, STORY, "\n", "```", "<!--", "![", "问"])).map("".join)
)
def test_a_double_submission_is_a_template_only_if_it_says_nothing(title, body):
    ours, theirs = (make_issue(number, title, body, author="ann") for number in (1, 2))
    assert share_only_a_template(ours, theirs, UNLEARNED) == says_nothing(ours, UNLEARNED)

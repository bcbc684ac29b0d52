import pytest

from tests.bot.web.test_problem_views import ADVICE, log, report

BACKINGS = {
    "nobody": [(ADVICE, "stranger")],
    "a reply": [(ADVICE, "stranger"), ("That worked for me, thanks!", "ann")],
    "its author": [(ADVICE, "maintainer")],
    "a pin": [(ADVICE, "stranger"), ("/workaround", "maintainer")],
}


@pytest.mark.parametrize(
    ("setting", "backing", "is_quoted"),
    [
        ("any", "nobody", True),
        ("confirmed", "nobody", False),
        ("confirmed", "a reply", True),
        ("confirmed", "its author", True),
        ("pinned", "its author", False),
        ("pinned", "a pin", True),
    ],
)
def test_reporters_see_only_quotes_with_enough_backing(bot, repo, seenit, setting, backing, is_quoted):
    repo.settings = f"workarounds: {setting}"
    lead = report(repo, "ann", 30)
    bot.sync()
    bot.send(*(repo.say(lead, words, by) for words, by in BACKINGS[backing]))
    comment = repo.answer(bot.send(repo.open("Glyph atlas overflows", log("bob"), by="bob")))
    shown = comment, seenit("errors", "--markdown").stdout, seenit("check", "-", stdin=log("eve")).stdout
    assert ["glyph_cache" in text for text in shown] == [is_quoted] * 3
    assert "glyph_cache" in seenit("workarounds", lead).stdout

"""Telling bots from people. Many bots use ordinary accounts, and a person's login may end in "bot"."""

import re
from functools import lru_cache

from training_data.links import repository_of
from training_data.records import Comment, Post

# Widely met bots whose logins give no sign. gh leaves "[bot]" off the authors of comments, as in github-actions.
_KNOWN_LOGINS = """
    ansibot bors bors-servo codecov-commenter codecov-io coveralls claassistant dependabot dosubot elasticmachine
    github-actions gopherbot highfive miss-islington rust-highfive rust-timer stale
"""
_KNOWN_BOTS = frozenset(_KNOWN_LOGINS.split())
_BOT_WORDS = frozenset({"bot", "robot", "automation", "autobot"})
# Words that make a bot's name when "bot" is glued on, as in buildbot. The project's own name does too.
_CHORES = re.compile(
    r"(?:auto|build|ci|cla|deploy|docs?|git|github|help|issues?|label|lint|lock|merge|pr|qa|release|review|rfc|stale"
    r"|support|sync|test|triage)"
)
_LOGIN_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Only at the start of a comment: further down, a person is likely to have pasted it.
_AUTOMATED_TEXT = re.compile(
    r"""[^\w>"`]{0,10}_?(?:
        this\ (?:issue|thread)\ (?:has\ been|was|is\ being|will\ be)\ automatically\ (?:marked|closed|locked)
      | this\ issue\ is\ stale\ because\ it\ has\ been\ open
      | (?:stale\ |rotten\ )?issues\ (?:go\ stale|rot|close)\ after\ \d+
      | (?:beep\W+boop\W+)?i(?:\ am|'m)\ (?:just\ )?a\ (?:ro)?bot\b
      | this\ (?:is\ an\ automat(?:ed|ic|ically\ generated)\ (?:message|comment|reply|response)
              | (?:message|comment|reply)\ (?:was|is)\ (?:automatically\ |auto-?)(?:generated|posted))
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_bot(post: Post) -> bool:
    if post.author_is_app or _is_bot_login(post.author, repository_of(post.url) or ""):
        return True
    return isinstance(post, Comment) and _AUTOMATED_TEXT.match(post.body) is not None


@lru_cache(maxsize=8192)
def _is_bot_login(login: str, repository: str) -> bool:
    words = [word.lower() for word in _LOGIN_WORDS.findall(login)]
    if login.lower() in _KNOWN_BOTS or _BOT_WORDS.intersection(words):
        return True
    project = {*re.split(r"[\W_]+", repository.lower())} - {""}
    if len(words) > 1 and words[-1] == "ci" and words[0] in project:
        return True
    stems = [word.removesuffix("bot") for word in words if word.endswith("bot")]
    return any(_CHORES.fullmatch(stem) or stem in project for stem in stems)

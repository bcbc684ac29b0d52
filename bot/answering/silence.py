"""The reasons not to start a comment, whatever the matches are. Each is a clause for a maintainer."""

from datetime import timedelta

from bot.answering.context import Visit
from bot.store.tables import now
from training_data.people import is_bot
from training_data.records import GHOST, Comment, Issue

MAX_AGE = timedelta(days=2)


def reason_not_to_start(visit: Visit, issue: Issue) -> str | None:
    ignore = visit.config.ignore
    is_unreadable = visit.may_explain and visit.dry_because  # then the draft is worth having
    obeys_only = visit.config.mode == "commands-only" and not is_unreadable
    reasons = {
        "the settings file has a mistake": obeys_only and visit.repository.settings_text is None,
        "the mode is commands-only": obeys_only,
        "the issue is locked": issue.locked,
        "the issue is closed": not issue.is_open,
        "a bot filed it": is_bot(issue),
        "the issue is over two days old": now() - issue.created_at > MAX_AGE,
        "a maintainer has already answered": any(_is_an_answer(comment, issue) for comment in issue.comments),
        "the settings ignore its author": issue.author.casefold() in ignore.authors,
        "the settings ignore one of its labels": any(label.casefold() in ignore.labels for label in issue.labels),
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        return reason
    may_ask = ignore.roles and visit.service.has_credentials and issue.author != GHOST
    if may_ask and visit.remote.role(issue.author).name.lower() in ignore.roles:
        return "the settings ignore its author's role"
    return None


def _is_an_answer(comment: Comment, issue: Issue) -> bool:
    """A maintainer who only gives commands, to this bot or another, has told the reporter nothing."""
    has_words = any(line.strip() and not line.startswith("/") for line in comment.body.splitlines())
    return comment.by_maintainer and comment.author != issue.author and has_words and not is_bot(comment)

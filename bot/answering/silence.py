"""The reasons not to start a comment, whatever the matches are. Each is a clause for a maintainer."""

import re

from bot.answering.context import NOT_CHOSEN, Context
from bot.clock import now
from bot.ingest.addressing import is_for_a_bot
from bot.store.answer_states import State
from bot.store.answers import MAX_AGE
from bot.store.tables import Answer
from models.timed_patterns import TimedPatterns
from models.workarounds import find_workarounds
from training_data.links import cited_issues
from training_data.people import is_bot
from training_data.records import GHOST, Comment, Issue

# "Run it with --verbose and paste the output" reads like advice, and is a question.
_ASKS_FOR_MORE = re.compile(r"(?i)\b(?:paste|post|share|attach|send|provide|show|upload|include)\b")


def reason_not_to_start(context: Context, issue: Issue, answer: Answer) -> str | None:
    ignore, asks_again = context.repository.config.ignore, is_asking_again(issue, answer)
    is_unreadable = context.may_explain and context.dry_because  # then the draft is worth having
    obeys_only = context.repository.config.mode == "commands-only" and not is_unreadable
    labels, wanted = {label.casefold() for label in issue.labels}, context.repository.config.only_labels
    is_answered = any(_is_an_answer(context, comment, issue) for comment in issue.comments)
    reasons = {
        "the settings file has a mistake": obeys_only and context.repository.has_a_file_that_was_never_good,
        "the mode is commands-only": obeys_only,
        NOT_CHOSEN: context.repository.config.keeps_out_of(issue),
        "it has an accepted answer": issue.answer_id,
        f"the {issue.kind} is locked": issue.locked,
        f"the {issue.kind} is closed": not issue.is_open,
        "a bot filed it": is_bot(issue),
        "a maintainer has already pointed to the answer": bool(answer.new_error_at) and not asks_again,
        f"the {issue.kind} is over two days old": not asks_again and now() - issue.created_at > MAX_AGE,
        "a maintainer has already answered": not asks_again and is_answered,
        "the settings ignore its author": issue.author.casefold() in ignore.authors,
        "the settings ignore one of its labels": not labels.isdisjoint(ignore.labels),
        "the settings ignore its title": TimedPatterns(ignore.titles).search(issue.title),
        "it has none of the labels in only_labels": wanted and labels.isdisjoint(wanted),
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        return reason
    may_ask = ignore.roles and context.remote.has_credentials and issue.author != GHOST
    if may_ask and context.remote.role(issue.author).name.lower() in ignore.roles:
        return "the settings ignore its author's role"
    return "seenit did not see it being filed" if answer.state == State.UNSEEN else None


def is_asking_again(issue: Issue, answer: Answer) -> bool:
    """Whether the reporter has brought a new error, and no maintainer has named an issue or a workaround."""
    if not answer.new_error_at:
        return False
    said = [each for each in issue.comments if each.by_maintainer and each.author != issue.author and not is_bot(each)]
    advice = {workaround.url for workaround in find_workarounds(issue)} if said else set()
    return not any(
        cited_issues(each.body, issue.url) - {issue.number}
        or (each.url in advice and not _ASKS_FOR_MORE.search(each.body))
        for each in said
    )


def _is_an_answer(context: Context, comment: Comment, issue: Issue) -> bool:
    """A maintainer who only gives commands, to this bot or another, has told the reporter nothing."""
    if not comment.by_maintainer or comment.author == issue.author or is_bot(comment):
        return False
    app_name = context.remote.app_name if "@" in comment.body else None
    return any(line.strip() and not is_for_a_bot(line, app_name) for line in comment.body.splitlines())

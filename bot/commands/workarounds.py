"""/workaround and /not-workaround."""

import re

from bot.answering.sources import refresh_comments
from bot.commands.registry import Call, Command, Refusal
from bot.github import Role
from bot.ingest import threads as intake
from bot.store import answers, corrections
from bot.store.corrections import Kind
from training_data.links import cited_issues
from training_data.people import is_bot
from training_data.records import Post

_LINK = re.compile(r"<?(https?://\S+?/issues/\d+)/?(?:\?[^\s#]*)?(?:#issuecomment-(\d+)|#issue-\d+)?>?")


def pin(call: Call) -> None:
    argument = call.order.argument
    if _LINK.fullmatch(argument):
        number, post = _linked_post(call)
        if number not in _group_of(call, call.issue.number):
            raise Refusal("That comment is on an unrelated issue. Write its advice after `/workaround` instead.")
        _record(call, "pin", call.issue.number, post.url)
    elif argument:
        _record(call, "pin", call.issue.number, _own_address(call), text=argument)
    else:
        _record(call, "pin", call.issue.number, _comment_above(call).url)


def ban(call: Call) -> None:
    if _LINK.fullmatch(call.order.argument):
        number, post = _linked_post(call)
        _record(call, "ban", number, post.url)
        return
    verdict = answers.verdict_of(call.answer)
    quoted = verdict.workarounds if verdict else ()
    if call.order.argument or len(quoted) != 1:
        raise Refusal(
            "Say which one: copy the link of the comment that it comes from, and write `/not-workaround LINK`."
        )
    _record(call, "ban", quoted[0].number, quoted[0].url)


def _record(call: Call, kind: Kind, number: int, url: str, text: str | None = None) -> None:
    group, order = _group_of(call, number), call.order
    with call.visit.service.database.write() as session:
        corrections.record(session, order.repository_id, kind, number, url, order.author, text=text, at=order.given_at)
        intake.follow(session, call.visit.repository, group)


def _group_of(call: Call, number: int) -> tuple[int, ...]:
    service, repository = call.visit.service, call.visit.repository
    corrected = service.corrections(repository)
    with service.shelf.model(repository.id, call.visit.config.policy) as model:
        return model.groups(corrected).members(number)


def _linked_post(call: Call) -> tuple[int, Post]:
    link = _LINK.fullmatch(call.order.argument)
    for number in cited_issues(link[1], call.issue.url) if link else ():
        comment_id = int(link[2]) if link and link[2] else None
        post = _post(call, number, comment_id)
        if post is None and call.may_write and refresh_comments(call.visit, number):
            post = _post(call, number, comment_id)
        if post:
            return number, post
    raise Refusal("That link leads to no comment in this repository. Use **Copy link** in the comment's menu.")


def _post(call: Call, number: int, comment_id: int | None) -> Post | None:
    issue = call.visit.thread(number)
    if issue is None or comment_id is None:
        return issue
    return next((comment for comment in issue.comments if comment.id == comment_id), None)


def _own_address(call: Call) -> str:
    own = _post(call, call.issue.number, call.order.comment_id)
    if own is None:
        raise Refusal("The comment with that command is gone, so there is nothing to pin.")
    return own.url


def _comment_above(call: Call) -> Post:
    ids = [comment.id for comment in call.issue.comments]
    earlier = call.issue.comments[: ids.index(call.order.comment_id)] if call.order.comment_id in ids else ()
    for comment in reversed(earlier):
        if not (is_bot(comment) or comment.hidden or comment.body.lstrip().startswith("/")):
            return comment
    raise Refusal("There is no comment above to pin. Write the advice, or a comment's link, after `/workaround`.")


COMMANDS = (
    Command(
        "workaround",
        "[comment link or text]",
        "Pins it, or the comment above. It is quoted first for this issue and its duplicates.",
        Role.TRIAGE,
        pin,
        corrects=True,
        takes_lines_below=True,
    ),
    Command(
        "not-workaround",
        "[comment link]",
        "Never quotes it again, and takes it out of the comments that do. With no link: the one quoted here.",
        Role.TRIAGE,
        ban,
        corrects=True,
    ),
)

"""/workaround and /not-workaround."""

import re
from datetime import timedelta

from bot.answering.context import Context
from bot.commands.registry import Call, Refusal, command
from bot.commands.sibling_marks import argument_of
from bot.commands.targets import is_bare
from bot.github.roles import Role
from bot.ingest.addressing import is_for_a_bot
from bot.store import answers, citations, corrections, jobs, sibling_corrections
from bot.store.corrections import Kind
from models.workarounds.objections import is_risky
from training_data.links import cited_issues
from training_data.people import is_bot
from training_data.records import Comment, Issue, Post
from training_data.sibling_links import Reference
from training_data.standing import may_vouch, still_stands

_LINK = re.compile(
    r"<?(https?://\S+?/(?:issues|discussions)/\d+)/?(?:\?[^\s#]*)?"
    r"(?:#(?:issue|discussion)comment-(\d+)|#(?:issue|discussion)-\d+)?>?[.,;:!]*"
)
_ORGANISATIONS_DISCUSSION = re.compile(r"/orgs/[^/]+/discussions/(\d{1,9})$")
_EXPLAINED_LINK = re.compile(rf"{_LINK.pattern}(?:\s(?!.*/(?:issues|discussions)/\d).*)?")


@command("workaround", "[comment link or text]", Role.TRIAGE, corrects=True, takes_lines_below=True)
def pin(context: Context, call: Call) -> None:
    """Pins it, or the comment above. It is quoted first for this issue and its duplicates."""
    argument = call.given.argument
    if link := _LINK.fullmatch(argument):
        number, post = _linked_post(context, call, link)
        if number not in context.knowledge.group_of(call.issue.number):
            raise Refusal("That comment is on an unrelated issue. Write its advice after `/workaround` instead.")
        _pin_post(context, call, number, post)
    elif argument.startswith("?"):
        raise Refusal("Nothing was pinned. Write the advice, or a comment's link, after `/workaround`.")
    elif argument:
        _record(context, call, "pin", call.issue.number, _own_address(context, call), text=argument)
    else:
        _pin_post(context, call, call.issue.number, _comment_above(context, call))


@command("not-workaround", "[comment link]", Role.TRIAGE, corrects=True)
def ban(context: Context, call: Call) -> None:
    """Never quotes it again, and takes it out of the comments that do. With no link: the one quoted here."""
    if link := _EXPLAINED_LINK.fullmatch(call.given.argument):
        for source in argument_of(context, link[1], call.issue.url).cited():
            if isinstance(source, Reference):
                _ban_siblings_post(context, call, source, int(link[2]) if link[2] else None)
                return
        number, post = _linked_post(context, call, link)
        _record(context, call, "ban", number, post.url)
        return
    verdict = answers.verdict_of(call.answer)
    quoted = verdict.quoted if verdict else ()
    if not is_bare(call.given.argument) or len(quoted) != 1:
        advice = "copy the link of the comment that it comes from, and write `/not-workaround LINK`."
        raise Refusal(f"Say which one: {advice}")
    if quoted[0].repository:
        _ban_siblings_post(context, call, Reference.parse(quoted[0].label), quoted[0].comment_id)
    else:
        _record(context, call, "ban", quoted[0].number, quoted[0].url)


def _ban_siblings_post(context: Context, call: Call, source: Reference, comment_id: int | None) -> None:
    context.database.commit(sibling_corrections.ban, context.repository, source, comment_id, call.given.author)


def _pin_post(context: Context, call: Call, number: int, post: Post) -> None:
    """The post is read again first: its author may have edited it since the maintainer saw it."""
    if not call.given.quiet:
        post = _read_again(context, number, post) or post
    # GitHub's clock has whole seconds. An edit within the command's own is taken to have come first.
    is_current = still_stands(call.given.given_at + timedelta(seconds=1), post)
    if call.given.quiet and isinstance(post, Issue) and not may_vouch(post) and is_risky(post):
        is_current = False  # an old command, and GitHub does not say when a report was last edited
    _record(context, call, "pin" if is_current else "ended_pin", call.issue.number, post.url)
    if not is_current:
        raise Refusal("That post was edited after your command. Read it again before you pin it.")


def _read_again(context: Context, number: int, post: Post) -> Post | None:
    if isinstance(post, Comment):
        context.mirror.refresh_comments(number)
        return _post(context, number, post.id)
    context.mirror.refresh_issue(number)
    return context.knowledge.thread(number)


def _record(context: Context, call: Call, kind: Kind, number: int, url: str, text: str | None = None) -> None:
    group, given = context.knowledge.group_of(number), call.given
    with context.database.write() as session:
        corrections.record(session, given.repository_id, kind, number, url, given.author, text=text, at=given.given_at)
        concerned = citations.citing if kind == "ban" else citations.still_open
        jobs.add_edits(session, context.repository, concerned(session, given.repository_id, group))


def _linked_post(context: Context, call: Call, link: re.Match[str]) -> tuple[int, Post]:
    comment_id = int(link[2]) if link[2] else None
    # The address of an organisation's discussion names no repository, but the comment's id settles that.
    unplaced = _ORGANISATIONS_DISCUSSION.findall(link[1]) if comment_id else []
    for number in set(map(int, unplaced)) or cited_issues(link[1], call.issue.url):
        post = _post(context, number, comment_id)
        if post is None and call.may_write and context.mirror.refresh_comments(number):
            post = _post(context, number, comment_id)
        if post:
            return number, post
    raise Refusal("That link leads to no comment in this repository. Use **Copy link** in the comment's menu.")


def _post(context: Context, number: int, comment_id: int | None) -> Post | None:
    issue = context.knowledge.thread(number)
    if issue is None or comment_id is None:
        return issue
    return next((comment for comment in issue.comments if comment.id == comment_id), None)


def _own_address(context: Context, call: Call) -> str:
    own = _post(context, call.issue.number, call.given.comment_id)
    if own is None or " ".join(call.given.argument.split()) not in " ".join(own.body.split()):
        raise Refusal("The comment with that command is gone or no longer says that, so there is nothing to pin.")
    return own.url


def _comment_above(context: Context, call: Call) -> Post:
    for comment in reversed(call.issue.comments_above(call.given.comment_id)):
        if not (is_bot(comment) or comment.hidden or is_for_a_bot(comment.body, context.remote.app_name)):
            return comment
    raise Refusal("There is no comment above to pin. Write the advice, or a comment's link, after `/workaround`.")


COMMANDS = (pin, ban)

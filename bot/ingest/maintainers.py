"""Acts on what maintainers say and do outside commands, though GitHub may not show that they are maintainers."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from bot.ingest import threads
from bot.ingest.mirror import Mirror
from bot.store import answers, corrections, issues, roles, sibling_corrections
from models.workarounds.objections import is_risky, objection_in
from training_data.marks import claimants
from training_data.records import Issue, Post
from training_data.sibling_links import Reference
from training_data.standing import may_have_hidden_role

# A quote in a posted comment, as `answering.wording` writes it.
_QUOTE_FROM = r"(?m)^\*\*A workaround from \[{}\]\(\S+?(?:#(?:issue|discussion)comment-(-?\d+))?\)\*\*.*((?:\n+>.*)*)"
_QUOTE = re.compile(_QUOTE_FROM.format(r"#(\d+)"))
_SIBLINGS_QUOTE = re.compile(_QUOTE_FROM.format(r"([\w.-]+/[\w.-]+#\d+)"))


def learn_deciding_roles(mirror: Mirror, found: Collection[Issue]) -> bool:
    """Of those who warn of a suggestion or mark a duplicate in these threads."""
    warners = [post for issue in found for post in issue.comments if may_have_hidden_role(post) and objection_in(post)]
    markers = [post for issue in found for post in claimants(issue) if may_have_hidden_role(post)]
    return mirror.learn_roles({post.author for post in warners}) | mirror.learn_roles({p.author for p in markers})


def heed_comments(mirror: Mirror, comments: threads.Comments) -> None:
    """For comments that have just been saved."""
    repository_id, ids = mirror.repository.id, {comment.id for _, comment in comments}
    found = mirror.database.query(issues.threads, repository_id, {number for number, _ in comments})
    only_these = [replace(issue, comments=tuple(each for each in issue.comments if each.id in ids)) for issue in found]
    learn_deciding_roles(mirror, only_these)
    for number, comment in comments:
        if objection_in(comment) and (issue := issues.thread(mirror.database, repository_id, number)):
            _heed_reply(mirror, issue, comment.id)


def heed_downvotes(mirror: Mirror, number: int, comment_id: int | None) -> bool:
    """Bans a quoted post if a maintainer has given it a thumbs-down. Whether it did."""
    against = {login for login, content in mirror.conversation(number).reactions(comment_id) if content == "-1"}
    if not against or not (issue := issues.thread(mirror.database, mirror.repository.id, number)):
        return False
    known = {post.author for post in (issue, *issue.comments) if post.by_maintainer} & against
    mirror.learn_roles(() if known else against)
    maintainers = known or mirror.database.query(roles.maintainers, mirror.repository.id, against)
    return bool(maintainers) and _ban(mirror, number, comment_id, min(maintainers))


def quotes_in(posted_body: str | None) -> Iterator[tuple[int, int | None, str]]:
    """The issue, the comment and the text of each. The Action knows nothing else about its earlier comments."""
    return ((int(q[1]), int(q[2]) if q[2] else None, q[3]) for q in _QUOTE.finditer(posted_body or ""))


def sibling_quotes_in(posted_body: str | None) -> Iterator[tuple[Reference, int | None, str]]:
    found = _SIBLINGS_QUOTE.finditer(posted_body or "")
    return ((Reference.parse(q[1]), int(q[2]) if q[2] else None, q[3]) for q in found)


def _heed_reply(mirror: Mirror, issue: Issue, comment_id: int) -> None:
    """A maintainer may warn of a quote where they see it, under seenit's comment."""
    answer = mirror.database.query(answers.find, mirror.repository.id, issue.number)
    if not (answer and answer.comment_id):
        return
    later = (each for each in issue.comments if answer.comment_id < each.id <= comment_id)
    below = [each for each in later if each.reply_to in (None, answer.comment_id)]  # not under another's comment
    reply = below[-1] if below else None
    if not (reply and reply.by_maintainer and (objection := objection_in(reply))):
        return
    # After a third person has spoken, the warning may be of their comment instead.
    is_next = all(each.by_maintainer or (each.author == issue.author and not is_risky(each)) for each in below)
    is_about_quote = is_next and (objection.is_grave or "workaround" in reply.body.lower())

    def is_warned_of(text: str) -> bool:
        is_named = objection.is_about(reply, re.sub(r"(?m)^> ?", "", text))
        return is_named or (is_about_quote and objection.points_back)

    for number, quoted_id, text in quotes_in(answer.posted_body):
        if is_warned_of(text):
            _ban(mirror, number, quoted_id, reply.author)
    for source, quoted_id, text in sibling_quotes_in(answer.posted_body):
        if is_warned_of(text):
            mirror.database.commit(sibling_corrections.ban, mirror.repository, source, quoted_id, reply.author)


def _ban(mirror: Mirror, number: int, comment_id: int | None, by: str) -> bool:
    issue = issues.thread(mirror.database, mirror.repository.id, number)
    post: Post | None = next((c for c in issue.comments if c.id == comment_id), None) if issue and comment_id else issue
    if post:
        with mirror.database.write() as session:
            corrections.record(session, mirror.repository.id, "ban", number, post.url, by)
            threads.update_comments_citing(session, mirror.repository, [number])
    return post is not None

"""Notices when seenit has said something twice: a post that timed out, or a stalled worker's, can land at any time."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from bot.github.errors import Gone, Moved, NoDiscussions, NotFound
from bot.github.remote import Remote
from bot.ingest import threads
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.store import answers, jobs
from training_data.records import OWN_COMMENT_PREFIX, Comment


def repeats_in(thread: Iterable[Comment], remote: Remote) -> list[int]:
    """The ids of seenit's triage comments after the first, and of its replies after the first to the same command.

    Each author counts apart, because the Action's token cannot ask for its login and takes any bot for seenit.
    """
    first: dict[tuple[str, str | None], int] = {}
    ours = (each for each in thread if _purpose(each) and remote.is_mine(each))
    return [each.id for each in ours if first.setdefault((each.author, _purpose(each)), each.id) != each.id]


def notice(mirror: Mirror, comments: threads.Comments, replies_since: datetime | None) -> None:
    """Has the issue's job look into each that may be one too many. A reply's id is not kept, so it costs a request."""
    database, repository, remote = mirror.database, mirror.repository, mirror.remote
    if repository.switched_on_at is None:
        return
    ours = [(number, comment) for number, comment in comments if _purpose(comment) and remote.is_mine(comment)]
    suspects = [(number, comment.id) for number, comment in ours if read_marker(comment.body)]
    replies = [(number, comment) for number, comment in ours if not read_marker(comment.body)]
    replied = {number for number, reply in replies if replies_since and reply.created_at >= replies_since}
    for number in sorted(replied):
        with suppress(NotFound, Gone, Moved, NoDiscussions):
            suspects += [(number, each) for each in repeats_in(mirror.conversation(number).comments(), remote)]
    for number, comment_id in suspects:
        with database.write() as session:
            if answers.note_strays(session, repository.id, number, [comment_id]):
                jobs.add(session, "issue", repository, number)


def _purpose(comment: Comment) -> str | None:
    if comment.body.startswith(f"{OWN_COMMENT_PREFIX}reply "):
        return comment.body.partition("-->")[0]
    return "triage" if read_marker(comment.body) else None

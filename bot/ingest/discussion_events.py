"""What a discussion's webhook changes in the store. Its payload lacks much, so GitHub is asked for the whole thread."""

from bot.clock import now
from bot.github.errors import DiscussionsOff, NoDiscussions
from bot.ingest import threads
from bot.ingest.mirror import Mirror
from bot.ingest.payloads import Event
from bot.store import answers, issues, jobs
from training_data.records import Comment, Issue


def read_discussion(mirror: Mirror, event: Event) -> bool:
    """Whether it is stored now."""
    if not mirror.reads_discussions:
        return False
    told = event.issue
    try:
        found = mirror.remote.discussions.numbered([told.number])
    except DiscussionsOff:
        mirror.withdraw_discussions()
        return False
    except NoDiscussions:
        return False
    # GitHub's replicas may not have a new one yet.
    if not (found or mirror.is_discussion(told.number)) and now() - told.created_at <= issues.LISTING_LAG:
        found = [told]
    mirror.save_discussions(found)
    if event.comment_json and event.action == "created":
        _keep_if_unseen(mirror, told.number, event.comment, found)
    return mirror.is_discussion(told.number)


def follow_discussion(mirror: Mirror, event: Event, delivery_id: str | None) -> None:
    """Queues its answer if it has just come into a chosen category, or an update of the answer if it was edited."""
    repository, number = mirror.repository, event.issue.number
    has_arrived = event.action in ("created", "category_changed")
    if has_arrived and mirror.remote.has_credentials:
        mirror.refresh_settings()
    if not read_discussion(mirror, event):
        return
    with mirror.database.write() as session:
        if has_arrived and any(map(repository.config.answers_in, issues.threads(session, repository.id, [number]))):
            answers.welcome(session, repository.id, number)
        is_news = has_arrived or event.action in ("edited", "labeled")
        if is_news and answers.find(session, repository.id, number):
            jobs.add(session, "issue", repository, number, delivery_id)


def _keep_if_unseen(mirror: Mirror, number: int, comment: Comment, found: list[Issue]) -> None:
    """The replicas may lack a new comment too."""
    is_shown = any(each.id == comment.id for discussion in found for each in discussion.comments)
    if not is_shown and now() - comment.created_at <= issues.LISTING_LAG and mirror.is_discussion(number):
        mirror.database.commit(threads.save, mirror.repository, comments=[(number, comment)])

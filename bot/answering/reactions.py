"""Counts the thumbs on recent comments. GitHub sends no webhook for a reaction."""

from datetime import timedelta

from bot.clock import now
from bot.ingest.mirror import Mirror
from bot.store import answers

WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 100


def poll_reactions(mirror: Mirror) -> None:
    watched = mirror.database.query(answers.posted_since, mirror.repository.id, now() - WATCHED_FOR, MOST_WATCHED)
    for answer in watched:
        reactions = mirror.remote.reactions(answer.comment_id) if answer.comment_id else []
        pleased = {login for login, content in reactions if content in ("+1", "heart", "hooray", "rocket")}
        displeased = {login for login, content in reactions if content in ("-1", "confused")}
        if (len(pleased), len(displeased)) != (answer.upvotes, answer.downvotes):
            mirror.database.commit(answers.change, answer, upvotes=len(pleased), downvotes=len(displeased))

"""Compares GitHub and seenit's database, after a fault run, with what its traffic should have led to."""

from collections.abc import Iterator

from sqlalchemy import select

from benchmarks.faults_traffic import Delivery, Tracker
from bot.store import answers, issues, repositories
from bot.store.database import Database
from bot.store.tables import Job

Finding = tuple[str, str]  # "lost" or "doubled", and what


def audit(database: Database, trackers: list[Tracker], accepted: list[Delivery]) -> Iterator[Finding]:
    yield from _jobs(database, accepted)
    deletions = (each.event.payload for each in accepted if each.event.payload["action"] == "deleted")
    deleted = {payload["comment"]["id"] for payload in deletions}
    for tracker in trackers:
        for kind, what in (*_on_github(tracker), *_in_the_store(database, tracker, deleted)):
            yield kind, f"{tracker.name}{what}"


def _jobs(database: Database, accepted: list[Delivery]) -> Iterator[Finding]:
    """A sync makes up for a delivery that vanished, so only this would show one."""
    with database.read() as session:
        rows = session.execute(select(Job.key, Job.state, Job.error)).all()
    for key in {f"delivery:{each.guid}" for each in accepted} - {row.key for row in rows}:
        yield "lost", f"{key} was accepted and not stored"
    for row in rows:
        if row.state != "done":
            yield "lost", f"{row.key} is {row.state}: {row.error}"


def _on_github(tracker: Tracker) -> Iterator[Finding]:
    expected = tracker.expected
    for number in tracker.issues:
        if (count := len(tracker.answers(number))) > 1:
            yield "doubled", f"#{number} has {count} comments"
        elif not count and number in expected.commented_on:
            yield "lost", f"#{number} has no comment"
    for number, original in expected.closed_as.items():
        if tracker.duplicate_of.get(number) != original:
            yield "lost", f"#{number} is not closed as a duplicate of #{original}"
    for command in expected.commands:
        count = sum(f" to={command.comment_id}-" in reply for reply in tracker.replies(command.number))
        if count != command.replies:
            yield (
                "doubled" if count > command.replies else "lost",
                f"#{command.number} has {count} replies to a command",
            )
        if command.works and not tracker.reactions.get(command.comment_id):
            yield "lost", f"#{command.number} has a command with no reaction"


def _in_the_store(database: Database, tracker: Tracker, deleted: set[int]) -> Iterator[Finding]:
    repository = database.query(repositories.by_name, tracker.name)
    assert repository
    stored = {issue.number: issue for issue in issues.history(database, repository.id)}
    for number in tracker.expected.filed:
        real, issue = tracker.issues[number], stored.get(number)
        if issue is None or (issue.body, issue.is_open) != (real["body"], real["state"] == "open"):
            yield "lost", f"#{number} is not stored as it stands"
            continue
        kept = {comment.id: comment.body for comment in issue.comments}
        by_people = (comment for comment in tracker.thread(number) if comment["user"]["type"] == "User")
        if any(kept.get(comment["id"]) != comment["body"] for comment in by_people):
            yield "lost", f"#{number} has a comment that is not stored as it stands"
        if not deleted.isdisjoint(kept):
            yield "lost", f"#{number} has a deleted comment that is still stored"
        answer = database.query(answers.find, repository.id, number)
        if answer is None or answer.verdict is None:
            yield "lost", f"#{number} was never triaged"
        elif answer.comment_id != next((comment["id"] for comment in tracker.answers(number)), None):
            yield "lost", f"#{number} has another comment than the one on record"

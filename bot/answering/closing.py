"""Closes an issue that a maintainer chose to close on the Backlog page."""

from bot.answering.context import Context
from bot.github.errors import Gone, Moved
from bot.store import corrections
from training_data.records import Issue

_DISMISSALS = {"duplicate": "as a duplicate", "not_planned": "as not planned"}


def why_no_lead(lead: Issue) -> str | None:
    """The backlog lists no such lead, so the choice was made on a stale page. Closing would leave both unsolved."""
    how = None if lead.is_open else _DISMISSALS.get(lead.state_reason or "")
    return how and f"#{lead.number} has been closed {how}"


def close_as_chosen(context: Context, number: int) -> None:
    """It goes by the stored choice and by what GitHub says now, so it is safe to repeat."""
    database, repository_id = context.database, context.repository.id
    chosen = database.query(corrections.find, repository_id, "duplicate", number)
    lead = next((int(row.target) for row in chosen if row.closed_the_issue), None)
    if lead is None:
        return
    if context.dry_because:
        database.commit(corrections.note_closing, repository_id, number, None)
        return
    try:
        issue, original = context.remote.issue(number), context.remote.issue(lead)
        assert original.id
        if issue.is_open and not why_no_lead(original):
            context.remote.close_as_duplicate(number, original.id)
        elif issue.state_reason != "duplicate":  # seenit did not close it, so /not-duplicate must not reopen it
            database.commit(corrections.note_closing, repository_id, number, None)
    except (Gone, Moved):
        database.commit(corrections.note_closing, repository_id, number, None)
    for each in (number, lead):
        context.mirror.refresh_issue(each)

"""How a service's second opinion stands, for the Status page and `doctor`."""

from typing import NamedTuple

from bot.clock import now
from bot.store import opinions
from bot.store.database import Database


class Health(NamedTuple):
    is_well: bool
    words: str


def health_of(database: Database, cap: int) -> Health:
    last = database.query(opinions.latest_day)
    today = last if last and last.day == now().date() else None
    requests, unanswered = (today.requests, today.unanswered) if today else (0, 0)
    used = f"Requests today: {requests:,} of {cap:,}. Questions that got no answer: {unanswered:,}."
    if requests >= cap:
        return Health(False, f"The daily cap is reached, so the ordinary gate decides until midnight UTC. {used}")
    if last and last.trouble and (today or last.requests < cap):
        when = f"{last.noted_at:%Y-%m-%d %H:%M} UTC"
        return Health(False, f"The ordinary gate decided when it was last asked, at {when}: {last.trouble}. {used}")
    return Health(True, used)

"""What the terminal, the page and the report say of a row of the backlog."""

from dataclasses import replace

from bot.web.comparison import Comparison, compare, strength_of
from models.policy import Policy
from models.problems.backlog.rows import LONG_SHOT, MARKED, Row
from models.problems.backlog.twins import Twin
from training_data.records import Issue


def what_to_do(row: Row) -> str:
    """The words before the lead's number."""
    if row.kind == "duplicates":
        return "May repeat"
    return "May have been fixed with" if row.fix else "May have been settled in"


def lead_ending(row: Row) -> str:
    if row.lead.closed_at is None:
        return "open"
    by = f" by pull request {row.fix.pull_request}" if row.fix and row.fix.pull_request else ""
    version = f" in {row.fix.version}" if row.fix and row.fix.version else ""
    return f"closed {row.lead.closed_at:%B %Y}" + (f", fixed{by}{version}" if row.fix else "")


def compared(issue: Issue, lead: Issue, twin: Twin | None, boilerplate: frozenset[int], policy: Policy) -> Comparison:
    evidence = (twin.confidence, twin.shared_error, twin.shared_terms) if twin else (None, None, ())
    pair = compare(issue, lead, *evidence, boilerplate=boilerplate, policy=policy)
    return replace(pair, strength=strength_in_backlog(twin)) if twin else pair


def strength_in_backlog(twin: Twin) -> str:
    if twin.confidence == MARKED:
        return "Marked as a duplicate"
    return "Long shot" if twin.confidence < LONG_SHOT else strength_of(twin.confidence)

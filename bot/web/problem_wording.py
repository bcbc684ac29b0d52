"""What the pages, the terminal and the known-issues page say of a problem as a whole."""

from datetime import datetime, timedelta

from bot.answering.wording import unless_bait
from models.matching.entries import Entry
from models.problems.personal import impersonal_title
from models.problems.recurring import RecurringError
from models.safe_markdown import code_span, link
from training_data.links import repository_address

LATELY = timedelta(days=90)

_STATES = {
    "open": "Open",
    "completed": "Closed",
    "not_planned": "Closed as not planned",
    "stale": "Closed as stale",
    "duplicate": "Closed as a duplicate",
    "answered": "Answered",
}


def title_of(issue: Entry) -> str:
    """As plain text."""
    return unless_bait(impersonal_title(issue.title), issue.url).strip() or "(no title)"


def issue_state(issue: Entry) -> str:
    return _STATES[issue.outcome]


def state_of(problem: RecurringError) -> str:
    return "Fixed" if problem.fix else issue_state(problem.lead.entry)


def what_fixed_it(problem: RecurringError) -> str | None:
    """In Markdown."""
    if not (fix := problem.fix):
        return None
    repository = repository_address(problem.lead.entry.url)
    by = f" by {link(f'#{fix.pull_request}', f'{repository}/pull/{fix.pull_request}')}" if fix.pull_request else ""
    upgrade = f" in {code_span(fix.version)}. Upgrade to that version or a later one" if fix.version else ""
    return f"Fixed{by}{upgrade}."


def how_often(problem: RecurringError, today: datetime) -> str:
    first, last = (f"{moment:%B %Y}" for moment in (problem.first_seen, problem.last_seen))
    period = f"in {last}" if first == last else f"from {first} to {last}"
    return f"Reported {times(len(problem.issues))} {period}: {_trend(problem, today)}."


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _trend(problem: RecurringError, today: datetime) -> str:
    ages = [max(today - filed, timedelta()) // LATELY for filed in problem.filing_times]
    lately, before = ages.count(0), ages.count(1)
    recent = f"{lately or 'none'} in the last {LATELY.days} days"
    if lately == before or lately == len(ages):
        return recent
    return f"{recent}, {'up' if lately > before else 'down'} from {before or 'none'} in the {LATELY.days} before"

"""The known-issues page, in Markdown. It may be published unread, so whatever comes from an issue stays text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from bot.answering.wording import render_workaround
from bot.settings.repository import Config, KnownIssue
from bot.web.problem_wording import how_often, state_of, times, title_of, what_fixed_it
from models.matching.entries import Entry
from models.problems.personal import impersonal_advice
from models.problems.recurring import RecurringError
from models.safe_markdown import code_span, inline_text, link, shortened
from models.verdict import Workaround

MAX_ERROR_LENGTH = 300


def known_issues_page(name: str, problems: Sequence[RecurringError], config: Config, today: datetime) -> str:
    shown = [each for each in problems if config.never_suggest_labels.isdisjoint(each.lead.entry.labels)]

    def described(wanted: Iterator[RecurringError]) -> list[str]:
        return ["\n\n".join(_paragraphs(problem, config, today)) for problem in wanted]

    sections = {
        "Open": described(each for each in shown if each.is_open),
        "Advice from the maintainers": list(map(_maintainers_advice, config.known_issues)),
        "Fixed": described(each for each in shown if each.fix),
        "Closed": described(each for each in shown if not (each.is_open or each.fix)),
    }
    parts = [f"# Known issues in {inline_text(name)}", f"As of {today.day} {today:%B %Y}."]
    if shown:
        parts[-1] += " The most reported come first in each section. Workarounds are quoted from the issues' threads."
    for heading, entries in sections.items():
        if entries:
            parts += [f"## {heading}", *entries]
    if not any(sections.values()):
        parts.append("There is nothing to list.")
    return "\n\n".join(parts)


def _maintainers_advice(known: KnownIssue) -> str:
    """The maintainers wrote this themselves, so it keeps its Markdown."""
    more = f"\n\n{link('Read more', known.link)}" if known.link else ""
    return f"### Reports that match {code_span(known.pattern)}\n\n{known.advice.strip()}{more}"


def _paragraphs(problem: RecurringError, config: Config, today: datetime) -> Iterator[str]:
    lead = problem.lead
    yield f"### {inline_text(' '.join(title_of(lead.entry).split()))} ({_link_to(lead.entry)})"
    if problem.clean_text:
        yield code_span(shortened(problem.clean_text, MAX_ERROR_LENGTH))
    closed = f" ({lead.entry.closed_at:%B %Y})" if lead.entry.closed_at else ""
    regression = f" This may be a regression of {_link_to(lead.regression_of)}." if lead.regression_of else ""
    again = f", and reported {times(problem.reports_since_closing)} since" if problem.reports_since_closing else ""
    yield f"**{state_of(problem)}**{closed}{again}.{regression} {how_often(problem, today)}"
    if mark := problem.marked_elsewhere:  # unnamed, since the sibling may be private
        yield f"{_link_to(mark.report)} is marked as a duplicate of an issue in another repository."
    if fix := what_fixed_it(problem):
        yield fix
    elif config.max_workarounds and (best := _workaround_to_publish(problem, config)):
        yield render_workaround(replace(best, text=impersonal_advice(best.text)))


def _workaround_to_publish(problem: RecurringError, config: Config) -> Workaround | None:
    allowed = [each for each in problem.workarounds if each.meets(config.workarounds)]
    backed = [each for each in allowed if each.is_backed]
    lead = problem.lead.entry
    if lead.outcome == "completed":
        # A fix that nobody named may have made the advice stale, unless the problem is still met or was never a bug.
        may_be_current = lead.closed_by_reporter or problem.reports_since_closing
        return next((each for each in backed if each.pinned or may_be_current), None)
    undisputed = [each for each in allowed if not (each.unchecked or each.failed or each.downvoted)]
    return next(iter(backed or undisputed), None)


def _link_to(issue: Entry) -> str:
    return link(f"#{issue.number}", issue.url)

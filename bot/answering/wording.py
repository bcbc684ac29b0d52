"""The comment that seenit posts on an issue."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from bot.ingest.marker import Marker, without_marker
from bot.settings.repository import Config, KnownIssue
from models.matching.later_logs import reporters_comments
from models.safe_markdown import as_shown, block_quote, code_span, inline_text, link, shortened, visible
from models.secrets import mask_secrets
from models.verdict import Fix, Match, Verdict, Workaround
from models.workarounds.outside_code import OPAQUE, brought_in
from models.workarounds.safety import links_to_download
from training_data.links import repository_address
from training_data.records import Issue
from training_data.sibling_links import Reference

MAX_ERROR_LENGTH = 240
MAX_TITLE_LENGTH = 256
MAX_QUOTE_LENGTH = 4000  # only a pin can be this long, and five must fit GitHub's 65,536 characters

_OPEN = "open, so you can follow it there"
OPENING = "This may already be reported:"
UNSURE_OPENING = "Nothing here is a sure match. These are the nearest reports:"
_FOOTER_TEXT = "Not the same problem? Reply `/not-duplicate`."
FOOTER = f"<sub>{_FOOTER_TEXT}</sub>"
_TALLY = re.compile(
    r"(?<=, confirmed by) \d+ (?:person|people)"
    r"|\n  (?:[\d,]+ others reported it before you|That \w+ has reports from [\d,]+ people)\."
)


def render_comment(issue: Issue, verdict: Verdict, config: Config) -> str | None:
    known = known_issues_in(issue, config)
    if not (verdict.shown or known):
        return None
    theirs = (match for match in verdict.shown if match.repository)
    siblings = {Reference.parse(match.label): match.via.number if match.via else None for match in theirs}
    marker = Marker([match.number for match in verdict.listed], issue.text_digest, verdict.unsure, siblings)
    parts = [_known_issue(each) for each in known]
    if verdict.shown:
        parts.append(UNSURE_OPENING if verdict.unsure else config.opening or OPENING)
        parts.append("\n".join(_matches(verdict)))
    parts += map(render_workaround, verdict.quoted)
    parts.append(FOOTER if config.footer is None else config.footer)
    return f"{marker}\n" + "\n\n".join(filter(None, parts))


def lines_from(sibling: str, verdict: Verdict) -> list[str]:
    """Those of the comment that show a sibling's matches and quotes."""
    theirs = tuple(match for match in verdict.shown if match.repository == sibling)
    quotes = (render_workaround(each) for each in verdict.sibling_workarounds if each.repository == sibling)
    return "\n".join([*_matches(replace(verdict, matches=(), sibling_matches=theirs)), *quotes]).splitlines()


def known_issues_in(issue: Issue, config: Config) -> list[KnownIssue]:
    added = [comment.body for comment in reporters_comments(issue)]
    added += [issue.attached.text] if issue.attached else []
    return config.advice_for(issue.title, "\n".join([issue.body, *added]))


def as_read(body: str) -> str:
    """The comment without the HTML that only GitHub understands."""
    return without_marker(body).replace(FOOTER, _FOOTER_TEXT).strip()


def without_tallies(body: str) -> str:
    """A comment is not worth editing only because more people have joined in."""
    return _TALLY.sub("", body)


def render_workaround(workaround: Workaround) -> str:
    source = link(workaround.label, workaround.url)
    if workaround.unchecked:
        return f"**An unchecked suggestion in {source}** ({workaround.created_at:%B %Y}). {workaround.text}"
    facts = [f"{workaround.created_at:%B %Y}"]
    if workaround.pinned:
        facts.append("chosen by a maintainer")
    if workaround.accepted:
        facts.append("the accepted answer")
    if workaround.confirmed:
        facts.append(f"confirmed by {workaround.confirmed} {'person' if workaround.confirmed == 1 else 'people'}")
    elif not (workaround.pinned or workaround.by_maintainer):
        facts.append("unconfirmed")
    if workaround.failed:
        facts.append(f"failed for {workaround.failed}")
    text = workaround.text if len(workaround.text) <= MAX_QUOTE_LENGTH else "(Too long to quote: follow the link.)"
    caution = f"\n\n⚠️ {workaround.caution}" if workaround.caution else ""
    return f"**A workaround from {source}** ({', '.join(facts)}):\n\n{block_quote(text)}{caution}"


def how_it_ended(match: Match, filed: datetime) -> str:
    when = f"{match.closed_at:%B %Y}" if match.closed_at else ""
    ending = {
        "open": "open but locked, so you can follow it there but not comment" if match.locked else _OPEN,
        "completed": f"closed {when}{_what_fixed_it(match)}",
        "not_planned": f"closed as not planned in {when}",
        "stale": f"closed as stale in {when}, not solved",
        "duplicate": f"closed in {when} as a duplicate of another issue",
        "answered": f"a discussion, answered in {when}",
    }[match.outcome]
    ending += ", and locked" * (match.locked and match.outcome != "open")
    return "; ".join(filter(None, [ending, _what_it_means(match, filed)]))


def _what_fixed_it(match: Match) -> str:
    fix = match.fix or Fix()
    by = f" by {_link_beside(match, 'pull', fix.pull_request)}" if fix.pull_request else ""
    version = f" in {code_span(fix.version)}" if fix.version else ""
    return f", fixed{by}{version}" if by or version else ""


def _what_it_means(match: Match, filed: datetime) -> str | None:
    yours = f"you have {code_span(match.reporters_version or '')}"
    if match.has_the_fix is False and match.fix and match.fix.version:
        return f"{yours}, so upgrade to {code_span(match.fix.version)} or later if it is the same problem"
    if match.has_the_fix:
        return f"{yours}, which should have that fix, so this may be a regression, or another problem"
    if match.outcome == "completed" and match.closed_at and match.closed_at < filed:
        # Answered questions are closed as completed too.
        condition = "if yours is the same" if match.fix else "if it was fixed and yours is the same"
        return f"{condition}, it may be a regression or an old version"
    return (
        f"it may be a regression of {_link_beside(match, 'issues', match.regression_of)}"
        if match.regression_of
        else None
    )


def _matches(verdict: Verdict) -> Iterator[str]:
    for match in verdict.shown:
        title = inline_text(unless_bait(mask_secrets(visible(match.title)), match.url))
        yield f"- {link(match.label, match.url)} {title} ({how_it_ended(match, verdict.created_at)})"
        if match.shared_error:
            found = match.via or match
            has_it = found.error_in or (match.via and found.number)
            holder = f" as the related {_link_beside(found, 'issues', has_it)}" if has_it else ""
            error = code_span(shortened(match.shared_error, MAX_ERROR_LENGTH))
            yield f"  Same error{holder}{_files_with_the_error(found)}: {error} (the cause may differ)"
        elif match.shared_symbol:
            yield f"  Its error names {code_span(match.shared_symbol)} too."
        if match.earlier_reporters > 1:
            yield f"  {_how_many_reported(match)}"


def _files_with_the_error(match: Match) -> str:
    files = {"your": match.our_file, "its": match.their_file}
    named = " and ".join(f"{whose} {code_span(name)}" for whose, name in files.items() if name)
    return named and f", in {named}"


def _how_many_reported(match: Match) -> str:
    """Only the lead's own error shows that they reported what this reporter did."""
    if match.same_error and not (match.error_in or match.via):
        return f"{match.earlier_reporters:,} others reported it before you."
    return f"That {match.kind} has reports from {match.earlier_reporters:,} people."


def unless_bait(title: str, url: str) -> str:
    """Anyone can write a title, and change it after it has been listed."""
    shown = as_shown(title := title[:MAX_TITLE_LENGTH])
    return "(title not shown)" if OPAQUE in brought_in(shown, url) or links_to_download(shown, url) else title


def _link_beside(match: Match, kind: str, number: int) -> str:
    return link(f"{match.repository or ''}#{number}", f"{repository_address(match.url)}/{kind}/{number}")


def _known_issue(known: KnownIssue) -> str:
    """The maintainers wrote this themselves, so it keeps its Markdown."""
    more = f" ({link('more', known.link)})" if known.link else ""
    return f"**This is a known issue**{more}. {known.advice.strip()}"

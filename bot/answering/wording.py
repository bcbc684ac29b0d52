"""The comment that seenit posts on an issue."""

from collections.abc import Iterator
from datetime import datetime

from bot.ingest.marker import Marker, without_marker
from bot.settings.repository import Config, KnownIssue
from models.safe_markdown import as_shown, block_quote, code_span, inline_text, link, shortened, visible
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround
from models.workarounds.outside_code import OPAQUE, brought_in
from models.workarounds.safety import links_to_download
from training_data.records import Issue

MAX_ERROR_LENGTH = 240
MAX_TITLE_LENGTH = 256
MAX_QUOTE_LENGTH = 4000  # only a pin can be this long, and five must fit GitHub's 65,536 characters

OPENING = "This may already be reported:"
UNSURE_OPENING = "Nothing here is a sure match. These are the nearest issues:"
_FOOTER_TEXT = "Not the same problem? Reply `/not-duplicate`."
FOOTER = f"<sub>{_FOOTER_TEXT}</sub>"


def render_comment(issue: Issue, verdict: Verdict, config: Config) -> str | None:
    known = config.advice_for(issue.title, issue.body)
    if not (verdict.listed or known):
        return None
    marker = Marker([match.number for match in verdict.listed], issue.text_digest, verdict.unsure)
    parts = [_known_issue(each) for each in known]
    if verdict.listed:
        parts.append(UNSURE_OPENING if verdict.unsure else config.opening or OPENING)
        parts.append("\n".join(_matches(verdict)))
    parts += map(render_workaround, verdict.workarounds)
    parts.append(FOOTER if config.footer is None else config.footer)
    return f"{marker}\n" + "\n\n".join(filter(None, parts))


def as_read(body: str) -> str:
    """The comment without the HTML that only GitHub understands."""
    return without_marker(body).replace(FOOTER, _FOOTER_TEXT).strip()


def render_workaround(workaround: Workaround) -> str:
    source = link(f"#{workaround.number}", workaround.url)
    if workaround.unchecked:
        return f"**An unchecked suggestion in {source}** ({workaround.created_at:%B %Y}). {workaround.text}"
    facts = [f"{workaround.created_at:%B %Y}"]
    if workaround.pinned:
        facts.append("chosen by a maintainer")
    if workaround.confirmed:
        facts.append(f"confirmed by {workaround.confirmed} {'person' if workaround.confirmed == 1 else 'people'}")
    if workaround.failed:
        facts.append(f"failed for {workaround.failed}")
    text = workaround.text if len(workaround.text) <= MAX_QUOTE_LENGTH else "(Too long to quote: follow the link.)"
    caution = f"\n\n⚠️ {workaround.caution}" if workaround.caution else ""
    return f"**A workaround from {source}** ({', '.join(facts)}):\n\n{block_quote(text)}{caution}"


def how_it_ended(match: Match, filed: datetime) -> str:
    when = f"{match.closed_at:%B %Y}" if match.closed_at else ""
    if match.outcome != "completed":
        return {
            "open": "open, so you can follow it there",
            "not_planned": f"closed as not planned in {when}",
            "stale": f"closed as stale in {when}, not solved",
            "duplicate": f"closed in {when} as a duplicate of another issue",
        }[match.outcome]
    ending = f"closed {when}"
    if match.fix and match.fix.pull_request:
        ending += f", fixed by {_sibling_link(match, 'pull', match.fix.pull_request)}"
    if match.fix and match.fix.version:
        ending += f"{'' if match.fix.pull_request else ', fixed'} in {code_span(match.fix.version)}"
    if match.closed_at and match.closed_at < filed:
        ending += "; if you still see it, it may be a regression or an old version"
    return ending


def _matches(verdict: Verdict) -> Iterator[str]:
    shown_errors = set()
    for match in verdict.listed:
        title = inline_text(_fit_title(match))
        yield f"- {link(f'#{match.number}', match.url)} {title} ({how_it_ended(match, verdict.created_at)})"
        same = "Same error"
        if match.error_in:
            same += f" as its duplicate {_sibling_link(match, 'issues', match.error_in)}"
        if match.shared_error in shown_errors:
            yield f"  {same}."
        elif match.shared_error:
            yield f"  {same}: {code_span(shortened(match.shared_error, MAX_ERROR_LENGTH))}"
            shown_errors.add(match.shared_error)


def _fit_title(match: Match) -> str:
    """Anyone can write a title, and change it after it has been listed."""
    title = mask_secrets(visible(match.title))[:MAX_TITLE_LENGTH]
    is_bait = OPAQUE in brought_in(shown := as_shown(title), match.url) or links_to_download(shown, match.url)
    return "(title not shown)" if is_bait else title


def _sibling_link(match: Match, kind: str, number: int) -> str:
    return link(f"#{number}", f"{match.url.rpartition('/issues/')[0]}/{kind}/{number}")


def _known_issue(known: KnownIssue) -> str:
    """The maintainers wrote this themselves, so it keeps its Markdown."""
    more = f" ({link('more', known.link)})" if known.link else ""
    return f"**This is a known issue**{more}. {known.advice.strip()}"

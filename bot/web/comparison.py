"""Two reports side by side, as `templates/comparison.html` shows them. It needs no database, request or script."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial

from bot.web.plain_text import opening_of, plain_title
from models.errors import Error, extract_errors, shared_root
from models.matching.attached import file_with
from models.matching.later_logs import with_later_logs
from models.matching.weights import shipped_weights
from models.policy import DEFAULT_POLICY, Policy
from models.safe_markdown import shortened, visible
from models.secrets import mask_secrets
from training_data.records import Issue

ERROR_LENGTH = 300

_CLOSED = {"not_planned": "Closed as not planned", "duplicate": "Closed as a duplicate"}
# A match gets the first words whose setting would have spoken on it.
_STRENGTHS = {"quiet": "Strong match", "balanced": "Likely match", "eager": "Possible match"}


@dataclass(frozen=True, slots=True)
class Side:
    number: int
    url: str
    title: str
    state: str
    is_open: bool
    created_at: datetime
    opening: str
    error: str | None
    file: str | None  # the attached one, if the error is only there


@dataclass(frozen=True, slots=True)
class Comparison:
    report: Side
    match: Side
    strength: str | None
    is_likely: bool
    shared_error: str | None
    shared_terms: tuple[str, ...]


def compare(
    report: Issue,
    match: Issue,
    confidence: float | None,
    shared_error: str | None = None,
    shared_terms: Sequence[str] = (),
    *,
    boilerplate: frozenset[int] = frozenset(),
    policy: Policy = DEFAULT_POLICY,
) -> Comparison:
    """With a model's `reading.boilerplate`, the openings also lose the sentences of the tracker's own template."""
    ours, theirs = _errors_in(report, policy), _errors_in(match, policy)
    # Where they share an error that is not the first of both, that one is what a reader wants to compare.
    our_error = (shared_error and shared_root(ours, theirs)) or next(iter(ours), None)
    their_error = (shared_error and shared_root(theirs, ours)) or next(iter(theirs), None)
    thresholds = shipped_weights().thresholds
    is_likely = confidence is not None and confidence >= thresholds["balanced"]
    return Comparison(
        _side(report, our_error, boilerplate, policy),
        _side(match, their_error, boilerplate, policy),
        None if confidence is None else strength_of(confidence, shares_an_error=bool(shared_error)),
        is_likely,
        _as_shown(shared_error) if shared_error else None,
        tuple(term for term in shared_terms if term == mask_secrets(term)),
    )


def strength_of(confidence: float, *, shares_an_error: bool = False) -> str:
    thresholds = shipped_weights().thresholds
    weakest = _STRENGTHS["eager"] if shares_an_error else "Weak match"
    return next((words for setting, words in _STRENGTHS.items() if confidence >= thresholds[setting]), weakest)


def state_of_issue(issue: Issue) -> str:
    if issue.is_discussion:
        return "Answered discussion" if issue.accepted_answer else "Discussion"
    return "Open" if issue.is_open else _CLOSED.get(issue.state_reason or "", "Closed")


def _side(issue: Issue, error: Error | None, boilerplate: frozenset[int], policy: Policy) -> Side:
    return Side(
        number=issue.number,
        url=issue.url,
        title=plain_title(issue.title),
        state=state_of_issue(issue),
        is_open=issue.is_open and not issue.accepted_answer,
        created_at=issue.created_at,
        opening=opening_of(issue.body, boilerplate),
        error=_as_shown(error.text) if error else None,
        file=file_with([error], issue, partial(_errors_in_post, policy)) if error else None,
    )


def _errors_in(issue: Issue, policy: Policy) -> list[Error]:
    errors_in = partial(_errors_in_post, policy)
    issue = with_later_logs(issue, errors_in)
    return errors_in(issue.title, issue.body)


@lru_cache(maxsize=16)  # a report is compared with each of its matches
def _errors_in_post(policy: Policy, title: str, body: str) -> list[Error]:
    return extract_errors(title, body, policy.error_patterns, policy.noise_patterns)


def _as_shown(error: str) -> str:
    return shortened(mask_secrets(visible(error)), ERROR_LENGTH)

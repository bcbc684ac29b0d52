"""What a model takes from the text of a thread. It is most of the work, and depends on no other thread."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from models.ahead import may_run_ahead
from models.errors import Error, extract_errors
from models.errors.headings import with_headings_last
from models.matching.boilerplate import checksum, clip
from models.matching.entries import Traits
from models.matching.fields import Counts, comment_counts, report_counts
from models.matching.later_logs import reporters_comments, with_attached_error
from models.matching.traits import traits_of
from training_data.links import cited_issues
from training_data.marks import Mark, claims_of, find_marks
from training_data.people import is_bot
from training_data.records import Comment, Issue

# To save time, a comment is searched for errors only if it has a code block or a word such as "error:".
_MAY_HOLD_A_LOG = re.compile(r"```|\n    |\n\t|(?:rror|ERROR|atal|anic|xception|ailed)\S{0,8}:")

_extract_errors = may_run_ahead(extract_errors)
_claims_of = may_run_ahead(claims_of)
_comment_counts = may_run_ahead(comment_counts)


@cache
def _code_checksum() -> int:
    """Changes whenever an upgrade may read a post differently."""
    root = Path(__file__).parents[2]
    sources = sorted(file for package in ("models", "training_data") for file in (root / package).rglob("*.py"))
    sources += sorted(file for pattern in ("*.toml", "*.json") for file in (root / "models" / "errors").rglob(pattern))
    return checksum("".join(file.read_text(encoding="utf-8") for file in sources))


@dataclass(frozen=True, slots=True)
class Reading:
    """How a repository's reports are read."""

    boilerplate: frozenset[int] = frozenset()
    error_patterns: tuple[str, ...] = ()
    noise_patterns: tuple[str, ...] = ()
    code: int = field(default_factory=_code_checksum)
    headings: frozenset[str] = frozenset()

    def errors_in(self, title: str, body: str) -> list[Error]:
        return with_headings_last(_extract_errors(title, body, self.error_patterns, self.noise_patterns), self.headings)

    def report(self, issue: Issue) -> tuple[tuple[Error, ...], Counts, Traits]:
        issue = with_attached_error(issue, self.errors_in)
        errors = self.errors_in(issue.title, issue.body)
        return _without_text(errors), *_terms_and_traits(issue.title, issue.body, tuple(errors), self.boilerplate)

    def report_terms(self, issue: Issue, errors: tuple[Error, ...]) -> Counts:
        return _terms(issue.title, with_attached_error(issue, self.errors_in).body, errors, self.boilerplate)

    def digest_of(self, issue: Issue) -> int:
        """Changes with what `report` reads."""
        return checksum(f"{issue.created_at}\n{issue.title}\n{with_attached_error(issue, self.errors_in).body}")

    def comment_terms(self, comment: Comment) -> Counts:
        return _comment_counts(comment.body, tuple(self.errors_of(comment)))

    def errors_of(self, comment: Comment) -> list[Error]:
        return self.errors_in("", clip(comment.body)) if _MAY_HOLD_A_LOG.search(comment.body) else []

    def later_errors(self, issue: Issue) -> tuple[Error, ...]:
        found = map(self.errors_of, reporters_comments(issue))
        return _without_text(next((errors for errors in found if errors and errors[0].specific), []))

    def whole_thread(self, issue: Issue) -> None:
        """Reads what `Model.update` will ask for. For running ahead."""
        self.report(issue)
        marks_in(issue)
        citations_in(issue)
        for comment in indexed_comments(issue):
            self.comment_terms(comment)


def marks_in(issue: Issue) -> list[Mark]:
    return find_marks(issue, _claims_of)


def citations_in(issue: Issue) -> dict[int, float]:
    """When the thread first cited each other issue."""
    posts = reversed((issue, *indexed_comments(issue)))
    return {n: post.created_at.timestamp() for post in posts for n in _cited(post.body, issue.url) if n != issue.number}


@may_run_ahead
def _cited(text: str, issue_url: str) -> tuple[int, ...]:
    return tuple(cited_issues(text, issue_url))


def indexed_comments(issue: Issue) -> list[Comment]:
    return [comment for comment in issue.comments if not (comment.hidden or is_bot(comment))]


@may_run_ahead
def _terms(title: str, body: str, errors: tuple[Error, ...], boilerplate: frozenset[int]) -> Counts:
    return report_counts(title, body, errors, boilerplate)


@may_run_ahead
def _terms_and_traits(
    title: str, body: str, errors: tuple[Error, ...], boilerplate: frozenset[int]
) -> tuple[Counts, Traits]:
    terms = report_counts(title, body, errors, boilerplate)
    return terms, traits_of(title, body, errors, terms)


def _without_text(errors: list[Error]) -> tuple[Error, ...]:
    return tuple(replace(error, text="") for error in errors)

"""What an export leaves out, as far as its own records show, and what seenit lacks for that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# Where `gh issue list` and the REST API stop by default, at the largest page, and in a search.
LIST_LIMITS = (30, 100, 1000)
GH_COMMENT_LIMIT = 100
ENOUGH_TO_EXPECT_A_CLOSED_ONE = 10

_LOSS = "seenit lacks the workarounds, duplicate marks, fixes and logs in them"


@dataclass
class Gaps:
    records: int = 0
    has_first: bool = False
    issues: int = 0
    closed: int = 0
    with_body: int = 0
    with_comments_field: int = 0
    missing_comments: int = 0
    cut_threads: int = 0

    def note_listed(self, record: Mapping[str, Any]) -> None:
        """Pull requests too, since they fill the REST API's pages."""
        self.records += 1
        self.has_first |= record.get("number") == 1

    def note_issue(self, record: Mapping[str, Any], is_open: bool) -> None:
        self.issues += 1
        self.closed += not is_open
        self.with_body += "body" in record
        self.with_comments_field += "comments" in record or "comment_data" in record
        comments = record.get("comments")
        if isinstance(comments, int):  # the REST API gives only a count
            held = record.get("comment_data")
            self.missing_comments += max(comments - (len(held) if isinstance(held, list) else 0), 0)
        elif isinstance(comments, list):
            self.cut_threads += len(comments) == GH_COMMENT_LIMIT

    def warnings(self) -> Iterator[str]:
        if self.records in LIST_LIMITS and not self.has_first:
            cause = f"The export stops at exactly {self.records:,}, as a list does without gh's --limit or --paginate"
            yield f"{cause}. Any issues beyond those cannot be matched."
        if self.issues >= ENOUGH_TO_EXPECT_A_CLOSED_ONE and not self.closed:
            yield "The export has no closed issue, as without --state all. Fixes and most duplicate marks are in those."
        if self.issues and not self.with_body:
            yield "The export has no `body` field, so only titles are compared, and no report's error is found."
        if self.issues and not self.with_comments_field:
            yield f"The export has no `comments` field. Without comments, {_LOSS}."
        if self.missing_comments:
            yield f"The export leaves out {self.missing_comments:,} of the comments that it counts, so {_LOSS}."
        if self.cut_threads:
            cause = f"In {self.cut_threads:,} of the threads the comments stop at {GH_COMMENT_LIMIT}"
            yield f"{cause}, which is all that `gh issue list` gives. Without the later ones, {_LOSS}."

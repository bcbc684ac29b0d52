"""References and duplicate marks that lead from one repository into another."""

import re
from dataclasses import replace
from typing import NamedTuple

from training_data.claims import Claim
from training_data.links import REFERENCE, is_on_site_of, repository_of
from training_data.marks import Mark, claims_of, find_marks
from training_data.records import Issue

_CODE_OR_NUMBER = re.compile(
    r"""
      ^[ ]{0,3}(?P<fence>```|~~~) (?s:.*?) (?:^[ ]{0,3}(?P=fence)|\Z) | ^(?:[ ]{4}|\t).* | `[^`\n]*` | https?://\S+
    | (?<![\w&/="'.-]) (?:\#|GH-) (?P<number>[1-9]\d{0,8})\b
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)


class Reference(NamedTuple):
    repository: str  # OWNER/NAME, in lower case
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @classmethod
    def parse(cls, text: str) -> "Reference":
        """Reads what `str` wrote."""
        repository, _, number = text.partition("#")
        return cls(repository.lower(), int(number))


def cited_elsewhere(text: str, issue_url: str) -> list[Reference]:
    """The issues of other repositories on the same site that `text` names, in order."""
    home, found = (repository_of(issue_url) or "").lower(), []
    for each in REFERENCE.finditer(text):
        name = (each["repository"] or each["url_repository"] or home).lower()
        if name != home and (not each["host"] or is_on_site_of(each["host"], issue_url)):
            found.append(Reference(name, int(each["qualified_number"] or each["url_number"])))
    return list(dict.fromkeys(found))


def qualified(markdown: str, repository: str) -> str:
    """With each "#12" outside code spelt "owner/name#12", so that it means the same in another repository."""
    return _CODE_OR_NUMBER.sub(lambda at: f"{repository}#{at['number']}" if at["number"] else at[0], markdown)


def address_in(repository: str, issue_url: str) -> str:
    """An issue's address as it would be in that repository."""
    return issue_url.replace(f"/{repository_of(issue_url)}/", f"/{repository}/", 1)


def marks_into(repository: str, issue: Issue) -> list[Mark]:
    """The thread's marks whose original is in that repository. They count by the same rules as any other."""

    def read(text: str, issue_url: str) -> tuple[Claim, ...]:
        if repository not in text.lower():
            return ()
        named = {each.number for each in cited_elsewhere(text, issue_url) if each.repository == repository}
        claims = claims_of(qualified(text, "its/own"), address_in(repository, issue_url))
        return tuple(claim for claim in claims if claim.other in named and not claim.this_is_original)

    # Without its number, since the original may have the same one.
    found = find_marks(replace(issue, number=0, duplicate_of=None), read)
    return [replace(mark, duplicate=issue.number) for mark in found]

"""The few things that only GraphQL tells. A server without it costs just these."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from github import GithubException

from bot.github.errors import Unavailable
from bot.github.requester import PAGE_SIZE, StrictRequester, one_line, rate_limited

Ask = Callable[..., Any]  # takes a query and its variables; gives the answer's `repository`, or None

_ORIGINALS = """
query Originals($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { id %s }
}
fragment original on Issue { number duplicateOf { number repository { id } } }
"""

_HIDDEN_COMMENTS = """
query HiddenComments($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      comments(first: 100, after: $after) {
        nodes { fullDatabaseId isMinimized }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}
"""

_CLOSING = """
query Closing($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    id
    issue(number: $number) {
      milestone { title closedAt }
      timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
        nodes {
          ... on ClosedEvent {
            closer {
              ... on PullRequest { number mergedAt mergeCommit { oid } repository { id } }
              ... on Commit { oid committedDate repository { id } }
            }
          }
        }
      }
    }
  }
}
"""

_DELETED_COMMENTS = """
query DeletedComments($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      timelineItems(last: 100, itemTypes: [COMMENT_DELETED_EVENT]) {
        nodes { ... on CommentDeletedEvent { actor { login } deletedCommentAuthor { login } } }
      }
    }
  }
}
"""

_LASTING_ERRORS = frozenset({"NOT_FOUND", "FORBIDDEN", "INSUFFICIENT_SCOPES", "undefinedField"})


class Change(NamedTuple):
    """A merged pull request, or a commit."""

    pull_request: int | None
    commit: str | None
    at: datetime


class Closing(NamedTuple):
    change: Change | None  # None if it was closed by hand or from another repository, or the token may not see it
    milestone: str | None
    milestone_closed_at: datetime | None


def duplicate_originals(ask: Ask, numbers: Iterable[int]) -> dict[int, int]:
    wanted = sorted(set(numbers))
    originals = {}
    for start in range(0, len(wanted), PAGE_SIZE):
        batch = wanted[start : start + PAGE_SIZE]
        fields = " ".join(f"i{number:d}: issue(number: {number:d}) {{ ...original }}" for number in batch)
        repository = ask(_ORIGINALS % fields)
        if repository is None:
            break
        for number in batch:
            original = (repository.get(f"i{number}") or {}).get("duplicateOf")
            if original and original["repository"]["id"] == repository["id"]:
                originals[number] = original["number"]
    return originals


def hidden_comments(ask: Ask, number: int) -> set[int]:
    hidden: set[int] = set()
    after = None
    while issue := (ask(_HIDDEN_COMMENTS, number=number, after=after) or {}).get("issue"):
        comments = issue["comments"]
        hidden.update(int(node["fullDatabaseId"]) for node in comments["nodes"] if node and node["isMinimized"])
        if not comments["pageInfo"]["hasNextPage"]:
            break
        after = comments["pageInfo"]["endCursor"]
    return hidden


def closing(ask: Ask, number: int) -> Closing | None:
    repository = ask(_CLOSING, number=number) or {}
    if not (issue := repository.get("issue")):
        return None
    events = issue["timelineItems"]["nodes"] or [None]
    closer, milestone = (events[-1] or {}).get("closer") or {}, issue["milestone"] or {}
    change = None
    if closer.get("repository") == {"id": repository["id"]}:
        at = _time(closer.get("mergedAt") or closer.get("committedDate"))
        change = Change(closer.get("number"), (closer.get("mergeCommit") or closer).get("oid"), at) if at else None
    return Closing(change, milestone.get("title"), _time(milestone.get("closedAt")))


def authors_of_deleted_comments(ask: Ask, number: int) -> set[str]:
    """Of those that someone else deleted. Here a bot's login has no "[bot]"."""
    issue = (ask(_DELETED_COMMENTS, number=number) or {}).get("issue")
    events = filter(None, issue["timelineItems"]["nodes"] or ()) if issue else ()
    return {
        author["login"] for event in events if (author := event["deletedCommentAuthor"]) and author != event["actor"]
    }


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def query_repository(requester: StrictRequester, full_name: str, query: str, variables: dict[str, object]) -> Any:
    """The query's `repository`, without the parts that this server or these credentials can't give."""
    owner, _, name = full_name.partition("/")
    try:
        _, answer = requester.graphql_query(query, {"owner": owner, "name": name, **variables})
    except GithubException as failure:  # raised for any error, even beside a partial answer
        answer = failure.data
        for error in answer["errors"]:
            kind = str(error.get("type") or (error.get("extensions") or {}).get("code"))
            if kind.startswith("RATE_LIMIT"):
                raise rate_limited(failure) from None
            if kind not in _LASTING_ERRORS:
                raise Unavailable(f"GitHub's GraphQL API failed: {one_line(error.get('message', ''))}") from None
    return (answer.get("data") or {}).get("repository")

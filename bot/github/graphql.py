"""The two things that only GraphQL tells. A server without it costs just these."""

from collections.abc import Callable, Iterable
from typing import Any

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

_LASTING_ERRORS = frozenset({"NOT_FOUND", "FORBIDDEN", "INSUFFICIENT_SCOPES", "undefinedField"})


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

"""The two things that only GraphQL tells. A server without it costs just these."""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.github.errors import Forbidden, NotFound, Unavailable
from bot.github.paging import PAGE_SIZE
from bot.github.requester import Request, one_line, rate_limited
from bot.github.routes import Routes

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


def duplicate_originals(routes: Routes, numbers: Iterable[int]) -> dict[int, int]:
    wanted = sorted(set(numbers))
    originals = {}
    for start in range(0, len(wanted), PAGE_SIZE):
        batch = wanted[start : start + PAGE_SIZE]
        fields = " ".join(f"i{number:d}: issue(number: {number:d}) {{ ...original }}" for number in batch)
        repository = _ask_repository(routes, _ORIGINALS % fields)
        if repository is None:
            break
        for number in batch:
            original = (repository.get(f"i{number}") or {}).get("duplicateOf")
            if original and original["repository"]["id"] == repository["id"]:
                originals[number] = original["number"]
    return originals


def hidden_comments(routes: Routes, number: int) -> set[int]:
    hidden: set[int] = set()
    after = None
    while issue := (_ask_repository(routes, _HIDDEN_COMMENTS, number=number, after=after) or {}).get("issue"):
        comments = issue["comments"]
        hidden.update(int(node["fullDatabaseId"]) for node in comments["nodes"] if node and node["isMinimized"])
        if not comments["pageInfo"]["hasNextPage"]:
            break
        after = comments["pageInfo"]["endCursor"]
    return hidden


def _ask_repository(routes: Routes, query: str, **variables: object) -> Any:
    """The query's `repository`, or None where this server or these credentials can't answer it."""
    if routes.session.credentials.is_anonymous:
        return None
    owner, _, name = routes.name.partition("/")
    body = {"query": query, "variables": {"owner": owner, "name": name, **variables}}
    try:
        response = routes.send(Request("POST", routes.session.transport.graphql_url, body=body), follow=True)
    except (NotFound, Forbidden):
        return None
    for error in response.data.get("errors") or ():  # they come with status 200
        if _kind(error).startswith("RATE_LIMIT"):
            raise rate_limited(response.headers)
        if _kind(error) not in _LASTING_ERRORS:
            raise Unavailable(f"GitHub's GraphQL API failed: {one_line(error.get('message', ''))}")
    return (response.data.get("data") or {}).get("repository")


def _kind(error: Mapping[str, Any]) -> str:
    return str(error.get("type") or (error.get("extensions") or {}).get("code"))

"""What is asked of GraphQL about a discussion, and its answers as seenit's records."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from training_data.github_json import parse_comment, parse_issue
from training_data.records import Comment, Issue

Node = dict[str, Any]

_PAGE_INFO = "pageInfo { hasNextPage endCursor }"
# Every forum has a category, so none means that GitHub hides what it would otherwise refuse.
_ACCESS = "hasDiscussionsEnabled discussionCategories(first: 1) { nodes { slug } }"
_POST = """id databaseId url body createdAt lastEditedAt authorAssociation author { __typename login }
  reactionGroups { content reactors { totalCount } }"""
_REPLY = f"fragment reply on DiscussionComment {{ {_POST} isMinimized deletedAt }}"
_COMMENT = f"""{_REPLY}
fragment comment on DiscussionComment {{ ...reply replies(first: 10) {{ nodes {{ ...reply }} {_PAGE_INFO} }} }}"""
# 271 nodes at most, so a page of discussions is far below GitHub's limit of 500,000.
_DISCUSSION = f"""{_COMMENT}
fragment discussion on Discussion {{
  {_POST} number title updatedAt closedAt stateReason locked
  labels(first: 50) {{ nodes {{ name }} }}
  category {{ name slug isAnswerable }}
  answer {{ databaseId }} answerChosenAt answerChosenBy {{ __typename login }}
  comments(first: 20) {{ nodes {{ ...comment }} {_PAGE_INFO} }}
}}"""

LATEST = f"""
query LatestDiscussions($owner: String!, $name: String!, $count: Int!, $after: String) {{
  rateLimit {{ remaining }}
  repository(owner: $owner, name: $name) {{
    {_ACCESS}
    discussions(first: $count, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      nodes {{ ...discussion }} {_PAGE_INFO}
    }}
  }}
}}
{_DISCUSSION}"""

NUMBERED = f"""
query NumberedDiscussions($owner: String!, $name: String!) {{
  repository(owner: $owner, name: $name) {{ {_ACCESS} %s }}
}}
{_DISCUSSION}"""

CATEGORIES = """
query DiscussionCategories($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    hasDiscussionsEnabled
    discussionCategories(first: 100) { nodes { name slug } }
  }
}"""

CONVERSION = """
query Conversion($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      timelineItems(last: 1, itemTypes: [CONVERTED_TO_DISCUSSION_EVENT]) { nodes { __typename } }
    }
  }
}"""

# Each of these three calls its connection `items`.
MORE_COMMENTS = f"""
query MoreComments($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on Discussion {{ items: comments(first: 100, after: $after) {{ nodes {{ ...comment }} {_PAGE_INFO} }} }}
  }}
}}
{_COMMENT}"""

MORE_REPLIES = f"""
query MoreReplies($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on DiscussionComment {{ items: replies(first: 100, after: $after) {{ nodes {{ ...reply }} {_PAGE_INFO} }} }}
  }}
}}
{_REPLY}"""

REACTIONS = f"""
query Reactions($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on Reactable {{
      items: reactions(first: 100, after: $after) {{ nodes {{ content user {{ login }} }} {_PAGE_INFO} }}
    }}
  }}
}}"""

ADD_COMMENT = f"""
mutation AddComment($id: ID!, $body: String!) {{
  addDiscussionComment(input: {{discussionId: $id, body: $body}}) {{ comment {{ ...reply }} }}
}}
{_REPLY}"""

EDIT_COMMENT = """
mutation EditComment($id: ID!, $body: String!) {
  updateDiscussionComment(input: {commentId: $id, body: $body}) { clientMutationId }
}"""

DELETE_COMMENT = "mutation DeleteComment($id: ID!) { deleteDiscussionComment(input: {id: $id}) { clientMutationId } }"

REACT = """
mutation React($id: ID!, $content: ReactionContent!) {
  addReaction(input: {subjectId: $id, content: $content}) { clientMutationId }
}"""


def discussion_in(node: Node, comments: Iterable[Comment], repository: str) -> Issue:
    labels = [label for label in (node["labels"] or {}).get("nodes") or () if label]
    thread = replace(
        parse_issue(_as_rest(node, repository) | {"labels": labels, "comments": None}),
        kind="discussion",
        category=node["category"]["name"],
        category_slug=node["category"]["slug"],
        comments=tuple(sorted(comments, key=lambda comment: (comment.created_at, comment.id))),
    )
    is_answered = node["category"]["isAnswerable"] and node["answer"] and node["answerChosenAt"]
    if not is_answered or thread.state_reason == "outdated":  # whoever closed it so has taken the answer back
        return thread
    return replace(
        thread,
        answer_id=node["answer"]["databaseId"],
        accepted_at=datetime.fromisoformat(node["answerChosenAt"]),
        accepted_by=_login(node["answerChosenBy"]),
    )


def comment_in(node: Node, repository: str, reply_to: int | None = None) -> Comment:
    """Its time of update is that of its text, since accepting a comment is no edit of it."""
    comment = parse_comment(_as_rest(node, repository) | {"updatedAt": node["lastEditedAt"]}, "")
    return replace(comment, reply_to=reply_to)


def _as_rest(node: Node, repository: str) -> Node:
    # An organisation's discussions have addresses that do not name the repository which holds them.
    url = re.sub(r"/orgs/[^/]+(?=/discussions/)", f"/{repository}", node["url"], count=1)
    return node | {"id": node["databaseId"], "url": url, "author": _login(node["author"])}


def _login(actor: Node | None) -> str | None:
    """As REST and the webhooks spell it."""
    if actor is None:
        return None
    login = str(actor["login"])
    return f"{login.removesuffix('[bot]')}[bot]" if actor["__typename"] == "Bot" else login

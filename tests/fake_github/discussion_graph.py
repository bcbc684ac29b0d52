"""Answers GraphQL about discussions. It follows a query's selections, so it sends only what is asked for."""

from functools import lru_cache

from graphql import FieldNode, FragmentSpreadNode, OperationDefinitionNode, parse, value_from_ast_untyped

from tests.fake_github.discussions import CATEGORIES

_parsed = lru_cache(64)(parse)


class GraphError(Exception):
    """Its arguments are GitHub's name for the error, and the message."""


def run(fake, login, query, variables):
    definitions, errors = _parsed(query).definitions, []
    fragments = {each.name.value: each for each in definitions if not isinstance(each, OperationDefinitionNode)}

    def select(value, selections):
        if value is None or selections is None:
            return value
        if isinstance(value, list):
            return [select(each, selections) for each in value]
        found = {}
        for each in selections.selections:
            if isinstance(each, FieldNode):
                found[(each.alias or each.name).value] = select(resolve(value, each), each.selection_set)
            else:
                fragment = fragments[each.name.value] if isinstance(each, FragmentSpreadNode) else each
                found |= select(value, fragment.selection_set)
        return found

    def resolve(parent, field):
        value = parent[field.name.value]
        arguments = {each.name.value: value_from_ast_untyped(each.value, variables) for each in field.arguments or ()}
        try:
            return value(**arguments) if callable(value) else value
        except GraphError as error:
            errors.append({"type": error.args[0], "message": error.args[1]})
            return None

    [operation] = [each for each in definitions if isinstance(each, OperationDefinitionNode)]
    data = select(_root(fake, login), operation.selection_set)
    return {"data": data} | ({"errors": errors} if errors else {})


def _root(fake, login):
    def repository(owner, name):
        return _Graph(next(repo for repo in fake.repositories if repo.name == f"{owner}/{name}")).repository()

    def find(node_id, needs="read"):
        repository_id, _, post_id = node_id.removeprefix("D_").partition("_")
        graph = _Graph(next(repo for repo in fake.repositories if repo.id == int(repository_id)))
        graph.require(needs)
        return graph, graph.post_with(int(post_id))

    def node(**given):
        graph, post = find(given["id"])
        return graph.discussion(post["number"]) if "number" in post else graph.comment(post)

    def add(**given):
        graph, thread = find(given["input"]["discussionId"], "write")
        if thread["locked"]:
            raise GraphError("FORBIDDEN", "The discussion is locked")
        said = graph.forum.say(thread["number"], given["input"]["body"], login)
        return {"comment": graph.comment(said.payload["comment"])}

    def update(**given):
        graph, comment = find(given["input"]["commentId"], "write")
        graph.forum.edit_comment(comment["id"], given["input"]["body"])
        return {"clientMutationId": None}

    def delete(**given):
        graph, comment = find(given["input"]["id"], "write")
        graph.forum.delete_comment(comment["id"])
        return {"clientMutationId": None}

    def react(**given):
        graph, post = find(given["input"]["subjectId"], "write")
        graph.forum.react(post["id"], given["input"]["content"], login)
        return {"clientMutationId": None}

    return {
        "rateLimit": {"remaining": fake.points_left},
        "repository": repository,
        "node": node,
        "addDiscussionComment": add,
        "updateDiscussionComment": update,
        "deleteDiscussionComment": delete,
        "addReaction": react,
    }


class _Graph:
    def __init__(self, repo):
        self._repo, self.forum = repo, repo.discussions

    def require(self, access):
        if self.forum.access not in (access, "write"):
            raise GraphError("FORBIDDEN", "Resource not accessible by integration")

    def post_with(self, post_id):
        posts = (*self.forum.threads.values(), *self.forum.comments.values())
        if post := next((each for each in posts if each["id"] == post_id), None):
            return post
        raise GraphError("NOT_FOUND", "Could not resolve to a node")

    def repository(self):
        def issue(number):
            events = [{"__typename": "ConvertedToDiscussionEvent"}] * (number in self.forum.converted)
            return {"timelineItems": lambda **_: {"nodes": events}}

        def categories(first):
            self.require("read")
            return {"nodes": CATEGORIES[:first]}

        if self.forum.access == "hidden":
            empty = {"discussions": _connection([]), "discussionCategories": _connection([]), "discussion": None}
            return empty | {"hasDiscussionsEnabled": self.forum.enabled, "issue": issue}
        return {
            "hasDiscussionsEnabled": self.forum.enabled,
            "discussions": self.latest,
            "discussion": self.discussion,
            "discussionCategories": categories,
            "issue": issue,
        }

    def latest(self, first, after, **_):
        """A cursor is a place in the order, so it outlives a change to the discussion that it came from."""
        self.require("read")
        places = sorted((f"{each['updated_at']}/{n:09}" for n, each in self.forum.threads.items()), reverse=True)
        places = [place for place in places if after is None or place < after]
        nodes = [self.discussion(int(place[-9:])) for place in places[:first]]
        end = places[len(nodes) - 1] if nodes else None
        return {"nodes": nodes, "pageInfo": {"hasNextPage": len(places) > first, "endCursor": end}}

    def discussion(self, number):
        self.require("read")
        if number not in self.forum.threads or number in self.forum.lagging:
            raise GraphError("NOT_FOUND", f"Could not resolve to a Discussion with the number of {number}.")
        thread = self.forum.threads[number]
        answer_id, chooser, chosen_at = self.forum.accepted.get(number, (None, None, None))
        return self._post(thread) | {
            "number": number,
            "title": thread["title"],
            "updatedAt": thread["updated_at"],
            "closedAt": thread["updated_at"] if thread["state"] == "closed" else None,
            "stateReason": thread["state_reason"] and thread["state_reason"].upper(),
            "locked": thread["locked"],
            "labels": _connection([]),
            "category": thread["category"] | {"isAnswerable": thread["category"]["is_answerable"]},
            "answer": answer_id and {"databaseId": answer_id},
            "answerChosenAt": chosen_at,
            "answerChosenBy": chooser and _actor(chooser),
            "comments": self._under(number, None),
        }

    def comment(self, comment):
        return self._post(comment) | {
            "isMinimized": comment["id"] in self.forum.hidden,
            "deletedAt": comment["updated_at"] if comment["id"] in self.forum.blanks else None,
            "replies": self._under(self._repo.number_of(comment), comment["id"]),
        }

    def _under(self, number, parent_id):
        def page(**where):
            found = [each for each in self.forum.thread(number) if each["parent_id"] == parent_id]
            return _connection(list(map(self.comment, found)))(**where)

        return page

    def _post(self, post):
        given, tally = sorted(self.forum.reactions.get(post["id"], ())), self.forum.tally(post["id"])
        return {
            "id": f"D_{self._repo.id}_{post['id']}",
            "databaseId": post["id"],
            "url": post["html_url"],
            "body": post["body"],
            "createdAt": post["created_at"],
            "lastEditedAt": self.forum.edited_at.get(post["id"]),
            "authorAssociation": post["author_association"],
            "author": _actor(post["user"]["login"]),
            "reactionGroups": [{"content": each, "reactors": {"totalCount": n}} for each, n in tally.items()],
            "reactions": _connection([{"content": content, "user": {"login": by}} for by, content in given]),
        }


def _actor(login):
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def _connection(nodes):
    def page(first, after=None, **_):
        assert 1 <= first <= 100, "GitHub refuses a larger page"
        start = int(after or 0)
        info = {"hasNextPage": start + first < len(nodes), "endCursor": str(start + first)}
        return {"nodes": nodes[start : start + first], "pageInfo": info}

    return page

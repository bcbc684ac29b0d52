"""The part of GitHub's API that seenit uses."""

import base64
import re
from bisect import bisect_left
from operator import itemgetter
from urllib.parse import urlencode

from flask import Blueprint, abort, current_app, g, jsonify, request

from tests.fake_github import discussion_graph
from tests.fake_github.state import stamp, user

api = Blueprint("api", __name__)
R = "/repos/<owner>/<repo>"


def fake():
    return current_app.config["FAKE"]


@api.url_value_preprocessor
def take_repository_name(_, values):
    g.name = f"{values.pop('owner')}/{values.pop('repo')}" if "owner" in values else None


def is_shown(repo):
    """A private repository is hidden from strangers and from other installations."""
    is_stranger = not request.headers.get("Authorization") or g.installation_id not in (None, repo.installation_id)
    return not (repo.private and is_stranger)


@api.before_request
def find_repository():
    if g.name is None:
        return None
    known = [(repo.name, repo) for repo in fake().repositories]
    known += [(name, repo) for repo in fake().repositories for name in repo.old_names]
    g.repo = next((repo for name, repo in known if name.lower() == g.name.lower() and is_shown(repo)), None) or abort(
        404
    )
    if g.repo.name.lower() != g.name.lower():
        location = request.full_path.rstrip("?").replace(f"/repos/{g.name}", f"/repositories/{g.repo.id}")
        return {"message": "Moved"}, 301 if request.method == "GET" else 307, {"Location": fake().url + location}
    number = request.view_args.get("number")
    is_pull = "pull_request" in g.repo.issues.get(number, ())
    if is_pull and (g.login or "").endswith("[bot]"):  # neither the App nor the workflow asks to read pull requests
        abort(403, "Resource not accessible by integration")
    if not (g.repo.has_issues or is_pull) and request.view_args.keys() & {"number", "comment_id"}:
        abort(410, "Issues are disabled for this repo")
    if number is not None and number not in g.repo.issues:
        return (
            {"message": "Not here"},
            g.repo.gone.get(number, 404),
            {"Location": f"{fake().url}/repositories/1/issues/1"},
        )
    return None


def paged(items):
    size, page = min(request.args.get("per_page", 30, int), 100), request.args.get("page", 1, int)
    if page * size > fake().page_cap:
        abort(422, "Pagination with the page parameter is not supported for large datasets")
    response = jsonify(items[(page - 1) * size : page * size])
    if page * size < len(items):
        response.headers["Link"] = f'<{request.base_url}?{urlencode({**request.args, "page": page + 1})}>; rel="next"'
    return response


def listed(posts):
    with g.repo.lock:
        found = sorted(posts.values(), key=itemgetter("updated_at"))
    if not g.repo.has_issues:
        found = [post for post in found if "/pull/" in post["html_url"]]
    found = found[bisect_left(found, request.args.get("since", ""), key=itemgetter("updated_at")) :]
    if request.args.get("sort", "created") == "created":
        found.sort(key=itemgetter("created_at"))
    return paged(found[::-1] if request.args.get("direction") == "desc" else found)


@api.get("/user")
def me():
    return user(g.login) if not g.login.endswith("[bot]") else abort(403, "Resource not accessible by integration")


@api.get("/app")
def app():
    return fake().app


@api.get("/app/hook/config")
def hook():
    return {"url": fake().webhook_url, "content_type": "json"}


@api.get("/app/hook/deliveries")
def deliveries():
    return paged([{"status_code": status} for status in reversed(fake().delivery_statuses)])


@api.get("/app/installations")
def installations():
    return paged([{"id": each} for each in sorted({repo.installation_id for repo in fake().repositories} - {None})])


@api.post("/app/installations/<int:installation_id>/access_tokens")
def grant(installation_id):
    if all(repo.installation_id != installation_id for repo in fake().repositories):
        abort(404)
    return {"token": fake().new_installation_token(installation_id), "expires_at": stamp(-fake().token_life_days)}, 201


@api.get("/installation/repositories")
def installed():
    found = [repo.json() for repo in fake().repositories if repo.installation_id == g.installation_id]
    return {"total_count": len(found), "repositories": found}


@api.post("/app-manifests/<code>/conversions")
def convert(code):
    keys = {"pem": fake().private_key, "webhook_secret": "from-the-manifest"}
    if code not in fake().manifest_codes:
        abort(404)
    fake().manifest_codes.remove(code)  # each works once
    return fake().app | keys, 201


@api.get("/repositories/<int:repository_id>")
def by_id(repository_id):
    found = (repo.json() for repo in fake().repositories if repo.id == repository_id and is_shown(repo))
    return next(found, None) or abort(404)


@api.get("/repositories/<int:repository_id>/installation")
def installation_by_id(repository_id):
    return {"id": next(repo.installation_id for repo in fake().repositories if repo.id == repository_id) or abort(404)}


@api.get(R)
def repository():
    return g.repo.json()


@api.get(f"{R}/installation")
def installation():
    return {"id": g.repo.installation_id or abort(404)}


@api.get(f"{R}/contents/<path:path>")
def contents(path):
    if g.repo.settings_forbidden:
        abort(403, "Resource not accessible by integration")
    if g.repo.settings is None or path != ".github/seenit.yml":
        abort(404)
    data = g.repo.settings if isinstance(g.repo.settings, bytes) else g.repo.settings.encode()
    return {"type": "file", "encoding": "base64", "content": base64.encodebytes(data).decode()}


@api.get(f"{R}/collaborators/<login>/permission")
def permission(login):
    role = g.repo.roles.get(login, "read")
    base = g.repo.custom_roles.get(role, role)
    ladder = {"read": "pull", "triage": "triage", "write": "push", "maintain": "maintain", "admin": "admin"}
    held = ["none", *ladder].index(base)
    return {
        "permission": {"triage": "read", "maintain": "write"}.get(base, base),
        "role_name": role,
        "user": user(login) | {"permissions": {flag: step < held for step, flag in enumerate(ladder.values())}},
    }


@api.get(f"{R}/issues")
def issues():
    wanted = request.args.get("state", "open")
    return listed(
        g.repo.issues if wanted == "all" else {n: i for n, i in g.repo.issues.items() if i["state"] == wanted}
    )


@api.get(f"{R}/issues/comments")
def all_comments():
    return listed(g.repo.comments)


@api.get(f"{R}/issues/<int:number>")
def issue(number):
    return g.repo.issues[number]


@api.patch(f"{R}/issues/<int:number>")
def change_issue(number):
    wish = request.json
    if wish["state"] == "open":
        g.repo.reopen(number)
    elif g.repo.issues[number]["state"] == "open":
        originals = (each["number"] for each in g.repo.issues.values() if each["id"] == wish.get("duplicate_issue_id"))
        g.repo.close(number, wish.get("state_reason"), next(originals, None), g.login)
    return g.repo.issues[number]


@api.get(f"{R}/issues/<int:number>/comments")
def comments(number):
    return paged(g.repo.thread(number))


@api.post(f"{R}/issues/<int:number>/comments")
def create_comment(number):
    if g.repo.issues[number].get("locked"):
        abort(403, "Unable to create comment because issue is locked.")
    if len(request.json["body"]) > 65_536:
        abort(422, "Body is too long (maximum is 65536 characters)")
    return g.repo.say(number, request.json["body"], g.login).payload["comment"], 201


@api.route(f"{R}/issues/comments/<int:comment_id>", methods=["PATCH", "DELETE"])
def change_comment(comment_id):
    if comment_id not in g.repo.comments:
        abort(404)
    if request.method == "PATCH":
        return g.repo.edit_comment(comment_id, request.json["body"]).payload["comment"]
    g.repo.delete_comment(comment_id, g.login)
    return "", 204


@api.route(f"{R}/issues/comments/<int:comment_id>/reactions", methods=["GET", "POST"])
def reactions(comment_id):
    given = g.repo.reactions.setdefault(comment_id, set()) if comment_id in g.repo.comments else abort(404)
    if request.method == "GET":
        return paged([{"user": user(login), "content": content} for login, content in sorted(given)])
    given.add((g.login, request.json["content"]))
    return {"user": user(g.login), "content": request.json["content"]}, 201


@api.post(f"{R}/issues/<int:number>/labels")
def add_labels(number):
    present = {label["name"] for label in g.repo.issues[number]["labels"]}
    names = [name for name in request.json["labels"] if name not in present]
    g.repo.issues[number]["labels"] = [*g.repo.issues[number]["labels"], *({"name": name} for name in names)]
    return g.repo.issues[number]["labels"]


@api.delete(f"{R}/issues/<int:number>/labels/<path:name>")
def remove_label(number, name):
    g.repo.drop_label(number, name)
    return g.repo.issues[number]["labels"]


@api.get(f"{R}/issues/<int:number>/events")
def issue_events(number):
    return paged(g.repo.issue_events.get(number, []))


@api.get(f"{R}/releases")
def releases():
    return paged(g.repo.releases)


@api.get(f"{R}/compare/<path:basehead>")
def compare(basehead):
    tag, _, commit = basehead.partition("...")
    if tag not in g.repo.tags or commit not in g.repo.commits:
        abort(404)
    return {"status": "behind" if commit in g.repo.tags[tag] else "diverged"}


def closing(repo, number):
    if number not in repo.issues:
        return None
    issue = repo.issues[number]
    milestone = issue.get("milestone")
    return {
        "milestone": milestone and {"title": milestone["title"], "closedAt": milestone.get("closed_at")},
        "timelineItems": {"nodes": [{"closer": repo.closers.get(number)}] if issue["closed_at"] else []},
    }


@api.post("/graphql")
def graphql():
    query, given = request.json["query"], request.json["variables"]
    if re.match(r"\s*(query|mutation) \w", query) and re.search("discussion|react", query, re.IGNORECASE):
        return discussion_graph.run(fake(), g.login, query, given)
    repo = next(repo for repo in fake().repositories if repo.name == f"{given['owner']}/{given['name']}")
    if "isMinimized" in query:
        nodes = [
            {"fullDatabaseId": str(c["id"]), "isMinimized": c["id"] in repo.hidden}
            for c in repo.thread(given["number"])
        ]
        found = {"issue": {"comments": {"nodes": nodes, "pageInfo": {"hasNextPage": False, "endCursor": None}}}}
    elif "COMMENT_DELETED_EVENT" in query:
        nodes = [
            {"actor": {"login": by}, "deletedCommentAuthor": author and {"login": author.removesuffix("[bot]")}}
            for number, by, author in repo.deleted_comments
            if number == given["number"]
        ]
        found = {"issue": {"timelineItems": {"nodes": nodes}}}
    elif "CLOSED_EVENT" in query:
        found = {"id": f"R_{repo.id}", "issue": closing(repo, given["number"])}
    else:
        found = {"id": f"R_{repo.id}"}
        for alias, number in re.findall(r"(\w+): issue\(number: (\d+)\)", query):
            original = repo.duplicate_of.get(int(number))
            found[alias] = {
                "number": int(number),
                "duplicateOf": original and {"number": original, "repository": {"id": found["id"]}},
            }
    return {"data": {"repository": found}}

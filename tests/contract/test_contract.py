"""Holds seenit and its fake GitHub to GitHub's published descriptions, and to an emulator that others wrote.

`npm install --no-package-lock` in this folder fetches them.
"""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
import requests
from graphql import build_schema, execute, parse, validate
from jsonschema import Draft4Validator
from sqlalchemy import select

from bot.answering.reactions import poll_reactions
from bot.github import discussion_json
from bot.hosting.manifest import manifest
from bot.ingest.fixes import learn_fix
from bot.store.tables import Job
from tests.fake_github.state import Event
from tests.harness import SECRET, WATCHER_REPORT, eventually, free_port, number_of

HERE = Path(__file__).parent
OCTOKIT = HERE / "node_modules" / "@octokit"
pytestmark = pytest.mark.skipif(not OCTOKIT.is_dir(), reason="needs `npm install` in tests/contract")


@cache
def description():
    return json.loads((OCTOKIT / "openapi/generated/api.github.com.json").read_text(encoding="utf-8"))


@cache
def graph_schema():
    return build_schema((OCTOKIT / "graphql-schema/schema.graphql").read_text(encoding="utf-8"), assume_valid=True)


def resolved(node):
    while "$ref" in node:
        _, *path = node["$ref"].split("/")
        node = description()
        for part in path:
            node = node[part]
    return node


def operation_for(method, path):
    """The most literal of the documented paths that fit."""
    fitting = [
        (template.count("{"), operations[method.lower()])
        for template, operations in description()["paths"].items()
        if method.lower() in operations
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template.replace("{path}", ".+")), path)
    ]
    assert fitting, f"GitHub documents no {method} {path}"
    return min(fitting, key=lambda pair: pair[0])[1]


def departures(value, schema, where=""):
    """The fake sends only the fields that seenit reads. Each must be one that GitHub documents, of that type."""
    schema = resolved(schema)
    if value is None:
        return [] if schema.get("nullable") or "anyOf" in schema else [f"{where} is never null"]
    if options := schema.get("oneOf") or schema.get("anyOf"):
        return min((departures(value, option, where) for option in options), key=len)
    if "allOf" in schema:
        properties = {
            key: each for part in schema["allOf"] for key, each in resolved(part).get("properties", {}).items()
        }
        schema = {"type": "object", "properties": properties}
    if isinstance(value, dict) and "properties" in schema:
        known = dict.fromkeys(value, extra) if isinstance(extra := schema.get("additionalProperties"), dict) else {}
        known |= schema["properties"]
        return [
            fault
            for key in value
            for fault in (
                departures(value[key], known[key], f"{where}.{key}") if key in known else [f"{where}.{key} is unknown"]
            )
        ]
    if isinstance(value, list) and "items" in schema:
        return [fault for item in value for fault in departures(item, schema["items"], where)]
    plain = {key: schema[key] for key in ("type", "enum") if key in schema}
    return [f"{where}: {error.message}" for error in Draft4Validator(plain).iter_errors(value)]


def test_the_comparison_notices_a_departure():
    schema = {"$ref": "#/components/schemas/issue"}
    assert len(departures({"number": "1", "colour": "red", "title": None, "user": {"login": "x"}}, schema)) == 3


def test_every_exchange_of_a_busy_day_fits_the_description(make_bot, github, repo, as_app):
    repo.settings = "label: seen"
    bot = make_bot(**as_app)
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    poll_reactions(bot.service.mirror(bot.repository()))
    bot.send(repo.edit_comment(302, "As a workaround, run `teapot serve --poll`."))
    bot.send(repo.say(number, "/duplicate #3", "triager"))
    bot.sync()
    bot.send(repo.say(number, "/not-duplicate", "triager"))
    fixed = repo.fix(3, pull_request=40)
    repo.release("v9.1.0")
    bot.send(fixed)
    learn_fix(bot.service.mirror(bot.repository()), 3)
    assert bot.thread(3).release == "v9.1.0"
    list(bot.service.github.installed_repositories())
    bot.service.github.webhook_config()
    github.delivery_statuses.append(202)
    assert bot.service.github.last_delivery_status() == 202
    assert not bot.service.mirror(bot.repository()).remote.had_my_comment_deleted(number)

    rest = [each for each in github.log if each.path != "/graphql"]
    assert len({operation_for(each.method, each.path)["operationId"] for each in rest}) >= 20
    for each in rest:
        operation = operation_for(each.method, each.path)
        parameters = {resolved(p)["name"]: resolved(resolved(p)["schema"]) for p in operation.get("parameters", ())}
        assert all(
            name in parameters and value in parameters[name].get("enum", [value]) for name, value in each.query.items()
        ), each
        if each.body:
            assert departures(each.body, operation["requestBody"]["content"]["application/json"]["schema"]) == [], (
                each.path
            )
        if each.answer and each.status < 300:
            schema = resolved(operation["responses"][str(each.status)])["content"]["application/json"]["schema"]
            assert departures(each.answer, schema) == [], each.path

    queries = {each.body["query"] for each in github.log if each.path == "/graphql"}
    assert [validate(graph_schema(), parse(query)) for query in queries] == [[]] * 5


def test_every_query_and_mutation_of_discussions_fits_the_schema_and_so_do_the_fakes_answers(bot, github, repo):
    forum, source = repo.discussions, bot.service.mirror(bot.repository()).remote.discussions
    number = bot.send(forum.convert(3))
    comments = [forum.say(number, "A comment").payload["comment"]["id"] for _ in range(21)]
    for _ in range(11):
        forum.say(number, "A reply", reply_to=comments[0])
    forum.accept(comments[0])
    bot.sync()
    source.categories()
    conversation = bot.service.mirror(bot.repository()).conversation(number)
    said = conversation.create_comment("Hello")
    conversation.edit_comment(said.id, "Hello again")
    conversation.react(said.id, "+1")
    assert conversation.reactions(said.id) == [("seenit-account", "+1")]
    conversation.comments()
    conversation.delete_comment(said.id)

    written = re.findall(r"(?:query|mutation) (\w+)\(", Path(discussion_json.__file__).read_text(encoding="utf-8"))
    sent = [(re.search(r"\w+ (\w*)", each.body["query"])[1], each) for each in github.log if each.path == "/graphql"]
    assert set(written) <= {name for name, _ in sent}
    for each in (each for name, each in sent if name in written):
        document, data = parse(each.body["query"]), each.answer["data"]
        assert validate(graph_schema(), document) == []
        # Running the query over the fake's answer checks the variables, and each field's type.
        replayed = execute(graph_schema(), document, data, None, each.body["variables"], None, by_alias, type_in_query)
        assert (replayed.errors, replayed.data) == (None, data)


def test_the_fakes_discussion_events_fit_the_description(repo):
    forum = repo.discussions
    number = number_of(asked := forum.ask("Why?"))
    comment_id = (said := forum.say(number, "Because.")).payload["comment"]["id"]
    reply = forum.say(number, "Thanks.", reply_to=comment_id)
    to_comments = [said, reply, forum.edit_comment(comment_id, "Since."), forum.delete_comment(comment_id)]
    later = [forum.edit(number, body="How?"), forum.accept(comment_id), forum.unaccept(number), forum.remove(number)]
    for event in (asked, *to_comments, *later):
        name = f"webhook-{event.name}-{event.payload['action']}".replace("_", "-")
        described = description()["components"]["schemas"][name]["properties"]
        for part in event.payload.keys() & {"discussion", "comment", "changes"} & described.keys():
            assert departures(event.payload[part], described[part]) == [], name


def by_alias(parent, info, **_):
    return parent[info.path.key]


def type_in_query(value, info, _):
    return value.get("__typename") or (
        "Discussion" if info.operation.name.value == "MoreComments" else "DiscussionComment"
    )


def test_the_manifest_asks_for_published_permissions_and_events(github):
    asked = manifest("seenit", "https://seenit.example.com", "http://127.0.0.1:8000/created")
    github.register(asked)
    assert departures(asked["default_permissions"], {"$ref": "#/components/schemas/app-permissions"}) == []
    hooks = [each["post"]["x-github"] for each in description()["x-webhooks"].values()]
    for_apps = {each["subcategory"] for each in hooks if "app" in each["supported-webhook-types"]}
    assert set(asked["default_events"]) <= for_apps


def test_every_published_webhook_example_is_handled(make_bot):
    bot = make_bot(SEENIT_GITHUB_TOKEN="")
    kinds = json.loads((OCTOKIT / "webhooks-examples/api.github.com/index.json").read_text(encoding="utf-8"))
    for kind in kinds:
        for example in kind["examples"]:
            bot.send(Event(kind["name"], example))
    with bot.service.database.read() as session:
        deliveries = session.execute(select(Job.state, Job.error).filter_by(lane="quick")).all()
    assert len(deliveries) > 50
    assert set(deliveries) == {("done", None)}


@pytest.fixture
def emulator():
    port = free_port()
    with subprocess.Popen(["node", "emulate.mjs", str(port)], cwd=HERE, stdout=subprocess.PIPE, text=True) as node:
        assert "ready\n" in node.stdout
        yield f"http://127.0.0.1:{port}"
        node.kill()


def test_the_main_job_against_the_emulator(emulator, start):
    def call(who, method, route, **body):
        response = requests.request(
            method,
            f"{emulator}/repos/example/teapot{route}",
            json=body or None,
            headers={"Authorization": f"Bearer {who}-token"},
            timeout=10,
        )
        assert response.ok, response.text
        return response.json()

    call("owner", "POST", "/issues", title="Dev server crashes", body=WATCHER_REPORT[1])
    call("owner", "POST", "/issues/1/comments", body="As a workaround, run `teapot serve --poll`.")
    variables = {"SEENIT_GITHUB_API_URL": emulator, "SEENIT_GITHUB_TOKEN": "bot-token"}
    assert start("seenit sync example/teapot", **variables).popen.wait(60) == 0
    server = start("seenit serve", **variables).until_listening()
    hook = {"url": f"{server.url}/webhook", "content_type": "json", "secret": SECRET}
    call("owner", "POST", "/hooks", name="web", events=["issues", "issue_comment"], config=hook)

    call("reporter", "POST", "/issues", title=WATCHER_REPORT[0], body=WATCHER_REPORT[1])
    [comment] = eventually(lambda: call("reporter", "GET", "/issues/2/comments"))
    assert "[#1]" in comment["body"]
    assert "teapot serve --poll" in comment["body"]

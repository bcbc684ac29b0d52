"""action.yml, its pins, and the workflow that `seenit setup --action` writes."""

import json
import re
import tomllib
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bot.commands.catalogue import COMMANDS
from bot.commands.parser import find_commands
from bot.hosting.action_workflow import PLACEHOLDER, WORKFLOW_PATH
from tests.support import ROOT

EXAMPLE = (ROOT / "examples/workflow.yml").read_text()


def test_no_expression_reaches_a_shell():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    scripts = [step["run"] for step in steps if "run" in step]
    assert scripts
    assert not any("${{" in script for script in scripts)


def test_a_late_label_starts_a_run():
    triggers = yaml.load(EXAMPLE, yaml.BaseLoader)["on"]  # to other loaders, "on" is true
    assert "labeled" in triggers["issues"]["types"]


def test_the_pins_satisfy_the_project_and_name_no_address():
    text = (ROOT / "action-requirements.txt").read_text()
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    assert "://" not in text
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)
    pins = dict(line.split("==") for line in lines)
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        pin = pins.get(canonicalize_name(needed.name), "0")
        assert pin in needed.specifier, f"{needed}: renew the pins, as docs/contributing.md says"


class _Null:
    """To GitHub, every property of a missing one is null too."""

    def __getattr__(self, _):
        return self

    def __bool__(self):
        return False


def starts_for(body, author=2, in_discussion=False):
    """The workflow's condition, read as Python. GitHub compares text without regard to case."""
    condition = yaml.safe_load(EXAMPLE)["jobs"]["seenit"]["if"]
    condition = condition.replace("&&", "and").replace("||", "or").replace("!github", "not github")
    thread = SimpleNamespace(pull_request=None, user=SimpleNamespace(id=1))
    issue, discussion = (_Null(), thread) if in_discussion else (thread, _Null())
    comment = SimpleNamespace(body=body.lower(), user=SimpleNamespace(id=author))
    event = SimpleNamespace(issue=issue, discussion=discussion, comment=comment)
    github = SimpleNamespace(event_name="issue_comment", event=event)
    functions = {"contains": str.__contains__, "startsWith": str.startswith, "fromJSON": json.loads}
    return eval(condition.replace("\\", "\\\\"), {"github": github, **functions})


def test_a_run_starts_for_commands_and_the_reporter_only():
    loose = ["/Dupe of 12", "/close as duplicate of #3", "/not a dupe", "/work around it", "@seenit why"]
    commands = [*(f"Thanks.\n/{name}" for name in COMMANDS), *loose, "Thanks.\r\n/not a dupe", "`/not-duplicate`"]
    assert [body for body in commands if not (find_commands(body, COMMANDS) and starts_for(body))] == []
    remarks = ["See https://example.com/notes/workflows", "/usr/bin/ld fails", "/lgtm", "A duplicate and/or a bug"]
    assert list(filter(starts_for, remarks)) == []
    assert starts_for("Here is the log.", author=1)
    assert starts_for("/not-duplicate", in_discussion=True)
    assert [starts_for("Here is the log.", author, in_discussion=True) for author in (1, 2)] == [True, False]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in (".git", "src"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "src")
    return tmp_path


def test_the_example_is_what_setup_writes(seenit, checkout):
    seenit("setup", "--action", "acme/seenit@v1")
    example = EXAMPLE.replace(PLACEHOLDER, "acme/seenit@v1")
    assert (checkout / WORKFLOW_PATH).read_text() == example, "copy bot/hosting/workflow.yml to examples/"


def test_the_placeholder_of_the_docs_is_refused(seenit, checkout):
    assert "in place of OWNER" in seenit("setup", "--action", PLACEHOLDER, fails=True).stderr
    assert not (checkout / WORKFLOW_PATH).exists()


def test_setup_names_the_reference_and_overwrites_nothing(seenit, checkout):
    for _ in range(2):
        assert WORKFLOW_PATH in seenit("setup", "--action", "acme/seen.it@release/v1.2").stdout
    assert "exists already" in seenit("setup", "--action", "acme/seenit@v2", fails=True).stderr
    job = yaml.safe_load((checkout / WORKFLOW_PATH).read_text())["jobs"]["seenit"]
    assert (job["steps"], job["concurrency"]["queue"]) == ([{"uses": "acme/seen.it@release/v1.2"}], "max")


@pytest.mark.parametrize(
    "reference",
    ["", "acme/seenit", "seenit@v1", "acme/seenit@", "https://example.com/a/b@v1", "a/b@v1\nx: y", "a/..@v1"],
)
def test_a_bad_reference(seenit, checkout, reference):
    assert "write OWNER/NAME@REF" in seenit("setup", "--action", reference, fails=True).stderr
    assert not (checkout / WORKFLOW_PATH).exists()


def test_the_apps_options_do_not_go_with_action(seenit, checkout):
    assert "takes no other option" in seenit("setup", "--action", "a/b@v1", "--org", "acme", fails=True).stderr
    assert not (checkout / WORKFLOW_PATH).exists()

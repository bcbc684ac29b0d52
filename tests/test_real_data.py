"""On the evaluation data, where it is present. docs/quality.md describes it."""

import json
import subprocess
import sys
from itertools import islice

import pytest

from models.evaluation.backtest import replay
from models.workarounds import find_workarounds
from tests.harness import clean_environment
from tests.support import SHARED, needs_shared
from training_data.exports import read_export

pytestmark = needs_shared
THREADS = SHARED / "kubernetes-threads.jsonl"


def score(name, *arguments):
    command = [sys.executable, SHARED / "score" / name, *map(str, arguments)]
    return subprocess.run(command, env=clean_environment(), capture_output=True, text=True, check=True).stdout


@pytest.fixture
def check(seenit):
    seenit("import", THREADS, "--repo", "kubernetes/minikube")
    return lambda title, body: json.loads(
        seenit("check", "-", "--json", stdin=json.dumps({"title": title, "body": body})).stdout
    )


def threads():
    return {issue.number: issue for issue in read_export(THREADS)}


@pytest.mark.parametrize(
    ("number", "words", "quoted", "outcome"),
    [
        (8756, "enable failed", "no maintainer has checked it", "completed"),
        (11108, "MK_ENABLE", "kubectl delete -A ValidatingWebhookConfiguration", "duplicate"),
        (5001, "has not updated", "kops 1.9", "stale"),
        (3001, "unable to load client CA", None, "duplicate"),
        (4001, "Unable to register", None, "completed"),
    ],
)
@pytest.mark.parametrize(
    "frame",
    ["Today I got this:\n\n```\n{}\n```\nAny ideas?", "It fails with this error:\n\n{}", "Hello!\n\n{}\n\nThanks"],
)
def test_a_reworded_report_finds_its_thread(check, number, words, quoted, outcome, frame):
    line = next(line for line in threads()[number].body.splitlines() if words in line)
    verdict = check("Something is off on my cluster", frame.format(line.replace("10.10.1.", "192.168.7.")))
    match = verdict["matches"][0]
    assert (match["number"], match["same_error"], match["outcome"]) == (number, True, outcome)
    assert f"[#{number}]" in verdict["comment"]
    assert quoted in verdict["workarounds"][0]["text"] if quoted else verdict["workarounds"] == []


@pytest.mark.parametrize("report", [("Add a Hungarian translation", "It would help our students."), ("", "")])
def test_an_unrelated_or_empty_issue_gets_nothing(check, report):
    assert check(*report)["comment"] is None


def test_the_root_error_and_the_counts(check):
    found = threads()
    assert "client CA file" in check(found[3001].title, found[3001].body)["errors"][0]["text"]
    best = find_workarounds(found[8756])[0]
    assert (best.comment_id, best.confirmed, best.failed) == (875616, 2, 1)


@pytest.mark.parametrize("cases", ["error-cases.jsonl", "cases/errors.jsonl"])
def test_the_error_cases(cases):
    figures = json.loads(score("errors.py", SHARED / cases, "seenit"))
    assert [figures[name] for name in ("found", "clean", "same", "apart")] == [1.0] * 4


@pytest.mark.parametrize(
    "number",
    [201, 203, pytest.param(206, marks=pytest.mark.xfail(strict=True, reason="told in passing")), 207, 208, 209],
)
def test_the_workaround_cases(number):
    cases = SHARED / "cases" / "workarounds.jsonl"
    expected = {row["number"]: row["expected"] for row in map(json.loads, cases.read_text().splitlines())}
    [issue] = (each for each in read_export(cases) if each.number == number)
    assert next((each.comment_id for each in find_workarounds(issue)), None) == expected[number]


def test_no_row_changes_when_a_real_tracker_is_cut(tmp_path):
    tracker = SHARED / "trackers" / "neovim.jsonl.gz"
    issues = list(islice(read_export(tracker), 380))
    score("duplicates.py", "cut", tracker, issues[330].number, tmp_path / "cut.jsonl.gz")
    whole, cut = (
        list(replay(each, issues[270].created_at)) for each in (issues, read_export(tmp_path / "cut.jsonl.gz"))
    )
    assert len(cut) == 61
    assert [row.verdict for row in cut] == [row.verdict for row in whole[:61]]

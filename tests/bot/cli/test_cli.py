import json
import re

import pytest

from bot.clock import now
from tests.harness import UNRELATED_REPORT, WATCHER_ERROR, WATCHER_REPORT
from tests.support import ROOT
from training_data import sample


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "teapot.jsonl"
    path.write_text("\n".join(map(json.dumps, sample.history(now()))))
    return path


@pytest.fixture
def imported(seenit, export):
    seenit("import", export)


def test_the_demo_shows_both_kinds_of_match_and_a_silence(seenit, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "not even an address")
    output = seenit("demo").stdout
    assert "3 others reported it" in output
    assert "partial_cache: false" in output
    for part in (
        "Same error:",
        "confirmed by 2 people",
        "RSS feed dates ignore",
        "stays silent",
        "seenit backtest OWNER/NAME",
    ):
        assert part in output
    assert list(tmp_path.iterdir()) == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert timeless_words("\n".join(re.findall(r"(?m)^>(.*?)\\?$", readme))) in timeless_words(output)


def timeless_words(markdown):
    """Without links or months, since the demo's dates move with the day."""
    unlinked = re.sub(r"\[(#\d+)\]\(\S+?\)", r"\1", markdown)
    return " ".join(re.sub(r"\(\w+ \d{4}", "(", unlinked).split())


def test_importing_again_changes_nothing(seenit, export):
    assert "example/teapot: read 11 issues, 11 new or changed" in seenit("import", export).stdout
    assert "0 new or changed" in seenit("import", export).stdout
    assert len(rows(seenit("models", "--json"))) == 1


def test_a_broken_file_stores_nothing(seenit, export, tmp_path):
    (broken := tmp_path / "broken.jsonl").write_text(export.read_text() * 30 + "\n{")
    assert "broken.jsonl, line 302" in seenit("import", export, broken, fails=True).stderr
    assert "No repository is stored" in seenit("errors", fails=True).stderr


@pytest.mark.usefixtures("imported")
def test_check_answers_in_input_order(seenit):
    drafts = [
        {"number": n, "title": title, "body": body}
        for n, (title, body) in ((51, WATCHER_REPORT), (50, UNRELATED_REPORT))
    ]
    match, silence = rows(seenit("check", "-", "--json", stdin=json.dumps(drafts)))
    assert (match["number"], match["errors"], silence["comment"]) == (51, [{"text": WATCHER_ERROR}], None)
    assert {"number": 3, "same_error": True, "outcome": "open"}.items() <= match["matches"][0].items()
    assert match["workarounds"][0]["url"].endswith("/issues/3#issuecomment-302")


@pytest.mark.usefixtures("imported")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_check_takes_a_pasted_log(seenit, encoding):
    output = seenit("check", "-", stdin=f"starting \x1b[2J\r\n{WATCHER_ERROR}\r\n".encode(encoding)).stdout
    assert "max_user_watches" in output
    assert "\x1b" not in output


@pytest.mark.usefixtures("imported")
def test_check_takes_a_stored_issue(seenit, export, tmp_path, monkeypatch):
    (exported,) = (row for row in rows(seenit("check", export, "--json")) if row["number"] == 7)
    assert rows(seenit("check", 7, "--json")) == rows(seenit("check", "#7", "--json")) == [exported]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "7").write_text(WATCHER_ERROR)
    assert rows(seenit("check", 7, "--json"))[0]["number"] == 0
    seenit("import", export, "--repo", "example/other")
    for address in ("https://git.example.com/Example/Teapot/issues/7#issuecomment-1", "example/teapot#7"):
        assert rows(seenit("check", address, "--json")) == [exported]


@pytest.mark.usefixtures("imported")
def test_check_names_what_is_not_stored(seenit):
    for arguments, message in {
        "999": "no stored issue 999",
        "9" * 25: "no stored issue",
        "https://github.com/example/other/issues/7": "example/other is not stored",
        "https://github.com/example/teapot/pull/7": "is a pull request",
        "https://github.com/example/teapot": "not an issue's address",
        "https://github.com/example/teapot/issues/7": "is on git.example.com",
        "example/teapot#7 --repo example/other": "leave --repo out",
        "missing.log": "No such file",
    }.items():
        assert message in seenit("check", *arguments.split(), fails=True).stderr


@pytest.mark.usefixtures("imported")
def test_errors_and_workarounds(seenit):
    assert [row["issues"] for row in rows(seenit("errors", "--json"))] == [[9, 11], [3, 7]]
    assert seenit("errors", "--markdown").stdout.count("\n`Error: starting") == 2
    assert "2 reports, first seen" in seenit("errors").stdout
    none, one = rows(seenit("workarounds", 4, 3, "--json"))
    assert (none["workarounds"], one["workarounds"][0]["confirmed"]) == ([], 2)
    assert len(rows(seenit("workarounds", "--json"))) == 11


@pytest.mark.usefixtures("imported")
def test_train_roll_back_and_forget(seenit):
    assert "Model 2, trained on 11 issues, is now in use" in seenit("train").stdout
    assert [row["state"] for row in rows(seenit("models", "--json", "--rollback"))] == ["kept", "in use"]
    seenit("forget", "Example/Teapot")
    seenit("models", fails=True)


@pytest.mark.usefixtures("imported")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "missing.json"], "missing.json: No such file"),
        (["check", "missing.log"], "missing.log: No such file"),
        (["check", "-"], "standard input is empty"),
        (["errors", "--repo", "acme/other"], "acme/other is not stored"),
        (["workarounds", "999"], "no stored issue 999"),
        (["models", "--rollback", "9"], "no version 9"),
        (["sync", "teapot"], "write it as OWNER/NAME"),
        (["backtest", "x.jsonl", "--since", "01/02/2024"], "year-month-day"),
        (["backtest", "x.jsonl", "--html", "no/folder.html"], "Cannot write"),
        (["serve"], "Set SEENIT_WEBHOOK_SECRET"),
        (["beat"], "needs a broker"),
        (["action"], "GITHUB_EVENT_PATH is not set"),
        (["jobs", "--retry", "5"], "Job 5 is not parked"),
        (["config", "check", "missing.yml"], "No such file"),
    ],
)
def test_a_mistake_gets_one_line(seenit, arguments, message):
    result = seenit(*arguments, fails=True)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert message in result.stderr


def test_two_repositories_need_a_choice(seenit, export):
    for name in ("acme/one", "acme/two"):
        seenit("import", export, "--repo", name)
    assert "--repo: acme/one, acme/two" in seenit("train", fails=True).stderr


def test_config_check(seenit, tmp_path):
    (file := tmp_path / "seenit.yml").write_text("eagerness: quiet")
    assert "good" in seenit("config", "check", file).stdout
    file.write_text("eagernes: quiet")
    assert "did you mean eagerness?" in seenit("config", "check", file, fails=True).stderr


def test_the_last_issues_get_the_answers_that_a_whole_backtest_gives_them(seenit, export):
    def predictions(*options):
        return seenit("backtest", export, "--predictions", "-", *options).stdout.splitlines()

    whole = predictions()
    assert predictions("--last", 3) == whole[-3:]
    assert predictions("--last", 5000) == whole


def test_backtest_of_a_path_needs_no_import(seenit, export, tmp_path):
    since = sample.history(now())[5]["created_at"][:10]
    output = seenit("backtest", export, "--since", since, "--predictions", tmp_path / "out.jsonl").stdout
    predictions = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(row["number"], row["candidates"][0]) for row in predictions if row["comment"]] == [(7, 3), (11, 9)]
    assert len(predictions) == 6
    assert "too few marks" in output
    assert "named a duplicate" not in output.lower()
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("suffix", ["json", "jsonl", "ndjson", "json.gz"])
@pytest.mark.usefixtures("environment")
def test_backtest_does_not_take_a_missing_export_for_a_repository(seenit, github, suffix):
    assert "No such file" in seenit("backtest", f"exports/missing.{suffix}", fails=True).stderr
    assert not github.log


@pytest.mark.usefixtures("environment")
def test_backtest_of_a_repository_syncs_and_writes_one_page(seenit, github, repo, tmp_path, monkeypatch):
    monkeypatch.delenv("SEENIT_GITHUB_TOKEN")
    monkeypatch.setenv("GH_TOKEN", "wrong")
    assert "Bad credentials" in seenit("backtest", repo.name, fails=True).stderr
    monkeypatch.setenv("GH_TOKEN", github.token)
    repo.edit(3, title="<script>alert(1)</script>")
    github.fail("/issues/comments")
    seenit("backtest", repo.name, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("<svg", "max_user_watches", "Recurring errors", "&lt;script&gt;"))
    assert not any(part in page for part in ("<script>alert", "<link", " src="))
    assert github.writes == []

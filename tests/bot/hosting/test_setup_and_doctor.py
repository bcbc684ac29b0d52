import html
import json
import re
import stat

import pytest
import requests

from bot.settings.environment import load_settings, reveal
from tests.harness import eventually, free_port


def test_setup_creates_the_app_and_saves_its_credentials(start, github, repo, tmp_path, seenit, monkeypatch):
    process = start("seenit setup --url https://seenit.example.com/ --org acme")
    address = eventually(lambda: re.search(r"http://127\S+", process.log))[0]
    page = requests.get(address, timeout=10).text
    target, manifest = (html.unescape(re.search(rf'{name}="([^"]+)"', page)[1]) for name in ("action", "value"))
    assert target.startswith(f"{github.url}/organizations/acme/settings/apps/new?state=")
    manifest, state = json.loads(manifest), target.partition("state=")[2]
    assert manifest["hook_attributes"] == {"url": "https://seenit.example.com/webhook"}
    assert manifest["default_permissions"] == {"issues": "write", "metadata": "read", "single_file": "read"}

    def come_back(**query):
        return requests.get(manifest["redirect_url"], query, timeout=10)

    assert come_back(state="forged", code="good-code").status_code == 403
    assert come_back(state=state, code="bad-code").status_code == 502
    assert "install it on your repositories" in come_back(state=state, code="good-code").text
    assert process.popen.wait(30) == 0
    assert stat.S_IMODE((tmp_path / "home" / "credentials.env").stat().st_mode) == 0o600
    assert "PRIVATE KEY" not in process.log

    monkeypatch.delenv("SEENIT_WEBHOOK_SECRET")
    assert reveal(load_settings().webhook_secret) == "from-the-manifest"
    assert "The GitHub App seenit-app" in seenit("doctor").stdout
    assert "already" in seenit("setup", "--url", "https://seenit.example.com", fails=True).stderr


@pytest.mark.usefixtures("bot")
@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda github, _: github.app["permissions"].update(issues="read"), "Issues: read and write"),
        (lambda github, _: github.app["permissions"].pop("single_file"), "Single file: read"),
        (lambda github, _: github.app["events"].remove("issue_comment"), "Subscribe to these events"),
        (lambda github, _: setattr(github, "webhook_url", "https://example.com/"), "ending in /webhook"),
        (lambda github, _: setattr(github.repositories[0], "settings", "mdoe: off"), "mdoe is not a setting"),
        (lambda github, _: setattr(github.repositories[0], "settings_forbidden", True), "runs dry"),
        (lambda _, set_: set_("SEENIT_APP_ID", "43"), "Check SEENIT_APP_ID"),
        (lambda _, set_: set_("SEENIT_WEBHOOK_SECRET", ""), "Set SEENIT_WEBHOOK_SECRET"),
        (lambda _, set_: set_("DATABASE_URL", f"postgres://a:hunter2@127.0.0.1:{free_port()}/x"), "Check DATABASE_URL"),
        (lambda _, set_: set_("REDIS_URL", f"redis://:hunter2@127.0.0.1:{free_port()}"), "Check SEENIT_BROKER_URL"),
    ],
)
def test_doctor_says_how_to_mend(seenit, github, as_app, monkeypatch, spoil, advice):
    for name, value in as_app.items():
        monkeypatch.setenv(name, value)
    seenit("doctor")
    spoil(github, monkeypatch.setenv)
    output = seenit("doctor", fails=True).output
    assert advice in output
    assert "hunter2" not in output

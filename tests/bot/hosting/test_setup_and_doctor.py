import html
import json
import re
import stat

import pytest
import requests

from bot.hosting.manifest import check_address, setup_app
from bot.settings.environment import Settings, load_settings, reveal
from tests.harness import eventually, free_port


def test_setup_creates_the_app_and_saves_its_credentials(start, github, repo, tmp_path, seenit, monkeypatch):
    process = start("seenit setup --url https://seenit.example.com/ --org acme")
    address = eventually(lambda: re.search(r"http://127\S+", process.log))[0]
    page = requests.get(address, timeout=10).text
    target, manifest = (html.unescape(re.search(rf'{name}="([^"]+)"', page)[1]) for name in ("action", "value"))
    assert target.startswith(f"{github.url}/organizations/acme/settings/apps/new?state=")
    manifest, state = json.loads(manifest), target.partition("state=")[2]
    assert manifest["hook_attributes"] == {"url": "https://seenit.example.com/webhook"}
    assert manifest["default_permissions"].keys() == {"issues", "metadata", "contents", "pull_requests", "discussions"}
    assert manifest["default_permissions"]["discussions"] == "read"
    assert "which release first holds a fix" in page

    def come_back(**query):
        return requests.get(manifest["redirect_url"], query, timeout=10)

    assert come_back(state="forged", code="good-code").status_code == 403
    assert "install it on your repositories" in come_back(state=state, code=github.register(manifest)).text
    assert process.popen.wait(30) == 0
    assert stat.S_IMODE((tmp_path / "home" / "credentials.env").stat().st_mode) == 0o600
    assert "PRIVATE KEY" not in process.log

    for output in (process.log, seenit("doctor", fails=True).stdout):
        assert "overrides SEENIT_WEBHOOK_SECRET in" in output
        assert "from-the-manifest" not in output
    monkeypatch.delenv("SEENIT_WEBHOOK_SECRET")
    monkeypatch.setenv("SEENIT_APP_PRIVATE_KEY", github.private_key.replace("\n", "\\n"))  # the same key
    assert reveal(load_settings().webhook_secret) == "from-the-manifest"
    assert "The GitHub App seenit-app" in seenit("doctor").stdout
    assert "already" in seenit("setup", "--url", "https://seenit.example.com", fails=True).stderr


@pytest.fixture
def come_back(environment):
    """The browser's return from GitHub, in this process."""
    app, path = setup_app(load_settings(), "seenit", "https://seenit.example.com", None, lambda _: None)
    return lambda code: app.test_client().get(f"/created?state={path[1:]}&code={code}")


def test_setup_survives_an_expired_code_an_outage_and_a_reload(come_back, github):
    expired = come_back("expired-code")
    start_again = re.search(r'href="([^"]+)">start again', expired.text)[1]
    assert expired.request.args["state"] == start_again[1:]
    github.fail("/conversions")
    assert "Reload to try again" in come_back("good-code").text
    assert ["The App is created" in come_back("good-code").text for _ in range(2)] == [True, True]


def test_keys_that_could_not_be_saved_are_kept_for_a_reload(come_back, tmp_path):
    (in_the_way := tmp_path / "home" / "credentials.env").mkdir(parents=True)
    assert "Mend that, and reload" in come_back("good-code").text
    in_the_way.rmdir()
    assert come_back("good-code").status_code == 200
    assert load_settings().app_id


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]", "192.168.1.5", "bot.local", "LOCALHOST."])
def test_setup_refuses_an_address_that_github_cannot_reach(seenit, host):
    assert "GitHub cannot reach" in seenit("setup", "--url", f"http://{host}", fails=True).stderr
    own_server = Settings(github_api_url="https://github.example.com/api/v3")
    assert "not a public address" in check_address(f"http://{host}", own_server)


@pytest.mark.parametrize("url", ["seenit.example.com", "https://", "https://[", "https://example.com:port"])
@pytest.mark.usefixtures("environment")
def test_setup_refuses_what_is_no_address(seenit, url):
    assert "is not an address" in seenit("setup", "--url", url, fails=True).stderr


@pytest.mark.usefixtures("environment")
def test_doctor_passes_a_single_file_app_and_reads_its_last_delivery(seenit, github, repo, as_app, monkeypatch):
    for name, value in as_app.items():
        monkeypatch.setenv(name, value)
    github.delivery_statuses += [401, 503]
    output = seenit("doctor").stdout
    assert "Without Contents: read and Pull requests: read" in output
    assert "The last delivery got 503" in output
    github.delivery_statuses.append(401)
    assert "refused for its signature" in seenit("doctor", fails=True).stdout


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

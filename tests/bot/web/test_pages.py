import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from bot.clock import now
from bot.store.sign_ins import ATTEMPTS_PER_ADDRESS, LIFETIME
from bot.store.tables import SignIn
from tests.harness import UNRELATED_REPORT, WATCHER_ERROR, WATCHER_REPORT, eventually

PASSWORD = "a fictional password"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
PAGES = ["/", "/r/1/", "/r/1/errors", "/r/1/check", "/r/1/status"]


def sign_in(client, password):
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]
    return client.post("/login", data={"password": password, "csrf_token": token}).status_code


@pytest.mark.parametrize("path", [*PAGES, "/login"])
def test_without_a_password_the_pages_are_shut(bot, path):
    response = bot.client.get(path)
    assert (response.status_code, "SEENIT_ADMIN_PASSWORD" in response.text) == (403, True)


@pytest.mark.usefixtures("bot")
def test_every_page_needs_the_password_and_every_form_its_token(make_bot):
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    assert {client.get(path).location for path in PAGES} == {"/login"}
    assert (sign_in(client, "wrong"), sign_in(client, PASSWORD)) == (401, 302)
    assert "default-src 'none'" in client.get("/r/1/").headers["Content-Security-Policy"]
    assert client.post("/r/1/issues/7/matches/3", data={"choice": "reject"}).status_code == 400
    assert client.get("/r/99/").status_code == 404

    changed = make_bot(SEENIT_ADMIN_PASSWORD="another").client
    changed.set_cookie("seenit", client.get_cookie("seenit").value)
    assert changed.get("/r/1/").location == "/login"


@pytest.mark.usefixtures("bot")
def test_signing_out_ends_that_session_in_every_process(make_bot):
    mine, copy, theirs = (make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client for _ in range(3))
    assert sign_in(mine, PASSWORD) == sign_in(theirs, PASSWORD) == 302
    token = re.search(r'name="csrf_token" value="([^"]+)"', mine.get("/r/1/").text)[1]
    copy.set_cookie("seenit", mine.get_cookie("seenit").value)
    assert copy.get("/r/1/").status_code == 200
    assert mine.post("/logout", data={"csrf_token": token}).location == "/login"
    assert copy.post("/r/1/issues/7/matches/3", data={"choice": "reject", "csrf_token": token}).location == "/login"
    assert {copy.get(path).location for path in PAGES} == {"/login"}
    assert "Sign out" not in copy.get("/login").text
    assert "Sign out" in theirs.get("/r/1/").text


@pytest.mark.usefixtures("bot")
def test_use_does_not_prolong_a_session(make_bot):
    web = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    sign_in(web.client, PASSWORD)
    assert web.client.get("/r/1/").status_code == 200
    assert "Set-Cookie" not in web.client.get("/r/1/").headers
    with web.service.database.write() as session:
        session.execute(update(SignIn).values(at=now() - LIFETIME))
    assert web.client.get("/r/1/").location == "/login"


def test_attempts_are_limited_across_processes(make_bot):
    for _ in range(ATTEMPTS_PER_ADDRESS):
        assert sign_in(make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client, "wrong") == 401
    assert sign_in(make_bot().client, PASSWORD) == 429


def test_a_maintainer_on_a_phone_in_the_dark_by_keyboard(bot, repo, start, browser):
    bot.send(repo.edit(3, title=HOSTILE), repo.open(*UNRELATED_REPORT))
    number = bot.send(repo.open(HOSTILE + "x" * 150, WATCHER_REPORT[1]))
    server = start("seenit serve", SEENIT_ADMIN_PASSWORD=PASSWORD).until_listening()
    page, trouble = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme="dark"), []
    page.on("dialog", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message))
    page.on("request", lambda request: request.url.startswith(server.url) or trouble.append(request))

    page.goto(server.url)
    page.get_by_label("Admin password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(f"#issue-{number} h2")).to_contain_text(HOSTILE)
    expect(page.locator("#issue-13")).to_contain_text("Silent")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 25)"

    page.locator(f"#issue-{number} summary").press("Enter")
    for _ in range(3):  # the match's link, Confirm, Reject
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("different from #3")
    eventually(lambda: repo.answer(number) is None)

    page.get_by_role("link", name="Errors").click()
    page.get_by_role("searchbox").fill("watchers")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_contain_text(["max_user_watches"])

    page.get_by_role("link", name="Look up").click()
    page.get_by_role("textbox").fill(f"{WATCHER_ERROR}\n</textarea>{HOSTILE}")
    page.get_by_role("button", name="See what is known").click()
    expect(page.locator("#result")).to_contain_text("max_user_watches")

    for path in PAGES:
        page.goto(server.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator(".figures")).to_contain_text("Rejected1")
    assert trouble == []


def test_the_demo_opens_its_pages(start, browser):
    process = start("seenit demo --web")
    address, password = eventually(
        lambda: re.search(r"at (http://127\S+) and the password is (\S+)", process.log)
    ).groups()
    page = browser.new_page()
    page.goto(address)
    page.get_by_label("Admin password").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator(".tag.draft")).to_have_count(5)
    process.popen.terminate()
    assert process.popen.wait(30) == 0

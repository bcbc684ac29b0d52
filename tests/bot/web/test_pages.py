import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from bot.clock import now
from bot.store import jobs
from bot.store.sign_ins import ATTEMPTS_PER_ADDRESS, LIFETIME
from bot.store.tables import Job, SignIn
from bot.web.app import MAX_FORM_BYTES
from tests.harness import UNRELATED_REPORT, WATCHER_ERROR, WATCHER_REPORT, eventually

PASSWORD = "a fictional password"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
PAGES = ["/", "/r/1/", "/r/1/issues/7", "/r/1/errors", "/r/1/check", "/r/1/status"]


def token_in(response):
    return re.search(r'name="csrf_token" value="([^"]+)"', response.text)[1]


def send_password(client, password, **fields):
    return client.post("/login", data={"password": password, "csrf_token": token_in(client.get("/login")), **fields})


def sign_in(client, password):
    return send_password(client, password).status_code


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


def test_retry_says_whether_it_queued_the_job(bot, make_bot):
    with bot.service.database.write() as session:
        jobs.add(session, "issue", bot.repository(), 7)
        session.execute(update(Job).filter_by(key="issue:1:7").values(state="parked", error="It failed"))
    (job,) = bot.parked()
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    sign_in(client, PASSWORD)
    form = {"csrf_token": token_in(client.get("/r/1/status"))}
    first, second = (client.post(f"/r/1/jobs/{job.id}", data=form, follow_redirects=True).text for _ in range(2))
    assert "The job is back in the queue" in first
    assert "Nothing was retried" in second
    assert bot.parked() == []


@pytest.mark.usefixtures("bot")
def test_use_does_not_prolong_a_session(make_bot):
    web = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    sign_in(web.client, PASSWORD)
    assert web.client.get("/r/1/").status_code == 200
    assert "Set-Cookie" not in web.client.get("/r/1/").headers
    with web.service.database.write() as session:
        session.execute(update(SignIn).values(at=now() - LIFETIME))
    assert web.client.get("/r/1/").location == "/login"


@pytest.mark.usefixtures("bot")
@pytest.mark.parametrize("ending", ["expires", "loses its cookie"])
def test_an_ended_session_leads_to_sign_in_and_back(make_bot, ending):
    web = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    client, address = web.client, "/r/1/?q=watch+limit&page=1"
    client.get(address)
    assert send_password(client, PASSWORD).location == address
    form = {"choice": "reject", "csrf_token": token_in(client.get(address))}
    if ending == "expires":
        web.service.database.commit(lambda session: session.execute(update(SignIn).values(at=now() - LIFETIME)))
    else:
        client.delete_cookie("seenit")
    refused = client.post("/r/1/issues/7/matches/3", data=form, headers={"Referer": f"http://localhost{address}"})
    assert refused.location == "/login"
    assert send_password(client, PASSWORD).location == address
    assert "was not carried out" in client.get(address).text
    assert not web.service.knowledge(web.repository()).corrections().distinct

    from_an_old_tab = client.post("/r/1/issues/7/matches/3", data=form).text
    assert ("Reload it" in from_an_old_tab, "CSRF" in from_an_old_tab) == (True, False)
    client.delete_cookie("seenit")
    assert client.post("/logout", data=form).location == "/login"
    assert "Sign in again" in client.post("/login", data=form | {"password": PASSWORD}).text


@pytest.mark.usefixtures("bot")
def test_signing_in_leads_only_to_one_of_the_pages(make_bot):
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    for back in (
        "https://a.example",
        "//a.example/x",
        "/\\a.example",
        "javascript:1",
        "http://[",
        "/logout",
        "/healthz",
    ):
        assert send_password(client, PASSWORD, back=back).location == "/"
    assert send_password(client, PASSWORD, back="https://a.example/r/1/status").location == "/r/1/status"


@pytest.mark.usefixtures("bot")
def test_limits_are_named(make_bot):
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    sign_in(client, PASSWORD)
    too_large = client.post("/r/1/check", data={"text": "x" * MAX_FORM_BYTES})
    assert (too_large.status_code, "2 MB" in too_large.text, 'href="/r/1/check"' in too_large.text) == (413, True, True)
    assert "200 characters" in client.get(f"/r/1/?q={'x' * 201}").text


def test_attempts_are_limited_across_processes(make_bot):
    for _ in range(ATTEMPTS_PER_ADDRESS):
        assert sign_in(make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client, "wrong") == 401
    assert sign_in(make_bot().client, PASSWORD) == 429


def test_a_maintainer_on_a_phone_in_the_dark_by_keyboard(bot, repo, start, browser):
    bot.send(repo.edit(3, title=HOSTILE), repo.open(*UNRELATED_REPORT))
    number = bot.send(repo.open(HOSTILE + "x" * 150, WATCHER_REPORT[1]))
    server = start("seenit serve", SEENIT_ADMIN_PASSWORD=PASSWORD).until_listening()
    page, trouble = browser.new_page(viewport={"width": 320, "height": 740}, color_scheme="dark"), []
    page.on("dialog", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message))
    page.on("request", lambda request: request.url.startswith(server.url) or trouble.append(request))

    page.goto(server.url)
    page.get_by_label("Admin password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(f"#issue-{number} h2")).to_contain_text(HOSTILE)
    expect(page.locator("#issue-13")).to_contain_text("Silent")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 25)"

    page.keyboard.press("j")
    page.keyboard.press("r")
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
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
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

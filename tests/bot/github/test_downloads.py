"""Which addresses are fetched, and the limits on a download. Only the fake GitHub is ever asked."""

import threading
import time

import pytest

from bot.github import downloads
from bot.github.downloads import UnreadableError, downloaded
from bot.github.file_hosts import FileHosts
from tests.fake_github import FakeGitHub

GIST = "0123456789abcdef0123456789abcdef"
GITHUB_COM, ENTERPRISE = FileHosts("https://api.github.com"), FileHosts("https://git.example.com/api/v3")


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://github.com/user-attachments/files/12/crash%20log.txt", "crash log.txt"),
        ("https://github.com/example/teapot/files/12/logs.tar.gz", "logs.tar.gz"),
        (f"https://gist.github.com/someone/{GIST}", "gist"),
        (f"https://gist.githubusercontent.com/someone/{GIST}/raw/{'a' * 40}/out.log", "out.log"),
        ("https://github.com/user-attachments/files/12/manual.pdf", None),
        ("https://github.com/example/teapot/raw/main/out.log", None),
        ("https://github.com/example/../files/12/out.log", None),
        ("http://github.com/user-attachments/files/12/out.log", None),
        ("https://github.com.example.com/user-attachments/files/12/out.log", None),
        ("https://github.com@example.com/user-attachments/files/12/out.log", None),
        ("https://github.com:8443/user-attachments/files/12/out.log", None),
        ("https://objects.githubusercontent.com/user-attachments/files/12/out.log", None),
    ],
)
def test_where_a_download_may_start(url, name):
    link = GITHUB_COM.link(url)
    assert (link and link.name) == name
    assert ENTERPRISE.link(url) is None


@pytest.mark.parametrize(
    ("url", "allowed_for"),
    [
        ("https://objects.githubusercontent.com/file/1?signature=a", GITHUB_COM),
        ("https://github-production-repository-file-5c1aeb.s3.amazonaws.com/1/2?signature=a", GITHUB_COM),
        ("https://media.git.example.com/user/1/files/2", ENTERPRISE),
        ("https://another-bucket.s3.amazonaws.com/1", None),
        ("https://github.com/login", None),
        ("http://objects.githubusercontent.com/file/1", None),
        ("https://git.example.com\\@example.org/1", None),
        ("file:///out.log", None),
    ],
)
def test_where_it_may_be_redirected(url, allowed_for):
    for hosts in (GITHUB_COM, ENTERPRISE):
        assert hosts.may_redirect_to(url) == (hosts is allowed_for)


def fetch(github, content, seconds=30):
    url = github.files.attach("out.log", content).partition("(")[2][:-1]
    with downloaded(url, FileHosts(github.url), time.monotonic() + seconds) as file:
        return file.read()


def test_no_credentials_or_cookies_are_sent(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password fictional")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    github.fail("/files/", 302, after=True, headers={"Location": "/storage/1", "Set-Cookie": "session=1; Path=/"})
    assert fetch(github, b"text") == b"text"
    assert [headers.keys() & {"Authorization", "Cookie"} for _, headers in github.files.requests] == [set(), set()]


def test_each_redirect_is_checked(github):
    with FakeGitHub() as elsewhere:
        github.fail("/storage/", 302, headers={"Location": f"{elsewhere.url}/storage/1?signature=fictional"})
        with pytest.raises(UnreadableError, match=r"^it redirects away from GitHub's files$"):
            fetch(github, b"text")
        assert elsewhere.log == []
    github.fail("/storage/", 302, times=99, headers={"Location": "/storage/1"})
    with pytest.raises(UnreadableError, match="too often"):
        fetch(github, b"text")


def test_of_a_large_file_only_the_end_is_fetched(github, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 100)
    monkeypatch.setattr(downloads, "END_BYTES", 7)
    assert fetch(github, b"." * 200 + b"the end") == b"the end"


def test_a_server_that_stalls_is_left(github):
    released = threading.Event()
    github.fail("/storage/", None, then=lambda: released.wait(30))
    with pytest.raises(UnreadableError, match="too slow"):
        fetch(github, b"text", seconds=0.2)
    released.set()

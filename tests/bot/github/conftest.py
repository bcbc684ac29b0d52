import pytest

from bot.github.auth import Credentials
from bot.github.client import GitHub


@pytest.fixture
def tracker(github):
    """Two issues, and a comment on the first."""
    made = github.add()
    made.open("Crashes")
    made.open("Crashes too")
    made.say(1, "Same here")
    return made


@pytest.fixture
def client(github):
    return GitHub(Credentials(github.url, github.token))


@pytest.fixture
def app(github):
    return GitHub(Credentials(github.url, app_id=github.app_id, private_key=github.private_key))


@pytest.fixture
def remote(client, tracker):
    return client.repository(tracker.name, tracker.id)

"""What each release stored must open whole. Every file holds the sample tracker after the same few events."""

import gzip
from pathlib import Path

import pytest

from bot.store import answers, issues, versions
from tests.harness import WATCHER_REPORT
from tests.support import make_issue


@pytest.mark.parametrize("released", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name)
def test_a_released_database_opens_whole(released, tmp_path, make_bot):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "seenit.db").write_bytes(gzip.decompress(released.read_bytes()))
    bot = make_bot(SEENIT_GITHUB_TOKEN="", DATABASE_URL="")
    service, repository = bot.service, bot.repository()
    assert len(list(issues.history(service.database, repository.id))) == 12
    assert len(versions.load(service.database, repository.model_id)) == 11
    assert service.config(repository).eagerness == "quiet"
    assert service.corrections(repository).duplicates == {13: 3}
    assert [match.number for match in answers.verdict_of(bot.answer(13)).listed] == [3]
    assert service.triage(repository, make_issue(99, *WATCHER_REPORT)).workarounds[0].text == "Use polling."
    bot.work()  # a delivery was still waiting
    assert bot.answer(14).silence

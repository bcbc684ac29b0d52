import pytest
from sqlalchemy import select

from bot.learning.retraining import index_if_needed
from bot.store import versions
from bot.store.tables import ModelPart
from tests.harness import WATCHER_REPORT


@pytest.mark.parametrize("first_to_meet_it", ["check", "train", "the service"])
def test_a_damaged_model_is_rebuilt_and_stored(bot, repo, seenit, first_to_meet_it):
    database = bot.service.database
    index_if_needed(database, bot.repository().id)
    with database.write() as session:
        part = session.scalars(select(ModelPart)).one()
        damaged = bytearray(part.data)
        damaged[45] ^= 0xFF  # in the first table of a compressed stream
        part.data = bytes(damaged)
    assert "The stored model cannot be read" in seenit("doctor", fails=True).stdout

    if first_to_meet_it == "the service":
        assert bot.answer(bot.send(repo.open(*WATCHER_REPORT))).comment_id
    else:
        seenit(*{"check": ["check", 3], "train": ["train"]}[first_to_meet_it])
    assert database.query(versions.listed, bot.repository().id)[-2].reason == "version 1 could not be read"
    seenit("doctor")

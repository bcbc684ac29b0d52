"""For the commands that open the database. Its libraries take memory that a backtest of a file has no use for."""

from bot.service import Service
from bot.settings.environment import load_settings
from bot.store import repositories
from bot.store.tables import Repository


def open_repository(name: str | None) -> tuple[Service, Repository]:
    service = Service(load_settings())
    return service, service.database.query(repositories.choose, name)

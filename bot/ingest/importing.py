"""Stores the issues of an export. All of it is read first, so a broken one stores nothing."""

import pickle
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, NamedTuple

from bot.errors import UserError
from bot.ingest import threads
from bot.store import issues, repositories
from bot.store.database import Database
from bot.store.tables import Repository
from training_data.links import repository_of
from training_data.records import Issue

# After writing for this long, an import lets a running service have the database.
TURN_SECONDS = 1.0

_Homed = tuple[str, Issue]  # with its repository's name
Watch = Callable[[Iterable[_Homed], int], Iterable[_Homed]]


class Imported(NamedTuple):
    repository: Repository
    read: int
    changed: int


def import_issues(
    database: Database, found: Iterable[Issue], name: str | None, site: str, watch: Watch = lambda each, _: each
) -> list[Imported]:
    """`watch` is given the issues as they are stored, and their number, to show progress."""
    with tempfile.TemporaryFile() as spool:  # only this process can open it, so it is safe to unpickle
        count = _write_spool(spool, (_homed(issue, name, site) for issue in found))
        if not count:
            raise UserError("The export holds no issues")
        return _store(database, watch(_read_spool(spool), count))


def _store(database: Database, found: Iterable[_Homed]) -> list[Imported]:
    stored: dict[str, Repository] = {}
    read, changed = Counter[str](), defaultdict[str, set[int]](set)
    turn_began = time.monotonic()
    for batch in issues.batches(found):
        by_repository = defaultdict(list)
        for home, issue in batch:
            if home.lower() not in stored:
                stored[home.lower()] = database.commit(repositories.ensure, home)
            by_repository[home.lower()].append(issue)
        for key, its_issues in by_repository.items():
            read[key] += len(its_issues)
            changed[key] |= database.commit(threads.save, stored[key], its_issues).touched
        if time.monotonic() - turn_began >= TURN_SECONDS:
            database.give_way()
            turn_began = time.monotonic()
    return [Imported(repository, read[key], len(changed[key])) for key, repository in stored.items()]


def _write_spool(spool: IO[bytes], found: Iterable[_Homed]) -> int:
    count = 0
    for batch in issues.batches(found):
        try:
            pickle.dump(batch, spool)
            spool.flush()
        except OSError as error:
            with suppress(OSError):  # closing tries once more to write what is left
                spool.close()
            problem = f"Cannot keep a copy of the export in {tempfile.gettempdir()} ({error.strerror})"
            raise UserError(f"{problem}: make room there, or set TMPDIR") from None
        count += len(batch)
    return count


def _read_spool(spool: IO[bytes]) -> Iterator[_Homed]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield from pickle.load(spool)


def _homed(issue: Issue, name: str | None, site: str) -> _Homed:
    home = name or repository_of(issue.url)
    if home is None:
        raise UserError(f"Issue {issue.number} has no html_url to tell its repository by: add --repo OWNER/NAME")
    return home, issue if issue.url else _with_addresses(issue, f"{site}/{home}")


def _with_addresses(issue: Issue, repository_url: str) -> Issue:
    url = f"{repository_url}/issues/{issue.number}"
    comments = tuple(replace(each, url=each.url or f"{url}#issuecomment-{each.id}") for each in issue.comments)
    return replace(issue, url=url, comments=comments)

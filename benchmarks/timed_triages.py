"""Times triages in whichever seenit is on the path, today's or the first release's. `against_release` runs it.

python timed_triages.py HOME QUERIES

QUERIES is an export. Each of its issues is triaged in the repository that its address names, and gets a line of output.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

from bot.service import Service
from bot.store import repositories
from training_data.exports import read_export
from training_data.history import as_filed
from training_data.links import repository_of

IS_THE_FIRST_RELEASE = not hasattr(Service, "knowledge")
Settings = import_module("bot.settings" if IS_THE_FIRST_RELEASE else "bot.settings.environment").Settings


def main(home: Path, queries: Path) -> None:
    service = Service(Settings.model_construct(home=home))
    for issue in map(as_filed, list(read_export(queries))):
        with service.database.read() as session:
            repository = repositories.choose(session, repository_of(issue.url))
        started = time.perf_counter()
        if IS_THE_FIRST_RELEASE:
            verdict = service.triage(repository, issue)
        else:
            verdict = service.knowledge(repository).triage(issue)
        print(json.dumps({"seconds": time.perf_counter() - started, "listed": [m.number for m in verdict.listed]}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Finding the failure in a long log, beside the plain extractor, and what a large file or a bomb costs.

python -m benchmarks.attachments
"""

import gzip
import io
import json
import random
import time
import tracemalloc
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bot.github.downloads import UnreadableError
from bot.ingest.unpacking import logs_in
from models.errors import extract_errors
from models.logs.background import Logged, choose, learn_background, seen_of
from models.logs.failures import Failure, failures_in, fenced
from tests.support import day
from training_data.markdown import Markup, read_markdown

CASES = Path(__file__).parent / "labels" / "unseen-error-cases.jsonl"
LINES, EARLIER_LOGS, TAIL = 2000, 20, 200
# How many lines of work follow the failure.
ENDINGS = {"ends the log": 0, "then a shutdown": 20, "then more work": 600, "no failure": None}
CHATTER = (
    "INFO request {n} served in {m} ms",
    "DEBUG cache holds {n} entries",
    "INFO worker {m} took job {n}",
    "WARN slow query took {n} ms",
    "INFO retrying upload {n}, 0 errors so far",
)
HARMLESS = (
    "ERROR telemetry: cannot reach the metrics collector: connection refused",
    "ERROR updater: failed to check for a newer version: request timed out after {m} s",
    "ERROR fonts: could not load the fallback typeface for glyph {n}",
    "ERROR keyring: secret service is unavailable, keeping the session in memory",
    "ERROR plugins: skipped the spelling plugin: dictionary folder is missing",
    "ERROR tray: failed to register the status icon with the desktop",
    "ERROR peer {n} closed the stream before the handshake finished",
    "ERROR thumbnails: unsupported colour profile in preview {n}",
)


def read_cases() -> list[tuple[str, str]]:
    """The pasted part of a report, and the words of its root error."""
    cases = map(json.loads, CASES.read_text(encoding="utf-8").splitlines())
    pasted = ((_pasted(case["a"]["body"]), case["error"]) for case in cases)
    return [(log, error) for log, error in pasted if error in log]


def _pasted(body: str) -> str:
    lines = (line.text for line in read_markdown(body) if line.markup is not Markup.TEXT)
    return "\n".join(line for line in lines if not line.lstrip().startswith("```"))


def work(chance: random.Random, lines: int, harmless: list[str]) -> list[str]:
    """One line in fifty is a harmless error."""
    kinds = (chance.choice(harmless if chance.random() < 0.02 else CHATTER) for _ in range(lines))
    said = (kind.format(n=chance.randrange(10_000), m=chance.randrange(100)) for kind in kinds)
    return [f"2025-03-04 10:{at // 60 % 60:02}:{at % 60:02} {text}" for at, text in enumerate(said)]


def long_log(chance: random.Random, failure: str, lines_after: int | None, lines: int = LINES) -> str:
    """Each machine has five of the program's harmless errors."""
    harmless = chance.sample(HARMLESS, 5)
    ending = [] if lines_after is None else [failure, *work(chance, lines_after, harmless)]
    return "\n".join([*work(chance, lines, harmless), *ending])


def root_of(log: str) -> str | None:
    return next((error.text for error in extract_errors("", fenced(log))), None)


def chosen(failures: list[Failure], earlier: list[Logged]) -> str | None:
    log = Logged(0, day(400), list(map(seen_of, failures)))
    place = choose(log.errors, learn_background([*earlier, log]))
    return None if place is None else root_of(failures[place].excerpt)


def accuracy() -> None:
    chance, cases = random.Random(0), read_cases()
    history = []
    for number, (failure, _) in enumerate(cases, 1):
        failures = failures_in(long_log(chance, failure, chance.choice(list(ENDINGS.values()))))
        history.append(Logged(number, day(5 * number), list(map(seen_of, failures))))
    alone = sum(error in (root_of(failure) or "") for failure, error in cases)
    print(f"Right, of {len(cases)} logs. Given the failure alone, the plain extractor gets {alone}.")
    for ending, lines_after in ENDINGS.items():
        right = Counter[str]()
        for number, (failure, error) in enumerate(cases, 1):
            log = long_log(chance, failure, lines_after)
            failures, others = failures_in(log), [each for each in history if each.number != number]
            found = {
                "plain, whole file": root_of(log),
                f"plain, last {TAIL} lines": root_of("\n".join(log.splitlines()[-TAIL:])),
                "first log": chosen(failures, []),
                f"after {EARLIER_LOGS} logs": chosen(failures, chance.sample(others, EARLIER_LOGS)),
            }
            for way, text in found.items():
                right[way] += text is None if lines_after is None else error in (text or "")
        print(f"  {ending:16}", " | ".join(f"{way}: {count}" for way, count in right.items()))


def read_as_attached(data: bytes) -> str | None:
    try:
        [log] = logs_in(io.BytesIO(data), "app.log", time.monotonic() + 60)
    except UnreadableError as error:
        return f"refused: {error}"
    return chosen(failures_in(log.text), [])


def show_cost(name: str, read: Callable[[], str | None]) -> None:
    started = time.process_time()
    result, seconds = read(), time.process_time() - started
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"  {name:28} {seconds:5.2f} s {peak / 2**20:5.0f} MB  {(result or 'nothing')[:60]}")


def costs() -> None:
    failure = "panic: kettle firmware rejected the brewing schedule"
    log = long_log(random.Random(0), failure, 20, lines=500_000).encode()[-25 * 2**20 :]
    zeros, zipped = bytes(2**20), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("app.log", "w") as entry:
        for _ in range(1024):
            entry.write(zeros)
    print("Processor time, and the peak of Python's own memory")
    show_cost("25 MB, plain extractor", lambda: root_of(log.decode()))
    files = {
        "25 MB": log,
        "25 MB, gzipped": gzip.compress(log),
        "10 GB of zeros, gzipped": gzip.compress(zeros) * 10_240,
        "1 GB of zeros, zipped": zipped.getvalue(),
    }
    for name, data in files.items():
        show_cost(name, partial(read_as_attached, data))


if __name__ == "__main__":
    accuracy()
    costs()

"""Where users wait: today's seenit beside release 270c7fd, in the same run. It needs the git history.

python -m benchmarks.against_release [PART...]

The parts are start, first_import, long_thread, many_repositories, report, large_report and first_report.
"""

import gzip
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import psutil

from benchmarks.data import ALL_TRACKERS, tracker_path
from tests.harness import clean_environment

RELEASE = "270c7fd"
ROOT = Path(__file__).parents[1]
LAST = 500
LONG_THREAD, REPEATS = 3000, 10
REPOSITORIES, ISSUES_EACH, TURNS = 30, 500, 10

Row = dict[str, Any]


class Ran(NamedTuple):
    seconds: float
    megabytes: float  # the peak of all its processes together, with the pages that they share counted once
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Version:
    source: Path
    folder: Path  # for what it stores

    def seenit(self, home: str, *arguments: object) -> Ran:
        return self._python(home, "-m", "bot", *arguments)

    def triages(self, home: str, queries: Path) -> tuple[list[Row], Ran]:
        ran = self._python(home, Path(__file__).with_name("timed_triages.py"), self.folder / home, queries)
        return list(map(json.loads, ran.output.splitlines())), ran

    def _python(self, home: str, *arguments: object) -> Ran:
        variables = {"PYTHONPATH": str(self.source), "SEENIT_HOME": str(self.folder / home), "OMP_NUM_THREADS": "1"}
        command, started, peak = [sys.executable, "-P", *map(str, arguments)], time.perf_counter(), 0
        with tempfile.TemporaryFile("w+") as output:
            process = psutil.Popen(command, env=clean_environment() | variables, stdout=output)
            while True:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))
                with suppress(psutil.TimeoutExpired):
                    assert process.wait(0.2) == 0
                    break
            output.seek(0)
            return Ran(time.perf_counter() - started, peak / 2**20, output.read())


def show(what: str, release: object, today: object, ratio: float) -> None:
    print(f"| {what} | {release} | {today} | {ratio:.2f} |", flush=True)


def compare(what: str, release: Ran, today: Ran) -> None:
    show(what, release, today, today.seconds / release.seconds)


def rows_of(tracker: str) -> list[Row]:
    with gzip.open(tracker_path(tracker), "rt", encoding="utf-8") as file:
        return sorted(map(json.loads, file), key=lambda row: row["created_at"])


def export(path: Path, rows: Iterable[Row]) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def start(folder: Path, versions: list[Version]) -> None:
    (settings := folder / "seenit.yml").write_text("eagerness: quiet\n")
    for name, arguments in (("--help", ["--help"]), ("config check", ["config", "check", settings])):
        compare(f"`seenit {name}`", *(min(each.seenit("start", *arguments) for _ in range(5)) for each in versions))


def first_import(_: Path, versions: list[Version]) -> None:
    imports = (each.seenit("first", "import", tracker_path("neovim")) for each in versions)
    compare("First import and index of Neovim", *imports)


def long_thread(folder: Path, versions: list[Version]) -> None:
    """One issue gets comments from all over its tracker, and is then filed again and again."""
    rows = rows_of("xmrig")
    # A comment that names an issue might mark this one as its duplicate.
    unmarking = [each for row in rows for each in row["comment_data"] if not re.search(r"#\d|/issues/", each["body"])]
    comments = random.Random(0).sample(unmarking, LONG_THREAD)
    *others, busy = rows[-ISSUES_EACH:]
    busy["body"] = "It stops at once:\n```\nError: cannot map the dataset: huge page pool is exhausted\n```"
    busy["comments"] = LONG_THREAD
    busy["comment_data"] = [
        each | {"id": place, "html_url": f"{busy['html_url']}#issuecomment-{place}", "created_at": busy["created_at"]}
        for place, each in enumerate(comments, 1)
    ]
    again = [busy | {"number": busy["number"] + n, "user": {"login": f"p{n}"}} for n in range(1, REPEATS + 2)]
    later = []
    for version in versions:
        version.seenit("long", "import", export(folder / "long.jsonl", [*others, busy]))
        timed, _ = version.triages("long", export(folder / "again.jsonl", again))
        assert all(busy["number"] in each["listed"] for each in timed)
        later.append((median(each["seconds"] for each in timed[1:]), timed[0]["seconds"]))
    told = (f"{rest:.3g} s, after {first:.3g} s for the first" for rest, first in later)
    show(f"A repeat of a thread with {LONG_THREAD:,} comments", *told, later[1][0] / later[0][0])


def many_repositories(folder: Path, versions: list[Version]) -> None:
    """The same reports are triaged twice: one repository after another, and then with all taking turns."""
    rows, size = [row for name in ALL_TRACKERS[1:] + ALL_TRACKERS[:1] for row in rows_of(name)], ISSUES_EACH + TURNS
    repositories = [
        [
            row | {"number": number, "html_url": f"https://github.com/example/r{name}/issues/{number}"}
            for number, row in enumerate(rows[name * size : (name + 1) * size], 1)
        ]
        for name in range(REPOSITORIES)
    ]
    stored = export(folder / "many.jsonl", (row for each in repositories for row in each[:ISSUES_EACH]))
    together = export(folder / "together.jsonl", (row for each in repositories for row in each[ISSUES_EACH:]))
    in_turn = export(folder / "turns.jsonl", (each[at] for at in range(ISSUES_EACH, size) for each in repositories))
    results = []
    for version in versions:
        version.seenit("many", "import", stored)
        # Each repository's first triage loads its model, either way.
        cached = [each["seconds"] for at, each in enumerate(version.triages("many", together)[0]) if at % TURNS]
        timed, ran = version.triages("many", in_turn)
        seconds = fmean(each["seconds"] for each in timed[REPOSITORIES:])
        told = f"{seconds * 1000:.0f} ms, {seconds / fmean(cached):.1f} times a cached one, {ran.megabytes:.0f} MB"
        results.append((told, seconds))
    what = f"A triage when {REPOSITORIES} repositories of {ISSUES_EACH} issues take turns"
    show(what, results[0][0], results[1][0], results[1][1] / results[0][1])


def report(folder: Path, versions: list[Version], tracker: str = "neovim") -> None:
    rows = rows_of(tracker)
    arguments = "backtest", tracker_path(tracker), "--since", rows[len(rows) // 2]["created_at"]
    del rows
    reports = (each.seenit("report", *arguments, "--html", folder / "report.html") for each in versions)
    compare(f"`backtest --html` on {tracker.title()}'s second half", *reports)


def large_report(folder: Path, versions: list[Version]) -> None:
    report(folder, versions, "rust")


def first_report(folder: Path, versions: list[Version]) -> None:
    """The release has no `--last`, so it gets the time of the same issue."""
    for tracker in ("neovim", "rust"):
        since, (release, today) = rows_of(tracker)[-LAST]["created_at"], versions
        arguments = "backtest", tracker_path(tracker), "--html", folder / "report.html"
        reports = (
            release.seenit("report", *arguments, "--since", since),
            today.seenit("report", *arguments, "--last", LAST),
        )
        compare(f"`backtest --html --last {LAST}` on {tracker.title()}", *reports)


def main(names: list[str]) -> None:
    parts = (start, first_import, long_thread, many_repositories, report, large_report, first_report)
    by_name = {part.__name__: part for part in parts}
    print(f"On {os.cpu_count()} cores.\n\n| What | {RELEASE} | Today | Share of its time |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (source := folder / "source").mkdir()
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
        for name in names or by_name:
            by_name[name](folder, [Version(source, folder / "release"), Version(ROOT, folder / "today")])


if __name__ == "__main__":
    main(sys.argv[1:])

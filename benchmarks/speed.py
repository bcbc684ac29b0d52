"""Speed and memory on the Rust tracker, beside stock scikit-learn in the same run.

python -m benchmarks.speed [triage] [scaling] [burst] [sync]
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import psutil
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from benchmarks.data import read_tracker, tracker_path
from bot.answering.wording import render_comment
from bot.service import Service
from bot.settings.environment import Settings
from bot.settings.repository import Config
from bot.store import issues as stored_issues
from bot.store import jobs, repositories
from models.request import Purpose, Request
from tests.fake_github import FakeGitHub
from tests.harness import SECRET, Process, clean_environment, eventually, number_of
from training_data.history import as_filed
from training_data.records import Issue

QUERIES = 300
DELIVERIES, AT_A_TIME = 1000, 20
SYNCED_ISSUES, COMMENTS_EACH = 50_000, 6

# What importing and training took, for each size of tracker that has been prepared.
MEASURED: dict[int, dict[str, tuple[float, float]]] = {}


def row(what: str, figure: str, beside: str = "") -> None:
    print(f"| {what} | {figure} | {beside} |", flush=True)


def seconds_for(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def run(home: Path, *arguments: object, **variables: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one command, from start to exit."""
    started, peak = time.perf_counter(), 0.0
    environment = clean_environment() | {"SEENIT_HOME": str(home), **variables}
    with subprocess.Popen(["seenit", *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if "VmHWM" in Path(f"/proc/{process.pid}/status").read_text():
                peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, peak


def prepared(folder: Path, step: int) -> Path:
    """A home with every `step`th issue of the tracker, apart from the newest, which serve as queries."""
    home, export = folder / f"home-{step}", folder / f"export-{step}.jsonl"
    if not export.exists():
        with gzip.open(tracker_path("rust"), "rt", encoding="utf-8") as file:
            export.write_text("".join(list(file)[:-QUERIES:step]), encoding="utf-8")
        MEASURED[step] = {"import": run(home, "import", export), "train": run(home, "train")}
    return home


def triage_times(home: Path, queries: list[Issue], beside: Callable[[Issue], object] = id) -> tuple[float, float]:
    """Mean seconds from text to comment, and of `beside`. They take turns, so that both meet the same load."""
    service = Service(Settings.model_construct(home=home))
    with service.database.read() as session:
        repository = repositories.choose(session, None)

    def triage(issue: Issue) -> None:
        render_comment(issue, service.knowledge(repository).triage(issue, Request(Purpose.ANSWER)), Config())

    triage(queries[0])  # loads the model
    ours, theirs = zip(*((seconds_for(triage, each), seconds_for(beside, each)) for each in queries), strict=True)
    return fmean(ours), fmean(theirs)


def triage(folder: Path, issues: list[Issue]) -> None:
    texts = [f"{issue.title}\n{issue.body}" for issue in issues[:-QUERIES]]
    vectorizer, neighbours = TfidfVectorizer(), NearestNeighbors(metric="cosine")
    fit = fmean(seconds_for(lambda: neighbours.fit(vectorizer.fit_transform(texts))) for _ in range(3))
    home, queries = prepared(folder, 1), list(map(as_filed, issues[-QUERIES:]))
    ours, theirs = triage_times(
        home, queries, lambda i: neighbours.kneighbors(vectorizer.transform([f"{i.title}\n{i.body}"]))
    )
    row(
        "One triage, from text to comment",
        f"{ours * 1000:.1f} ms",
        f"{ours / theirs:.2f} baseline queries of {theirs * 1000:.1f} ms",
    )
    seconds, megabytes = MEASURED[1]["train"]
    row(
        "A retrain, with its comparison",
        f"{seconds:.0f} s, {megabytes:.0f} MB",
        f"{seconds / fit:.0f} baseline fits of {fit:.1f} s",
    )


def scaling(folder: Path, issues: list[Issue]) -> None:
    queries = list(map(as_filed, issues[-QUERIES:]))
    small, large = (triage_times(prepared(folder, step), queries)[0] for step in (10, 1))
    row("Triage, with ten times the issues", f"{large / small:.1f} times the time")
    for command in ("import", "train"):
        (seconds, megabytes), (all_seconds, all_megabytes) = MEASURED[10][command], MEASURED[1][command]
        growth = f"{all_seconds / seconds:.1f} times the time, {all_megabytes / megabytes:.1f} times the memory"
        row(f"{command.title()}, with ten times the issues", growth, f"{all_seconds:.0f} s, {all_megabytes:.0f} MB")


def burst(folder: Path, issues: list[Issue]) -> None:
    """Each query is filed twice, so about 300 get a comment: as many as fit GitHub's hourly limit on writing."""
    home = prepared(folder, 1)
    with FakeGitHub() as github:
        repo = github.add("rust-lang/rust")
        variables = {"SEENIT_HOME": str(home), "SEENIT_WEBHOOK_SECRET": SECRET, "SEENIT_WRITE_INTERVAL": "0"}
        variables |= {"SEENIT_GITHUB_TOKEN": github.token, "SEENIT_GITHUB_API_URL": github.url}
        again = [*issues[-QUERIES:] * 2, *[replace(issues[0], title="", body="")] * DELIVERIES][:DELIVERIES]
        texts = [(each.title, each.body) for each in again]
        events = [repo.open(*text, by=f"person-{place}", number=100_000 + place) for place, text in enumerate(texts)]
        server, service = Process("seenit serve", variables, folder), Service(Settings.model_construct(home=home))
        try:
            server.until_listening().post(repo.say(number_of(events[0]), "/retrain", "maintainer"))
            [retrain] = eventually(psutil.Process(server.popen.pid).children)
            with ThreadPoolExecutor(AT_A_TIME) as pool:
                times = list(pool.map(lambda event: seconds_for(lambda: _accepted(server, event)), events))
            assert retrain.is_running()
            eventually(lambda: _is_idle(service), 900)
            answered = {
                line["issue"] for line in map(json.loads, server.log.splitlines()) if line["event"] == "answered"
            }
            lost = sum(number_of(event) not in answered for event in events)
            posted = [len(repo.answers(number_of(event))) for event in events]
            outcome = f"{lost} lost, {sum(count > 1 for count in posted)} doubled, of {sum(map(bool, posted))} comments"
            row(
                f"{DELIVERIES:,} deliveries, {AT_A_TIME} at a time, during a retrain",
                f"slowest answer {max(times):.2f} s",
                outcome,
            )
            row("Serving, through all of that", f"{peak_megabytes(server.popen.pid):.0f} MB")
        finally:
            server.kill()


def sync(folder: Path, _: list[Issue]) -> None:
    with FakeGitHub() as github:
        repo, home = github.add("example/large"), folder / "home-sync"
        for number in range(1, SYNCED_ISSUES + 1):
            repo.open(f"Issue {number}", days_ago=(SYNCED_ISSUES - number) / 20 + 1, number=number)
            for _ in range(COMMENTS_EACH):
                repo.say(number, "A comment", days_ago=(SYNCED_ISSUES - number) / 20 + 1)
        _, megabytes = run(home, "sync", repo.name, SEENIT_GITHUB_TOKEN=github.token, SEENIT_GITHUB_API_URL=github.url)
        threads = [
            len(issue.comments)
            for issue in stored_issues.history(Service(Settings.model_construct(home=home)).database, 1)
        ]
        row(
            f"Sync that stored {len(threads):,} issues and {sum(threads):,} comments",
            f"{len(github.log):,} requests, {megabytes:.0f} MB",
        )


def _accepted(server: Process, event: object) -> None:
    assert server.post(event) == 202


def _is_idle(service: Service) -> bool:
    time.sleep(1)
    with service.database.read() as session:
        return all(state != "pending" for _, state, _ in jobs.counts(session))


def main(names: list[str]) -> None:
    parts = {part.__name__: part for part in (triage, scaling, burst, sync)}
    print(f"On {os.cpu_count()} cores.\n\n| What | seenit | Beside |\n| --- | --- | --- |")
    issues = read_tracker("rust")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or parts:
            parts[name](Path(folder), issues)


if __name__ == "__main__":
    main(sys.argv[1:])

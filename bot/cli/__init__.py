"""The `seenit` command. Results go to standard output; progress, logs and errors go to standard error."""

import io
import logging
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from bot.cli.failures import one_line_errors

# Each command's module, which is imported only when it runs because scikit-learn takes seconds to load, and its line in
# `seenit --help`.
_COMMANDS = {
    "demo": ("demo", "Watch seenit answer on a fictional tracker."),
    "backtest": ("backtest", "Replay a tracker, and report what would have been said."),
    "backlog": ("backlog", "List open issues that are repeats or probably fixed."),
    "import": ("ingest", "Store the issues of an export."),
    "sync": ("ingest", "Store a repository's issues and comments from GitHub."),
    "train": ("ingest", "Retrain, and keep the new model only if it is no worse."),
    "check": ("check", "Triage an issue, an export or a pasted report."),
    "errors": ("queries", "List the recurring errors, with their leads and fixes."),
    "workarounds": ("queries", "Show what would be quoted from each thread."),
    "setup": ("hosting", "Create the GitHub App, or write the Action's workflow."),
    "doctor": ("hosting", "Check the set-up, and say what to mend."),
    "serve": ("hosting", "Run the service."),
    "action": ("hosting", "Handle one event, as the GitHub Action does."),
    "worker": ("hosting", "Run a worker for a scaled-out service."),
    "beat": ("hosting", "Run the clock for a scaled-out service."),
    "migrate": ("maintenance", "Bring the database's tables up to date."),
    "models": ("maintenance", "List a repository's models, or roll back."),
    "jobs": ("maintenance", "List or retry the jobs that kept failing."),
    "forget": ("maintenance", "Remove everything that is stored about a repository."),
    "config": ("config", "Check a repository's .github/seenit.yml."),
}


class _Seenit(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        from bot.logs import configure_logging

        configure_logging(logging.WARNING)
        with one_line_errors():
            return super().invoke(ctx)


@click.group(cls=_Seenit, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="seenit")
def seenit() -> None:
    """Answers a new GitHub issue with its likely duplicates and the workarounds that helped there.

    Start with `seenit demo`, then try `seenit backtest OWNER/NAME --last 500 --html report.html`.
    """


def main() -> None:
    # seenit's matrices are small. A pool of threads for each core only costs time and memory.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # issue text comes in every script, and not every terminal does
    seenit()

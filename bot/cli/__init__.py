"""The `seenit` command. Results go to standard output; progress, logs and errors go to standard error."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

# Each command's module is imported only when it runs, because scikit-learn takes seconds to load.
_FUNCTIONS = {
    "demo": ("demo",),
    "backtest": ("backtest",),
    "backlog": ("backlog",),
    "ingest": ("import_", "sync", "train"),
    "check": ("check",),
    "queries": ("errors", "workarounds"),
    "hosting": ("setup", "doctor", "serve", "action", "worker", "beat"),
    "maintenance": ("migrate", "models", "jobs", "forget", "config"),
}
_COMMANDS = {name.removesuffix("_"): (module, name) for module, names in _FUNCTIONS.items() for name in names}


class _Seenit(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name]
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """A mistake, or a failure outside seenit, gets one line and no traceback."""
        from bot.cli.terminal import one_line_errors
        from bot.logs import configure_logging

        configure_logging(logging.WARNING)
        with one_line_errors():
            return super().invoke(ctx)


@click.group(cls=_Seenit, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="seenit")
def seenit() -> None:
    """Answers a new GitHub issue with its likely duplicates and the workarounds that helped there.

    Start with `seenit demo`, then try `seenit backtest OWNER/NAME --html report.html`.
    """


def main() -> None:
    # seenit's matrices are small. A pool of threads for each core only costs time and memory.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # issue text comes in every script, and not every terminal does
    seenit()

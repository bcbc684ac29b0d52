"""What the commands share: options, output, progress and errors."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar

import click
from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from bot.answering.wording import as_read
from bot.errors import UserError
from models.safe_markdown import visible

T = TypeVar("T")

_NAME = re.compile(r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+?)(?:\.git|/issues)?/?", re.ASCII)


def _checked_name(text: str) -> str:
    if name := repository_name(text):
        return name
    raise UserError(f"{text} is not a repository's name: write it as OWNER/NAME")


REPOSITORY = click.types.FuncParamType(_checked_name)
REPOSITORY.name = "OWNER/NAME"
repo_option = click.option("--repo", type=REPOSITORY, help="The repository. Not needed while only one is stored.")
json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")


def repository_name(text: str) -> str | None:
    """From OWNER/NAME, or from the repository's address."""
    found = _NAME.fullmatch(text.strip())
    return found[1] if found and not found[1].startswith(("./", "../")) else None


def since_time(text: str) -> datetime:
    """The value of `--since`. It is in UTC unless it says otherwise."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        advice = "write it as year-month-day, like 2025-01-31 or 2025-01-31T09:30:00Z"
        raise UserError(f"--since {text}: {advice}") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def say(text: str = "", **style: Any) -> None:
    """Issue text cannot move the cursor or change the colours."""
    click.secho(visible(text), **style)


def warn(warning: str | None) -> None:
    if warning:
        say(f"Warning: {warning}", err=True)


def say_json(row: dict[str, Any]) -> None:
    click.echo(json.dumps(row))


def show_markdown(markdown: str) -> None:
    """Laid out on a terminal, and as it is in a pipe or a file."""
    console, text = Console(), visible(as_read(markdown))
    if console.is_terminal:
        console.print(Padding(Markdown(re.sub(r"\n(?=  \w)", "\\\\\n", text)), (0, 0, 0, 4)))
    else:
        say("\n".join(f"    {line}".rstrip() for line in text.splitlines()))


def show_table(headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(visible(str(cell)) for cell in row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def progress() -> Progress:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False)


def watched(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with progress() as bar:
        yield from bar.track(items, total, description=description)


@contextmanager
def working(description: str) -> Iterator[None]:
    """For work whose length is not known."""
    with progress() as bar:
        bar.add_task(description, total=None)
        yield


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

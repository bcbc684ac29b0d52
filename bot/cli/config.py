"""`seenit config`. It imports little, since people run it in an editor's or a commit's hook."""

from pathlib import Path

import click

from bot.errors import UserError
from bot.settings.repository import ConfigError, parse_config


@click.group()
def config() -> None:
    """Work with a repository's .github/seenit.yml."""


@config.command("check")
@click.argument("file", type=click.Path(path_type=Path))
def check_config(file: Path) -> None:
    """Name what is wrong in a settings file."""
    try:
        parsed = parse_config(file.read_bytes())
    except ConfigError as error:
        raise UserError(f"{file}: {error}") from None
    click.echo(f"The settings are good. The mode is {parsed.mode}, and the eagerness is {parsed.eagerness}.")

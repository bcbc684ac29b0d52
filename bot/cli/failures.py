"""A mistake, or a failure outside seenit, gets one line and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from bot.errors import UserError


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except Exception as error:
        if (line := _explained(error)) is None:
            raise
        raise click.ClickException(line) from None


def _explained(error: Exception) -> str | None:
    """Its imports are slow, so each waits until it is needed."""
    from models.safe_markdown import visible

    if isinstance(error, UserError):
        return visible(str(error))

    from bot.github.errors import GitHubError
    from bot.store import DatabaseError
    from models.secrets import mask_secrets
    from training_data.exports import ExportError

    if isinstance(error, ExportError | GitHubError):
        return visible(str(error))
    if isinstance(error, DatabaseError):
        cause = mask_secrets(str(getattr(error, "orig", error))).splitlines()[0]
        return f"The database failed: {cause}. `seenit doctor` checks the set-up"
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return None

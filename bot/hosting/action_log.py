"""What a run for an issue tells in its log."""

from collections.abc import Iterator

from bot.answering.wording import as_read
from bot.commands.catalogue import COMMANDS
from bot.github.remote import SETTINGS_PATH
from bot.service import Service
from bot.store import answers, given_commands, repositories
from bot.store.tables import Repository


def warning(text: str, file: str | None = None) -> str:
    """A workflow command. The runner reads it up to the line's end, and decodes each %."""
    place, one_line = f" file={file}" if file else "", " ".join(text.split())
    return f"::warning{place}::{one_line.replace('%', '%25')}"


def summary(service: Service, repository: Repository, number: int, comment_id: int | None) -> Iterator[str]:
    """Issue text comes only after "| ", because the runner obeys a line that starts with "::"."""
    with service.database.read() as session:
        answer = answers.find(session, repository.id, number)
        commands = given_commands.find(session, repository.id, comment_id=comment_id)
        problem = repositories.get(session, repository.id).settings_error
    if problem:
        yield warning(problem, SETTINGS_PATH)
    for given in commands:
        name = f"/{given.name}" if given.name in COMMANDS else "A command"
        yield f"{name} was {'carried out' if given.succeeded else 'refused'}."
    if answer and answer.comment_id:
        yield f"#{number} has seenit's comment."
    elif answer and answer.body:
        yield f"This is a dry run. On #{number}, seenit would have said:"
        yield from (f"| {line}".replace("##[", "## [") for line in as_read(answer.body).splitlines())
    elif answer and answer.silence:
        yield f"No comment on #{number}: {answer.silence}."
    else:
        yield f"No comment on #{number}."

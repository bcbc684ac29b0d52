"""What a command is. Its help, its docs and its permissions all come from the one declaration."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.answering.context import Context
from bot.github.roles import Role
from bot.store import Session, corrections
from bot.store.tables import Answer, GivenCommand
from training_data.records import Issue


class Refusal(Exception):  # noqa: N818 - it is an answer, not a fault
    """Its message is the reply, and says what to do instead."""


@dataclass(frozen=True, slots=True)
class Call:
    given: GivenCommand
    issue: Issue
    answer: Answer
    may_write: bool  # not in a dry run, nor when an old thread is replayed

    @property
    def may_close(self) -> bool:
        return self.issue.is_open and self.may_write

    def closes_or_has_closed(self, session: Session) -> bool:
        """For a /duplicate: whether the closing is seenit's, so that /not-duplicate may undo it."""
        closed_before = corrections.closed_by_a_mark(session, self.given.repository_id, self.issue.number)
        return self.may_close or closed_before or (self.given.quiet and self.issue.state_reason == "duplicate")


Run = Callable[[Context, Call], str | None]  # returns the reply, if it has one


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    arguments: str
    role: Role
    run: Run
    reporter_too: bool = False
    corrects: bool = False  # it changes what seenit knows, so it is worth replaying from an old thread
    explains: bool = False  # it only tells a maintainer what is going on
    takes_lines_below: bool = False

    @property
    def who(self) -> str:
        if self.role is Role.NONE:
            return "anyone"
        return f"{self.role.name.lower()} role or higher{', or the reporter' if self.reporter_too else ''}"

    @property
    def help_row(self) -> str:
        usage = f"/{self.name} {self.arguments}".strip()
        return f"| `{usage}` | {self.who} | {self.run.__doc__} |"


def command(name: str, arguments: str, role: Role, **traits: bool) -> Callable[[Run], Command]:
    """Declares a command. The function's docstring is its help."""
    return lambda run: Command(name, arguments, role, run, **traits)

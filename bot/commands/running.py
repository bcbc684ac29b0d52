"""The life of a command that someone gave: stored once, run once, acknowledged once."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from itertools import groupby

import structlog

from bot.answering.context import Context
from bot.clock import now
from bot.commands.catalogue import COMMANDS
from bot.commands.parser import UNCLEAR, UNCLEAR_PIN, find_commands
from bot.commands.registry import Call, Command, Refusal
from bot.github.errors import Forbidden, GitHubError
from bot.github.roles import Role
from bot.store import Session, answers, given_commands, jobs
from bot.store.tables import GivenCommand, Repository
from models.secrets import mask_secrets
from training_data.people import is_bot
from training_data.records import GHOST, OWN_COMMENT_PREFIX, Comment, Issue

# For refusals and help, which anyone can draw out of the bot. Those with the triage role have no limit.
REPLIES_PER_HOUR = 3
RETRAIN_FAILED = "The retrain failed, and the last model stays in use."

GivesUp = Callable[[Exception], bool]  # whether a step that failed so has had its last try

log = structlog.get_logger(__name__)


def note_commands(
    session: Session,
    repository: Repository,
    number: int,
    comment: Comment,
    *,
    editor: str | None = None,
    before: str = "",
    quiet: bool = False,
    delivery: str | None = None,
    app_name: str | None = None,
) -> None:
    """Stores the comment's commands, apart from those that it held `before` an edit."""
    found = _commands_in(comment.body, app_name)
    if not found or comment.is_own or is_bot(comment) or comment.author == GHOST:
        return
    known = _commands_in(before, app_name)
    for digest, (name, argument) in found.items():
        if digest in known or (quiet and not (name in COMMANDS and COMMANDS[name].corrects)):
            continue
        where = {"repository_id": repository.id, "number": number, "comment_id": comment.id, "digest": digest}
        what = {"name": name, "argument": argument, "author": editor or comment.author, "quiet": quiet}
        if given_commands.add(session, **where, **what, given_at=comment.updated_at):
            jobs.add(session, "issue", repository, number, delivery)


def run_commands(context: Context, number: int, gives_up: GivesUp) -> None:
    role_of = cache(context.remote.role)
    for given in context.database.query(given_commands.find, context.repository.id, number=number, state="new"):
        issue = context.knowledge.thread(number)
        if issue is None or context.repository.config.mode == "off" or not context.remote.has_credentials:
            context.database.commit(given_commands.change, given, state="done")
        else:
            _run(context, given, issue, role_of, gives_up)


def give_up_next_command(session: Session, repository: Repository, number: int) -> None:
    """For a job whose worker keeps dying. Commands run in order, so this is the one that it died in."""
    for given in given_commands.find(session, repository.id, number=number, state="new")[:1]:
        given_commands.change(session, given, state="done" if given.quiet else "ran", reply=_failure(given))
        jobs.add(session, "issue", repository, number)


def acknowledge_commands(context: Context, number: int, gives_up: GivesUp) -> None:
    """Each comment gets a reaction if a command in it worked, and at most one reply."""
    if not context.may_explain:
        return
    ran = context.database.query(given_commands.find, context.repository.id, number=number, state="ran")
    for comment_id, same_comment in groupby(ran, lambda given: given.comment_id):
        together = list(same_comment)
        try:
            if any(given.succeeded for given in together):
                context.mirror.conversation(number).react(comment_id, "+1")
            _reply(context, together)
        except Forbidden:  # as on a locked issue; the command itself has been carried out
            pass
        except Exception as error:
            if not gives_up(error):
                raise
            log.error("reply given up", issue=number, error=type(error).__name__)
        for given in together:
            context.database.commit(given_commands.change, given, state="done")


def report_retrain(session: Session, repository: Repository, report: str) -> None:
    for given in given_commands.find(session, repository.id, state="waiting"):
        given_commands.change(session, given, state="ran", succeeded=report != RETRAIN_FAILED, reply=report)
        jobs.add(session, "issue", repository, given.number)


def _commands_in(body: str, app_name: str | None) -> dict[str, tuple[str, str]]:
    """Each name and argument, by a digest that an edit of the spacing does not change."""
    found = {}
    for name, argument, below in find_commands(body, COMMANDS, app_name):
        if name in COMMANDS and COMMANDS[name].takes_lines_below and not argument.startswith("http"):
            argument = f"{argument}\n{below}".strip()
        digest = hashlib.sha256(ascii((name, argument.split())).encode()).hexdigest()[:16]
        found[digest] = name, argument
    return found


def _run(
    context: Context, given: GivenCommand, issue: Issue, role_of: Callable[[str], Role], gives_up: GivesUp
) -> None:
    try:
        command = _command_named(given.name)
        is_reporter = command.reporter_too and given.author.casefold() == issue.author.casefold()
        if not (is_reporter or _has_role(context, given.author, command.role, role_of)):
            raise Refusal(f"`/{command.name}` is for the {command.who}. Ask a maintainer to give it.")
        answer = context.database.commit(answers.ensure, given.repository_id, given.number)
        call = Call(given, issue, answer, may_write=not (given.quiet or context.dry_because))
        reply, succeeded = command.run(context, call), True
    except Refusal as refusal:
        reply, succeeded = str(refusal), False
    except Exception as error:
        if not gives_up(error):
            raise
        cause = mask_secrets(f"{type(error).__name__}: {error}")[:1000]
        log.error("command given up", issue=given.number, error=cause, exc_info=not isinstance(error, GitHubError))
        reply, succeeded = _failure(given), False
    log.info("command", issue=given.number, command=given.name[:40], succeeded=succeeded)
    is_explanation = succeeded and COMMANDS[given.name].explains and context.may_explain
    is_acknowledged = not given.quiet and (is_explanation or not context.dry_because)
    if given.state == "new":
        state = "ran" if is_acknowledged else "done"
        context.database.commit(given_commands.change, given, succeeded=succeeded, reply=reply, state=state)
    elif is_acknowledged:  # it waits for its result
        context.mirror.conversation(given.number).react(given.comment_id, "eyes")


def _has_role(context: Context, login: str, needed: Role, role_of: Callable[[str], Role]) -> bool:
    granted = Role.TRIAGE if login.casefold() in context.repository.config.triagers else Role.NONE
    return granted >= needed or role_of(login) >= needed


def _command_named(name: str) -> Command:
    if name == UNCLEAR_PIN:
        raise Refusal("Nothing was pinned. To pin those words, start the line with `/workaround`.")
    if name.startswith(UNCLEAR):
        meant = name.removeprefix(UNCLEAR)
        raise Refusal(f"Nothing was done, since that may be only a remark. If you meant it, write `/{meant}`.")
    if name not in COMMANDS:
        raise Refusal("seenit has no such command. `/seenit help` lists them.")
    return COMMANDS[name]


def _failure(given: GivenCommand) -> str:
    name = f"`/{given.name}`" if given.name in COMMANDS else "The command"
    return f"{name} failed several times, and may be only partly done. seenit's log says why. Give it again later."


def _reply(context: Context, together: list[GivenCommand]) -> None:
    first, replies = together[0], dict.fromkeys(given.reply for given in together if given.reply)
    marker = f"{OWN_COMMENT_PREFIX}reply to={first.comment_id}-{first.digest} -->"
    if not replies:
        return
    thread = context.mirror.conversation(first.number).comments()
    if any(each.body.startswith(marker) and context.remote.is_mine(each) for each in thread):
        return
    if first.replied_at is None and all(_is_open_to_anyone(given) for given in together if given.reply):
        hour_ago = now() - timedelta(hours=1)
        has_had_enough = context.database.query(given_commands.replies_since, first, hour_ago) >= REPLIES_PER_HOUR
        if has_had_enough and not _has_role(context, first.author, Role.TRIAGE, context.remote.role):
            return
        context.database.commit(given_commands.change, first, replied_at=now())
    context.mirror.conversation(first.number).create_comment(f"{marker}\n" + "\n\n".join(replies))


def _is_open_to_anyone(given: GivenCommand) -> bool:
    """Whether someone with no role could have drawn its reply."""
    command = COMMANDS.get(given.name)
    was_allowed = given.succeeded or given.reply == RETRAIN_FAILED
    return not was_allowed or command is None or command.role is Role.NONE or command.reporter_too

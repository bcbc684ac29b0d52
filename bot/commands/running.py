"""The life of a command that someone gave: stored once, run once, acknowledged once."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import groupby

import structlog
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from bot.answering.context import Visit
from bot.commands.catalogue import COMMANDS
from bot.commands.parser import find_commands
from bot.commands.registry import Call, Command, Refusal
from bot.github import Forbidden, Role
from bot.store import answers, jobs
from bot.store.database import upsert
from bot.store.tables import Order, Repository, now
from training_data.people import is_bot
from training_data.records import GHOST, OWN_COMMENT_PREFIX, Comment, Issue

# For refusals and help, which anyone can draw out of the bot.
REPLIES_PER_HOUR = 3

log = structlog.get_logger(__name__)


def take_orders(
    session: Session,
    repository: Repository,
    number: int,
    comment: Comment,
    *,
    editor: str | None = None,
    before: str = "",
    quiet: bool = False,
    delivery: str | None = None,
) -> None:
    """Stores the comment's commands, apart from those that it held `before` an edit."""
    given = _commands_in(comment.body)
    if not given or comment.is_own or is_bot(comment) or comment.author == GHOST:
        return
    for digest in sorted(given.keys() - _commands_in(before).keys(), key=list(given).index):
        name, argument = given[digest]
        if quiet and not (name in COMMANDS and COMMANDS[name].corrects):
            continue
        where = {"repository_id": repository.id, "number": number, "comment_id": comment.id, "digest": digest}
        what = {"name": name, "argument": argument, "author": editor or comment.author, "quiet": quiet}
        insert = upsert(session, Order).values(**where, **what, given_at=comment.updated_at).on_conflict_do_nothing()
        if session.scalar(insert.returning(Order.id)):
            jobs.add(session, "issue", repository, number, delivery)


def run_orders(visit: Visit, number: int) -> None:
    roles: dict[str, Role] = {}
    for order in _orders(visit, number, "new"):
        issue = visit.thread(number)
        if issue is None or visit.config.mode == "off" or not visit.service.has_credentials:
            order.state = "done"
        else:
            _run(visit, order, issue, roles)
        with visit.service.database.write() as session:
            outcome = {"succeeded": order.succeeded, "reply": order.reply, "state": order.state}
            session.execute(update(Order).filter_by(id=order.id, state="new").values(outcome))


def acknowledge_orders(visit: Visit, number: int) -> None:
    """Each comment gets a reaction if a command in it worked, and at most one reply."""
    for comment_id, same_comment in groupby(_orders(visit, number, "ran"), lambda order: order.comment_id):
        orders = list(same_comment)
        with suppress(Forbidden):  # as on a locked issue; the command itself has been carried out
            if any(order.succeeded for order in orders):
                visit.remote.react(comment_id, "+1")
            _reply(visit, orders)
        _set(visit, orders, state="done")


def report_retrain(session: Session, repository: Repository, report: str) -> None:
    for order in session.scalars(select(Order).filter_by(repository_id=repository.id, state="waiting")).all():
        order.state, order.succeeded, order.reply = "ran", True, report
        jobs.add(session, "issue", repository, order.number)


def _commands_in(body: str) -> dict[str, tuple[str, str]]:
    found = {}
    for name, argument, below in find_commands(body, COMMANDS):
        name = "seenit help" if name == "seenit" else name
        if name in COMMANDS and COMMANDS[name].takes_lines_below and not argument.startswith("http"):
            argument = f"{argument}\n{below}".strip()
        found[hashlib.sha256(ascii((name, argument.split())).encode()).hexdigest()[:16]] = name, argument
    return found


def _run(visit: Visit, order: Order, issue: Issue, roles: dict[str, Role]) -> None:
    command = COMMANDS.get(order.name)
    try:
        if command is None:
            raise Refusal("seenit has no such command. `/seenit help` lists them.")
        _check_role(visit, command, order, issue, roles)
        with visit.service.database.write() as session:
            answer = answers.ensure(session, order.repository_id, order.number)
        order.reply, order.succeeded = command.run(Call(visit, order, issue, answer)), True
    except Refusal as refusal:
        order.reply = str(refusal)
    log.info("command", issue=order.number, command=order.name[:40], succeeded=order.succeeded)
    is_explanation = order.succeeded and command and command.explains and visit.may_explain
    if order.quiet or (visit.dry_because and not is_explanation):
        order.state = "done"
    elif order.state == "new":
        order.state = "ran"
    else:
        visit.remote.react(order.comment_id, "eyes")


def _check_role(visit: Visit, command: Command, order: Order, issue: Issue, roles: dict[str, Role]) -> None:
    if command.role is Role.NONE or (command.reporter_too and order.author.casefold() == issue.author.casefold()):
        return
    if order.author not in roles:
        roles[order.author] = visit.remote.role(order.author)
    if roles[order.author] < command.role:
        raise Refusal(f"`/{command.name}` is for the {command.who}. Ask a maintainer to give it.")


def _reply(visit: Visit, orders: list[Order]) -> None:
    first, replies = orders[0], dict.fromkeys(order.reply for order in orders if order.reply)
    marker = f"{OWN_COMMENT_PREFIX}reply to={first.comment_id}-{first.digest} -->"
    if not replies:
        return
    if any(c.body.startswith(marker) and visit.remote.is_mine(c) for c in visit.remote.comments(first.number)):
        return
    if first.replied_at is None and all(_is_open_to_anyone(order) for order in orders if order.reply):
        if _recent_replies(visit, first.author) >= REPLIES_PER_HOUR:
            return
        _set(visit, [first], replied_at=now())
    visit.remote.create_comment(first.number, f"{marker}\n" + "\n\n".join(replies))


def _is_open_to_anyone(order: Order) -> bool:
    command = COMMANDS.get(order.name)
    return not (order.succeeded and command and command.role is not Role.NONE and not command.reporter_too)


def _recent_replies(visit: Visit, author: str) -> int:
    theirs = select(func.count()).select_from(Order).filter_by(repository_id=visit.repository.id, author=author)
    with visit.service.database.read() as session:
        return session.scalar(theirs.where(Order.replied_at > now() - timedelta(hours=1))) or 0


def _orders(visit: Visit, number: int, state: str) -> Sequence[Order]:
    here = select(Order).filter_by(repository_id=visit.repository.id, number=number, state=state)
    with visit.service.database.read() as session:
        return session.scalars(here.order_by(Order.given_at, Order.comment_id, Order.id)).all()


def _set(visit: Visit, orders: list[Order], **values: object) -> None:
    with visit.service.database.write() as session:
        session.execute(update(Order).where(Order.id.in_([order.id for order in orders])).values(values))

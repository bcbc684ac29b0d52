"""Every command, and the help that is built from them."""

from bot.commands import controls, duplicates, open_reports, workarounds
from bot.commands.registry import command
from bot.github.roles import Role


def help_table() -> str:
    rows = (each.help_row for each in COMMANDS.values())
    return "\n".join(["| Command | Who | Does |", "| --- | --- | --- |", *rows])


@command("seenit help", "", Role.NONE)
def _help(*_: object) -> str:
    """Shows this table."""
    return help_table()


COMMANDS = {
    each.name: each
    for each in (*duplicates.COMMANDS, *open_reports.COMMANDS, *workarounds.COMMANDS, *controls.COMMANDS, _help)
}

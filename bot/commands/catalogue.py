"""Every command, and the help that is built from them."""

from bot.commands import controls, duplicates, workarounds
from bot.commands.registry import Command
from bot.github import Role


def help_table() -> str:
    rows = (f"| `{command.usage}` | {command.who} | {command.does} |" for command in COMMANDS.values())
    return "\n".join(["| Command | Who | Does |", "| --- | --- | --- |", *rows])


_HELP = Command("seenit help", "", "Shows this table.", Role.NONE, lambda *_: help_table())

COMMANDS = {each.name: each for each in (*duplicates.COMMANDS, *workarounds.COMMANDS, *controls.COMMANDS, _HELP)}

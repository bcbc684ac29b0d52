"""Keeps the reference pages true to the code."""

import re

import click
import pytest

from bot.cli import seenit
from bot.commands.catalogue import help_table
from bot.settings.environment import Settings
from bot.settings.repository import Config, Ignore, KnownIssue, parse_config
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(group=seenit, prefix="seenit"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        is_group = isinstance(command, click.Group)
        yield from commands(command, f"{prefix} {name}") if is_group else [(f"{prefix} {name}", command)]


def first_cells(text):
    return [row.split(" | ")[0] for row in text.splitlines() if row.startswith("| `")]


def test_every_command_and_flag_is_listed_and_has_help():
    usages = [cell for cell in first_cells(page("cli.md")) if cell.startswith("| `seenit")]
    listed = {re.search(r"seenit( [a-z]+)+", usage)[0]: set(re.findall(r"--[\w-]+", usage)) for usage in usages}
    options = {name: [p for p in command.params if isinstance(p, click.Option)] for name, command in commands()}
    assert listed == {name: {option.opts[0] for option in its} for name, its in options.items()}
    assert all(command.help for _, command in commands())
    assert all(option.help for its in options.values() for option in its)


def test_the_slash_commands_are_the_registrys():
    assert help_table() in page("commands.md")


def test_every_setting_is_listed_and_the_example_is_good():
    nested = {
        f"{key}.{name}"
        for key, section in (("ignore", Ignore), ("known_issues", KnownIssue))
        for name in section.model_fields
    }
    keys = nested | Config.model_fields.keys() - {"ignore", "known_issues"}
    variables = {f"SEENIT_{name.upper()}" for name in Settings.model_fields} - {"SEENIT_DATABASE_URL"}
    listed = {name for cell in first_cells(page("settings.md")) for name in re.findall("`(.+?)`", cell)}
    assert listed == keys | variables | {"DATABASE_URL", "REDIS_URL"}
    assert parse_config(re.search(r"```yaml(.*?)```", page("settings.md"), re.DOTALL)[1]).known_issues


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]

"""Writes the workflow that runs seenit as a GitHub Action."""

import re
from importlib.resources import files
from pathlib import Path

from bot.errors import UserError

WORKFLOW_PATH = ".github/workflows/seenit.yml"
PLACEHOLDER = "OWNER/seenit@main"
_REFERENCE = re.compile(r"\w[\w-]*/(?!\.\.?@)[\w.-]+@(?!.*\.\.)\w[\w.+-]*(?:/[\w.+-]+)*(?<!\.)", re.ASCII)


def write_workflow(reference: str, folder: Path) -> Path:
    """Into the checkout that holds `folder`, or with none into `folder`. Returns the file's path."""
    if not _REFERENCE.fullmatch(reference):
        raise UserError(f"--action {reference!r}: write OWNER/NAME@REF: where seenit is, and a commit, tag or branch")
    if reference.startswith("OWNER/"):  # as copied from the docs; that name is someone else's on GitHub
        raise UserError(f"--action {reference!r}: in place of OWNER, write who owns the repository that holds seenit")
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    text = files(__package__).joinpath("workflow.yml").read_text(encoding="utf-8").replace(PLACEHOLDER, reference)
    path = root / WORKFLOW_PATH
    if path.exists() and path.read_text(encoding="utf-8", errors="replace") != text:
        raise UserError(f"{path} exists already, and differs: move it away to write a new one")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path

"""What the pages and the HTML report share: their templates' filters, and their style sheet."""

import re
from importlib.resources import files

from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.answering.wording import as_read, how_it_ended
from bot.web.backlog_wording import lead_ending, what_to_do
from bot.web.plain_text import plain_title
from bot.web.problem_wording import issue_state, state_of, title_of, what_fixed_it
from models.safe_markdown import block_quote, shortened
from models.secrets import mask_secrets

_RENDERER = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
_SMALL_PRINT = re.compile(r"^<sub>(.*)</sub>$", re.MULTILINE)  # a repository's own footer


def add_filters(environment: Environment) -> None:
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(
        comment=lambda body: _html(_SMALL_PRINT.sub(r"\1", as_read(body))),
        quoted=lambda text: _html(block_quote(text)),
        address=lambda url: url if url.startswith(("https://", "http://")) else "#",
        day=lambda moment: f"{moment.day} {moment:%b %Y}",
        moment=lambda moment: f"{moment.day} {moment:%b %Y, %H:%M} UTC" if moment else "never",
        thousands="{:,}".format,
        share=lambda part, whole: f"{part / whole:.0%}" if whole else "–",
        shortened=shortened,
        masked=mask_secrets,
        plain_title=plain_title,
        ended=how_it_ended,
        inline=lambda markdown: Markup(_RENDERER.renderInline(markdown)),
        issue_state=issue_state,
        what_to_do=what_to_do,
        lead_ending=lead_ending,
        title_of=title_of,
        state_of=state_of,
        what_fixed_it=what_fixed_it,
    )


def style_sheet() -> Markup:
    """For a page that must stand alone."""
    return Markup(files("bot.web").joinpath("static", "style.css").read_text(encoding="utf-8"))


def _html(markdown: str) -> Markup:
    """Safe, since the renderer escapes all HTML, loads no image and refuses script addresses."""
    return Markup(_RENDERER.render(markdown))

"""The ways in which people address seenit, as opposed to each other."""

import re

# The footer shows its command as code, and people copy it so.
_COPIED_FROM_FOOTER = re.compile(r"(?:[ \t]*[\r\n])* {0,3}`/not-duplicate`[.!]?\s*", re.IGNORECASE)


def mention_pattern(app_name: str | None) -> str:
    """Matches "@seenit" and the App's own login, and no longer login or team that starts with one."""
    names = "|".join(map(re.escape, filter(None, ["seenit", app_name])))
    return rf"(?i:@(?:{names})(?:\[bot\])?)(?![\w/\[-])"


def is_copied_from_footer(body: str) -> bool:
    return _COPIED_FROM_FOOTER.fullmatch(body) is not None


def is_for_a_bot(text: str, app_name: str | None) -> bool:
    """Whether it opens as a command does, to seenit or to another bot."""
    return is_copied_from_footer(text) or re.match(f"/|{mention_pattern(app_name)}", text.lstrip()) is not None

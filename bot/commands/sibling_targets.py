"""Lets a command name a sibling's issue wherever it may name one of this repository, and by the same rules."""

import re
from collections.abc import Iterable, Mapping

from bot.commands.registry import Refusal
from bot.commands.targets import LINK, named_first, original_in, perhaps_named
from training_data.links import REFERENCE, cited_issues
from training_data.sibling_links import Reference, cited_elsewhere

Target = int | Reference

_FIRST_STAND_IN = 999_000_000  # no tracker has that many issues


def label(target: Target) -> str:
    return f"#{target}" if isinstance(target, int) else str(target)


def at_home(targets: Iterable[Target]) -> set[int]:
    return {each for each in targets if isinstance(each, int)}


class Argument:
    """Each issue of a sibling is given a stand-in number while the words are read."""

    def __init__(self, text: str, issue_url: str, siblings: Mapping[str, str]) -> None:
        """`siblings` leads from each name that one is known by to its present name, all in lower case."""
        self._url, self._siblings, self._meanings = issue_url, siblings, dict[int, Reference]()
        self._text = LINK.sub(self._without_caption, text)
        self._text = REFERENCE.sub(self._stand_in, self._text)

    def original(self) -> Target:
        try:
            return self._meaning(original_in(self._text, self._url))
        except Refusal as refusal:
            raise Refusal(re.sub(r"#(\d+)", lambda at: label(self._meaning(int(at[1]))), str(refusal))) from None

    def named_first(self) -> set[Target]:
        return set(map(self._meaning, named_first(self._text, self._url)))

    def perhaps_named(self) -> set[Target]:
        return set(map(self._meaning, perhaps_named(self._text, self._url)))

    def cited(self) -> set[Target]:
        return set(map(self._meaning, cited_issues(self._text, self._url)))

    def _meaning(self, number: int) -> Target:
        return self._meanings.get(number, number)

    def _without_caption(self, link: re.Match[str]) -> str:
        return link[1] if self._in_a_sibling(link[1]) else link[0]

    def _stand_in(self, found: re.Match[str]) -> str:
        if (meant := self._in_a_sibling(found[0])) is None:
            return found[0]
        known = (number for number, each in self._meanings.items() if each == meant)
        number = next(known, _FIRST_STAND_IN + len(self._meanings))
        self._meanings[number] = meant
        return f"PR #{number}" if found["kind"] == "pull" else f"#{number}"

    def _in_a_sibling(self, text: str) -> Reference | None:
        cited = (each for each in cited_elsewhere(text, self._url) if each.repository in self._siblings)
        return next((Reference(self._siblings[each.repository], each.number) for each in cited), None)

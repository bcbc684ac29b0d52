"""What `seenit doctor` says of discussions. They are optional, so a lack is a problem only if the settings need it."""

from collections.abc import Iterator
from typing import Literal

from bot.github.errors import DiscussionsOff, GitHubError, NoDiscussions
from bot.ingest.mirror import Mirror
from bot.service import Service
from bot.settings.repository import Config
from bot.store import discussions

DISCUSSION_EVENTS = ("discussion", "discussion_comment")

_Remark = tuple[Literal["ok", "note", "problem"], str]
_WHERE = 'in the App\'s settings, under "Permissions & events"'


def remarks_on_discussions(service: Service, mirror: Mirror, config: Config) -> Iterator[_Remark]:
    name, chosen = mirror.repository.name, config.answer_discussions
    if not config.read_discussions:
        if chosen:
            yield "problem", f"{name} has answer_discussions, which does nothing while read_discussions is false."
        return
    try:
        categories = mirror.remote.discussions.categories()
        app = service.github.app() if service.github.is_app else None
    except DiscussionsOff as error:
        if chosen:
            yield "problem", f"{error}. Switch them on, or take answer_discussions out of its settings."
        return
    except NoDiscussions as error:
        loss = "none is suggested or answered" if chosen else "none is suggested"
        yield "problem" if chosen else "note", f"{error}, so {loss}. The rest works. See docs/discussions.md."
        return
    except GitHubError as error:
        yield "note", f"The discussions of {name} could not be checked: {error}."
        return
    stored, answered = mirror.database.query(discussions.counts, mirror.repository.id)
    yield "ok", f"Those of {name} can be read. {stored:,} are stored, {answered:,} of them answered"
    if unknown := chosen - {spelling.strip().casefold() for category in categories for spelling in category}:
        slugs = ", ".join(category.slug for category in categories)
        yield "problem", f"{name} has no category {', '.join(sorted(unknown))} for answer_discussions. It has: {slugs}."
    if app and chosen and app.get("permissions", {}).get("discussions") != "write":
        yield "problem", f"The App cannot answer in those of {name}. Give it Discussions: read and write, {_WHERE}."
    if app and (missing := [event for event in DISCUSSION_EVENTS if event not in app.get("events", ())]):
        advice = f"Subscribe to these events, {_WHERE}: {', '.join(missing)}."
        yield "problem" if chosen else "note", f"Those of {name} are read only once an hour. {advice}"

"""What people do on the fault run's invented trackers, and the webhooks that GitHub sends of it."""

import random
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tests.fake_github.state import Event, Repository

KNOWN_PROBLEMS = 40
STORIES_AT_ONCE = 12
SHUFFLED_AMONG = 30
SENT_AGAIN, SENT_AGAIN_WITH_NEW_ID = 0.10, 0.05


class Delivery(NamedTuple):
    guid: str
    event: Event


class Command(NamedTuple):
    number: int
    comment_id: int
    works: bool
    replies: int


@dataclass
class Expected:
    """What a tracker must show in the end, whatever went wrong on the way."""

    filed: list[int] = field(default_factory=list)
    commented_on: list[int] = field(default_factory=list)
    closed_as: dict[int, int] = field(default_factory=dict)
    commands: list[Command] = field(default_factory=list)


class Tracker(Repository):
    """Every deed sends its webhook, seenit's own too."""

    def __init__(self, place: int, chance: random.Random) -> None:
        super().__init__(f"example/tracker-{place}", installation_id=100 + place)
        self.chance, self.expected = chance, Expected()
        self.unsent: list[Event] = []
        self.posts: Counter[tuple[int, str]] = Counter()  # seenit's, by issue and purpose
        for number in range(1, KNOWN_PROBLEMS + 1):
            self.open(*self._new_problem(), by=f"founder-{number}", days_ago=100 - number)
            self.say(number, f"As a workaround, run `teapot --no-{self._words(1)}`.", "maintainer", 99 - number)
        self.open("Tidy up", days_ago=5, pull_request={"url": "somewhere"})
        self.unsent.clear()

    def event(self, name: str, action: str, sender: str = "someone", **parts: Any) -> Event:
        event = super().event(name, action, sender, **parts)
        self.unsent.append(event)
        if action == "created" and (body := parts.get("comment", {}).get("body", "")).startswith("<!-- seenit:"):
            purpose = body.partition("-->")[0] if body.startswith("<!-- seenit:reply") else "triage"
            self.posts[parts["issue"]["number"], purpose] += 1
        return event

    def story(self) -> Iterator[object]:
        """One issue's life, a deed at a time."""
        chance, reporter = self.chance, f"person-{len(self.issues)}"
        original = chance.randint(1, KNOWN_PROBLEMS) if chance.random() < 0.6 else None
        known = original and (f"Crash in {self._words(2)}", self.issues[original]["body"])
        number = self.open(*known or self._new_problem(), by=reporter).payload["issue"]["number"]
        self.expected.filed.append(number)
        is_closed_in_the_end = bool(original) and chance.random() < 0.2
        if original and not is_closed_in_the_end:  # the closing may overtake the triage
            self.expected.commented_on.append(number)
        yield
        for _ in range(chance.randint(1, 6)):
            yield (said := self.say(number, f"Mine has {self._words(3)}.", f"passer-by-{chance.randrange(50)}"))
            if (fate := chance.random()) < 0.2:
                yield self.edit_comment(said.payload["comment"]["id"], f"Mine has {self._words(4)}.")
            elif fate < 0.3:
                yield self.delete_comment(said.payload["comment"]["id"])
        if chance.random() < 0.2:
            yield self.edit(number, body=f"{self.issues[number]['body']}\n\nIt happens every time.")
        if chance.random() < 0.05:
            yield self._command(number, f"/duplicate #{KNOWN_PROBLEMS + 1}", reporter, works=False, replies=1)
        if chance.random() < 0.2:
            yield self._command(number, "/seenit why", "triager", works=True, replies=1)
        if original and is_closed_in_the_end:
            self.expected.closed_as[number] = original
            yield self._command(number, f"/duplicate #{original}", "triager", works=True, replies=0)

    def _command(self, number: int, text: str, by: str, *, works: bool, replies: int) -> Event:
        event = self.say(number, text, by)
        self.expected.commands.append(Command(number, event.payload["comment"]["id"], works, replies))
        return event

    def _new_problem(self) -> tuple[str, str]:
        return self._words(4), f"```\npanic: {self._words(2)} rejected the {self._words(3)}\n```"

    def _words(self, count: int) -> str:
        syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        return " ".join("".join(self.chance.choices(syllables, k=4)) for _ in range(count))


class Traffic:
    """Hands the trackers' webhooks out in the wrong order, and some of them again."""

    def __init__(self, trackers: list[Tracker], chance: random.Random) -> None:
        self._trackers, self._chance = trackers, chance
        self._stories: list[Iterator[object]] = []
        self._waiting: list[Delivery] = []

    def next(self) -> Delivery:
        while len(self._collected()) < SHUFFLED_AMONG:
            if len(self._stories) < STORIES_AT_ONCE:
                self._stories.append(self._chance.choice(self._trackers).story())
            story = self._chance.choice(self._stories)
            try:
                next(story)
            except StopIteration:
                self._stories.remove(story)
        delivery = self._waiting.pop(self._chance.randrange(len(self._waiting)))
        if (fate := self._chance.random()) < SENT_AGAIN:
            self._waiting.append(delivery)
        elif fate < SENT_AGAIN + SENT_AGAIN_WITH_NEW_ID:
            self._waiting.append(Delivery(str(uuid.uuid4()), delivery.event))
        return delivery

    def rest(self) -> list[Delivery]:
        """Those that are waiting, with nothing further done on the trackers."""
        rest, self._waiting = self._collected(), []
        return rest

    def _collected(self) -> list[Delivery]:
        for tracker in self._trackers:
            while tracker.unsent:
                self._waiting.append(Delivery(str(uuid.uuid4()), tracker.unsent.pop(0)))
        return self._waiting

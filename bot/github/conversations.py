"""The comments under one issue or one discussion, which GitHub reads and writes in different ways."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from bot.github.discussions import Discussions
from bot.github.errors import Gone, NoDiscussions, NotFound
from bot.github.remote import Remote
from training_data.records import Comment


class Conversation(Protocol):
    def comments(self) -> list[Comment]:
        """All of them, oldest first, seenit's own included."""

    def reactions(self, comment_id: int | None) -> list[tuple[str, str]]:
        """(login, content) of each reaction to a comment or, with none, to the opening post."""

    def create_comment(self, body: str) -> Comment: ...

    def edit_comment(self, comment_id: int, body: str) -> None: ...

    def delete_comment(self, comment_id: int) -> None: ...

    def react(self, comment_id: int, content: str) -> None: ...


@dataclass(frozen=True, slots=True)
class InIssue:
    remote: Remote
    number: int

    def comments(self) -> list[Comment]:
        return self.remote.comments(self.number)

    def reactions(self, comment_id: int | None) -> list[tuple[str, str]]:
        return self.remote.reactions(comment_id, self.number)

    def create_comment(self, body: str) -> Comment:
        return self.remote.create_comment(self.number, body)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.remote.edit_comment(comment_id, body)

    def delete_comment(self, comment_id: int) -> None:
        self.remote.delete_comment(comment_id)

    def react(self, comment_id: int, content: str) -> None:
        self.remote.react(comment_id, content)


@dataclass(frozen=True, slots=True)
class InDiscussion:
    discussions: Discussions
    number: int
    is_brand_new: bool  # so GitHub's replicas may not have it yet

    def comments(self) -> list[Comment]:
        for discussion in self.discussions.numbered([self.number]):
            return list(discussion.comments)
        raise (NotFound if self.is_brand_new else Gone)(f"GitHub does not show discussion #{self.number}")

    def reactions(self, comment_id: int | None) -> list[tuple[str, str]]:
        with suppress(NotFound, NoDiscussions):
            return self.discussions.reactions(self._node(comment_id))
        return []

    def create_comment(self, body: str) -> Comment:
        return self.discussions.add_comment(self._node(None), body)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.discussions.edit_comment(self._node(comment_id), body)

    def delete_comment(self, comment_id: int) -> None:
        with suppress(NotFound):
            self.discussions.delete_comment(self._node(comment_id))

    def react(self, comment_id: int, content: str) -> None:
        with suppress(NotFound):
            self.discussions.react(self._node(comment_id), content)

    def _node(self, comment_id: int | None) -> str:
        return self.discussions.node_id(self.number, comment_id)

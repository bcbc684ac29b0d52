"""A repository's discussions, and what people can do to them. Each deed returns the webhook that GitHub would send."""

import itertools
from collections import Counter

_ids = itertools.count(9_000_000)  # apart from those of issues, and within the 32 bits that the schema gives them

CATEGORIES = [
    {"name": "Q&A", "slug": "q-a", "is_answerable": True},
    {"name": "Help", "slug": "help", "is_answerable": True},
    {"name": "Ideas", "slug": "ideas", "is_answerable": False},
]


class Discussions:
    """They are kept as the webhooks spell them."""

    def __init__(self, repo):
        self._repo = repo
        self.enabled, self.access = True, "write"  # or "read"; None is refused, and "hidden" gets empty lists
        self.threads, self.comments = {}, {}  # by number, and by id
        self.accepted = {}  # number -> the comment's id, who chose it, and when
        self.edited_at, self.reactions, self.hidden = {}, {}, set()  # by a post's id
        self.blanks = set()  # the ids of deleted comments that stay above their replies
        self.converted = set()  # the numbers of issues
        self.lagging = set()  # the numbers that the replicas do not have yet

    def ask(self, title, body="", by="asker", category="Q&A", days_ago=0.0):
        repo = self._repo
        with repo.lock:
            number = repo.next_number()
            self.threads[number] = repo.post(body, by, days_ago) | {
                "id": next(_ids),
                "number": number,
                "title": title,
                "html_url": f"{repo.address}/discussions/{number}",
                "category": _category(category),
                "state": "open",
                "state_reason": None,
                "locked": False,
            }
        return self._event("created", number, by)

    def convert(self, issue_number, category="Q&A"):
        """The discussion gets a new number and copies of the comments, and the issue stays listed."""
        issue = self._repo.issues[issue_number]
        event = self.ask(issue["title"], issue["body"], issue["user"]["login"], category)
        for comment in self._repo.thread(issue_number):
            self.say(event.payload["discussion"]["number"], comment["body"], comment["user"]["login"])
        self.converted.add(issue_number)
        self._repo.close(issue_number)
        return event

    def edit(self, number, action="edited", **fields):
        thread = self.threads[number]
        changes = {part: {"from": thread[part]} for part in ("title", "body") if part in fields}
        thread.update(fields, updated_at=self._repo.later(thread))
        return self._event(action, number, changes=changes)

    def move(self, number, category):
        return self.edit(number, "category_changed", category=_category(category))

    def accept(self, comment_id, by=None):
        comment = self.comments[comment_id]
        number = self._repo.number_of(comment)
        self.accepted[number] = comment_id, by or self.threads[number]["user"]["login"], self._repo.later(comment)
        return self.edit(number, "answered")

    def unaccept(self, number):
        del self.accepted[number]
        return self.edit(number, "unanswered")

    def remove(self, number, action="deleted"):
        event = self._event(action, number)
        self._repo.gone[number] = 404
        del self.threads[number]
        return event

    def say(self, number, body, by="someone", reply_to=None, days_ago=0.0):
        thread, comment = self.threads[number], self._repo.post(body, by, days_ago) | {"id": next(_ids)}
        comment |= {"html_url": f"{thread['html_url']}#discussioncomment-{comment['id']}", "parent_id": reply_to}
        with self._repo.lock:
            self.comments[comment["id"]] = comment
        thread["updated_at"] = max(thread["updated_at"], comment["created_at"])
        return self._comment_event("created", comment, by)

    def edit_comment(self, comment_id, body):
        comment = self.comments[comment_id]
        changes = {"body": {"from": comment["body"]}}
        comment.update(body=body, updated_at=self._repo.later(comment))
        self.edited_at[comment_id] = comment["updated_at"]
        return self._comment_event("edited", comment, comment["user"]["login"], changes=changes)

    def delete_comment(self, comment_id):
        event = self._comment_event("deleted", self.comments[comment_id], "maintainer")
        with self._repo.lock:
            if any(each["parent_id"] == comment_id for each in self.comments.values()):
                self.blanks.add(comment_id)
                self.comments[comment_id]["body"] = ""
            else:
                del self.comments[comment_id]
        return event

    def react(self, post_id, content, by):
        """`content` is as GraphQL spells it."""
        self.reactions.setdefault(post_id, set()).add((by, content))

    def tally(self, post_id):
        return Counter(content for _, content in self.reactions.get(post_id, ()))

    def thread(self, number):
        with self._repo.lock:
            return [comment for comment in self.comments.values() if self._repo.number_of(comment) == number]

    def answers(self, number):
        """seenit's triage comments."""
        return [comment for comment in self.thread(number) if comment["body"].startswith("<!-- seenit:triage")]

    def answer(self, number):
        """The text of seenit's one comment, or None."""
        found = self.answers(number)
        assert len(found) <= 1, f"#{number} has {len(found)} comments"
        return found[0]["body"] if found else None

    def replies(self, number):
        return [comment["body"] for comment in self.thread(number) if comment["body"].startswith("<!-- seenit:reply")]

    def _event(self, action, number, sender="someone", **parts):
        return self._repo.event("discussion", action, sender, discussion=self.threads[number], **parts)

    def _comment_event(self, action, comment, sender, **parts):
        thread = self.threads[self._repo.number_of(comment)]
        return self._repo.event("discussion_comment", action, sender, discussion=thread, comment=comment, **parts)


def _category(name):
    return next(each for each in CATEGORIES if each["name"] == name)

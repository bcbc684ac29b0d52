"""What the fake knows, and what people can do to it. Each deed returns the webhook that GitHub would send."""

import itertools
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from tests.fake_github.discussions import Discussions

SITE = "https://github.com"
_ids = itertools.count(5_000_000_000)  # past 32 bits, as GitHub's are


class Event(NamedTuple):
    name: str
    payload: dict


def stamp(days_ago=0.0):
    return f"{datetime.now(UTC) - timedelta(days=days_ago):%Y-%m-%dT%H:%M:%SZ}"


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class Repository:
    def __init__(self, name, installation_id=7):
        self.id, self.name, self.installation_id = next(_ids), name, installation_id
        self.old_names, self.has_issues, self.private = set(), True, False
        self.issues, self.comments = {}, {}  # by number, and by id
        self.gone = {}  # number -> the status that it now answers with
        self.roles = {"maintainer": "admin", "writer": "write", "triager": "triage"}
        self.custom_roles = {}  # name -> the role that it is based on
        self.associations = {"contributor": "CONTRIBUTOR"}  # for others, it follows from their role
        self.settings, self.settings_forbidden = None, False
        self.reactions, self.hidden, self.duplicate_of = {}, set(), {}
        self.closers = {}  # number -> the pull request or commit that closed it, as GraphQL gives it
        self.releases, self.tags = [], {}  # newest first; tag -> the commits that it holds
        self.commits = set()
        self.issue_events = {}  # by number; only the removals of labels
        self.deleted_comments = []  # the issue, who deleted it, and who wrote it
        self.discussions = Discussions(self)
        self.lock = threading.RLock()

    @property
    def address(self):
        return f"{SITE}/{self.name}"

    def next_number(self):
        return max([0, *self.issues, *self.gone, *self.discussions.threads]) + 1

    def json(self):
        names = {"full_name": self.name, "name": self.name.partition("/")[2]}
        return {"id": self.id, **names, "private": self.private, "has_issues": self.has_issues}

    def event(self, name, action, sender="someone", **parts):
        about = {"repository": self.json(), "installation": {"id": self.installation_id}, "sender": user(sender)}
        return Event(name, {"action": action, **about, **{key: dict(value) for key, value in parts.items()}})

    def load(self, exported):
        """Takes issues as the REST API gives them, with `comment_data`."""
        for data in exported:
            url = f"{SITE}/{self.name}/issues/{data['number']}"
            self.issues[data["number"]] = {"id": next(_ids)} | data | {"html_url": url}
            for comment in self.issues[data["number"]].pop("comment_data", ()):
                self.comments[comment["id"]] = comment | {"html_url": f"{url}#issuecomment-{comment['id']}"}
            for post in (self.issues[data["number"]], *(self.comments[c["id"]] for c in data.get("comment_data", ()))):
                for key in post.keys() & {"created_at", "updated_at", "closed_at"}:
                    post[key] = post[key] and f"{datetime.fromisoformat(post[key]):%Y-%m-%dT%H:%M:%SZ}"
                post["updated_at"] = post.get("updated_at") or post["created_at"]

    def open(self, title, body="", by="reporter", days_ago=0.0, number=None, **fields):
        with self.lock:
            number = number or self.next_number()
            kind = "pull" if "pull_request" in fields else "issues"
            self.issues[number] = self.post(body, by, days_ago) | {
                "number": number,
                "title": title,
                "html_url": f"{SITE}/{self.name}/{kind}/{number}",
                "state": "open",
                "state_reason": None,
                "closed_at": None,
                "locked": False,
                "labels": [],
                **fields,
            }
        return self.event("issues", "opened", by, issue=self.issues[number])

    def edit(self, number, action="edited", **fields):
        issue = self.issues[number]
        changes = {part: {"from": issue[part]} for part in ("title", "body") if part in fields}
        issue.update(fields, updated_at=self.later(issue))
        return self.event("issues", action, issue=issue, changes=changes)

    def close(self, number, reason="completed", duplicate_of=None, by="maintainer"):
        self.duplicate_of[number] = duplicate_of
        return self.edit(number, "closed", state="closed", state_reason=reason, closed_at=stamp(), closed_by=user(by))

    def fix(self, number, pull_request=None, days_ago=0.0):
        """Closes the issue by merging that pull request or, with none, by pushing a commit."""
        commit, when = f"{next(_ids):040x}", stamp(days_ago)
        self.commits.add(commit)
        merged = {"number": pull_request, "mergedAt": when, "mergeCommit": {"oid": commit}}
        closer = merged if pull_request else {"oid": commit, "committedDate": when}
        self.closers[number] = closer | {"repository": {"id": f"R_{self.id}"}}
        return self.close(number)

    def release(self, tag, days_ago=0.0, branched_from=None, **fields):
        """It holds every fix so far, unless it is branched from an earlier tag."""
        self.tags[tag] = set(self.tags[branched_from] if branched_from else self.commits)
        release = {"tag_name": tag, "published_at": stamp(days_ago), "draft": False, "prerelease": False}
        self.releases.insert(0, release | fields)

    def reopen(self, number):
        self.closers.pop(number, None)
        self.duplicate_of.pop(number, None)
        return self.edit(number, "reopened", state="open", state_reason="reopened", closed_at=None)

    def drop_label(self, number, name, days_ago=0.0):
        self.issues[number]["labels"] = [label for label in self.issues[number]["labels"] if label["name"] != name]
        removal = {"event": "unlabeled", "label": {"name": name}, "created_at": stamp(days_ago)}
        self.issue_events.setdefault(number, []).append(removal)

    def unlabel(self, number, name, days_ago=0.0):
        self.drop_label(number, name, days_ago)
        return self.edit(number, "unlabeled")

    def remove(self, number, action="deleted"):
        self.gone[number] = 410 if action == "deleted" else 301
        for comment in self.thread(number):
            del self.comments[comment["id"]]
        return self.event("issues", action, issue=self.issues.pop(number))

    def say(self, number, body, by="someone", days_ago=0.0):
        comment = self.post(body, by, days_ago)
        comment["html_url"] = f"{self.issues[number]['html_url']}#issuecomment-{comment['id']}"
        with self.lock:
            self.comments[comment["id"]] = comment
        issue = self.issues[number]
        issue["updated_at"] = max(issue["updated_at"], comment["created_at"])
        return self.event("issue_comment", "created", by, issue=issue, comment=comment)

    def edit_comment(self, comment_id, body, by=None):
        comment = self.comments[comment_id]
        changes = {"body": {"from": comment["body"]}}
        comment.update(body=body, updated_at=self.later(comment))
        issue, editor = self.issues[self.number_of(comment)], by or comment["user"]["login"]
        return self.event("issue_comment", "edited", editor, issue=issue, comment=comment, changes=changes)

    def react(self, comment_id, content, by):
        given = self.reactions.setdefault(comment_id, set())
        given.add((by, content))
        self.comments[comment_id]["reactions"] = dict(Counter(content for _, content in given))

    def delete_comment(self, comment_id, by="maintainer"):
        with self.lock:
            comment = self.comments.pop(comment_id)
            if (author := (comment["user"] or {}).get("login")) != by:  # deleting one's own leaves no trace
                self.deleted_comments.append((self.number_of(comment), by, author))
        return self.event("issue_comment", "deleted", issue=self.issues[self.number_of(comment)], comment=comment)

    def rename(self, name):
        self.old_names.add(self.name)
        self.name = name
        return self.event("repository", "renamed")

    def thread(self, number):
        with self.lock:
            return [comment for comment in self.comments.values() if self.number_of(comment) == number]

    def answers(self, number):
        """seenit's triage comments on the issue."""
        return [comment for comment in self.thread(number) if comment["body"].startswith("<!-- seenit:triage")]

    def answer(self, number):
        """The text of seenit's one comment, or None."""
        found = self.answers(number)
        assert len(found) <= 1, f"#{number} has {len(found)} comments"
        return found[0]["body"] if found else None

    def replies(self, number):
        return [comment["body"] for comment in self.thread(number) if comment["body"].startswith("<!-- seenit:reply")]

    @staticmethod
    def number_of(comment):
        return int(comment["html_url"].partition("#")[0].rpartition("/")[2])

    def post(self, body, by, days_ago):
        when = stamp(days_ago)
        association = self.associations.get(by) or ("MEMBER" if by in self.roles else "NONE")
        return {
            "id": next(_ids),
            "body": body,
            "user": user(by),
            "author_association": association,
            "created_at": when,
            "updated_at": when,
        }

    @staticmethod
    def later(post):
        """GitHub's clock has whole seconds, and a test does several things within one."""
        return max(stamp(), f"{datetime.fromisoformat(post['updated_at']) + timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}")

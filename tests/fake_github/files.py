"""Attached files and gists. As on GitHub, an address redirects to a signed one, and no token opens a private file."""

import itertools
import secrets

from flask import Blueprint, abort, current_app, redirect, request

routes = Blueprint("files", __name__)


class Files:
    def __init__(self, url):
        self._url, self._ids = url, itertools.count(1)
        self.attached, self.gists = {}, {}
        self.requests = []  # the path and headers of each

    def attach(self, name, content, folder="user-attachments", *, private=False):
        """Returns the Markdown that GitHub's editor inserts."""
        number = next(self._ids)
        if not private:
            self.attached[number] = content
        return f"[{name}]({self._url}/{folder}/files/{number}/{name})"

    def gist(self, contents):
        self.gists[gist_id := secrets.token_hex(16)] = contents
        return f"{self._url}/gist/reporter/{gist_id}"


def files():
    return current_app.config["FAKE"].files


@routes.before_request
def record():
    files().requests.append((request.path, dict(request.headers)))


@routes.get("/user-attachments/files/<int:number>/<name>")
@routes.get("/<owner>/<repo>/files/<int:number>/<name>")
def attachment(number, **_):
    return redirect(f"/storage/{number}?signature=fictional") if number in files().attached else abort(404)


@routes.get("/storage/<int:number>")
def stored(number):
    response = current_app.make_response(files().attached[number])
    return response.make_conditional(request, accept_ranges=True, complete_length=response.content_length)


@routes.get("/gists/<gist_id>")
def listing(gist_id):
    names = files().gists.get(gist_id) or abort(404)
    return {"files": {name: {"raw_url": f"{request.host_url}gist/reporter/{gist_id}/raw/{name}"} for name in names}}


@routes.get("/gist/reporter/<gist_id>/raw")
@routes.get("/gist/reporter/<gist_id>/raw/<name>")
def raw(gist_id, name=None):
    contents = files().gists.get(gist_id) or abort(404)
    return contents[name or min(contents)]

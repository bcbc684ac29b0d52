"""The page that a visitor was on, so that signing in or an error can lead back to it."""

from string import punctuation
from urllib.parse import quote, urlsplit

from flask import current_app, request, url_for
from werkzeug.exceptions import HTTPException

MAX_QUERY_LENGTH = 1500  # it must fit in the cookie


def page_of_request() -> str | None:
    """For a form, that is the page that held it."""
    own = f"{request.script_root}{request.path}?{quote(request.query_string, safe=punctuation)}"
    if request.method in ("GET", "HEAD"):
        return own_page(own)
    repository_id = (request.view_args or {}).get("repository_id")
    first_page = url_for("pages.recent", repository_id=repository_id) if repository_id else None
    return own_page(request.referrer) or own_page(own) or first_page


def own_page(address: str | None) -> str | None:
    """The address is built anew from the page that its path names, so it cannot lead off the site."""
    try:
        parts = urlsplit(address or "")
        endpoint, values = current_app.url_map.bind("").match(parts.path.removeprefix(request.script_root), "GET")
    except (HTTPException, ValueError):
        return None
    if not endpoint.startswith("pages."):
        return None
    query = quote(parts.query, safe="%&=+", errors="replace")
    return url_for(endpoint, **values) + (f"?{query}" if 0 < len(query) <= MAX_QUERY_LENGTH else "")

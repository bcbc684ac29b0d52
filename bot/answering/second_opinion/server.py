"""Puts one question to an OpenAI-compatible server. Nothing that it writes is kept, logged or shown."""

import json
import time
from concurrent.futures import Future
from http import HTTPStatus
from http.client import HTTPException
from threading import Thread
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from bot.answering.second_opinion.question import INSTRUCTIONS, read_answer
from bot.settings.environment import Settings, reveal

MAX_REPLY_BYTES = 200_000
_PATH = "/chat/completions"
_SCHEMA = {
    "type": "object",
    "properties": {"same": {"type": "boolean"}},
    "required": ["same"],
    "additionalProperties": False,
}
# These hold a small model to the format, and get the same answer twice.
_OPTIONS = {
    "temperature": 0,
    "response_format": {"type": "json_schema", "json_schema": {"name": "opinion", "strict": True, "schema": _SCHEMA}},
}
_ADVICE = {
    HTTPStatus.UNAUTHORIZED: " (check SEENIT_REVIEWER_KEY)",
    HTTPStatus.FORBIDDEN: " (check SEENIT_REVIEWER_KEY)",
    HTTPStatus.NOT_FOUND: " (check SEENIT_REVIEWER_URL and SEENIT_REVIEWER_MODEL)",
    HTTPStatus.BAD_REQUEST: " (check SEENIT_REVIEWER_MODEL, and that its context holds 4,096 tokens)",
}


class NoAnswerError(Exception):
    """The message is a clause for a maintainer, in seenit's own words."""


class NonsenseError(NoAnswerError):
    """The server works, and may well answer the next question."""


class RefusedError(NoAnswerError):
    """The server takes the request to be malformed."""


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """The key and the reports go to the address that was set, and to no other."""


class Server:
    def __init__(self, settings: Settings) -> None:
        address, key = urlsplit(reveal(settings.reviewer_url) or ""), reveal(settings.reviewer_key)
        self.host, self.model = address.netloc, settings.reviewer_model
        self._url = address._replace(path=address.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self._headers = {"Content-Type": "application/json", "User-Agent": "seenit"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}

    def ask(self, question: str, seconds: float, *, plainly: bool = False) -> bool:
        """`plainly` leaves out the options that some servers refuse."""
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
        body = {"messages": messages} | ({"model": self.model} if self.model else {}) | ({} if plainly else _OPTIONS)
        reply = self._post_within(json.dumps(body).encode(), seconds)
        try:
            same = read_answer(json.loads(reply)["choices"][0]["message"]["content"])
        except (ValueError, TypeError, LookupError, RecursionError):
            same = None
        if same is None:
            raise NonsenseError("its answer was neither a yes nor a no")
        return same

    def _post_within(self, body: bytes, seconds: float) -> bytes:
        """A socket's timeout starts again with every byte, so the deadline is kept from another thread."""
        reply = Future[bytes]()

        def post() -> None:
            try:
                reply.set_result(self._post(body, seconds))
            except Exception as error:
                reply.set_exception(error)

        Thread(target=post, daemon=True).start()
        try:
            return reply.result(seconds)
        except HTTPError as error:
            error.close()
            raise _explain(error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise NoAnswerError("it was too slow (see SEENIT_REVIEWER_TIMEOUT)") from None
            raise NoAnswerError(f"it could not be reached ({type(cause).__name__})") from None

    def _post(self, body: bytes, seconds: float) -> bytes:
        reply, deadline = b"", time.monotonic() + seconds
        with build_opener(_NoRedirects).open(Request(self._url, body, self._headers), timeout=seconds) as response:
            while len(reply) < MAX_REPLY_BYTES and (part := response.read1(MAX_REPLY_BYTES)):
                if time.monotonic() > deadline:
                    raise TimeoutError
                reply += part
        return reply


def _explain(status: int) -> NoAnswerError:
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return NoAnswerError("it answered with a redirect, which seenit does not follow (check SEENIT_REVIEWER_URL)")
    advice = next((words for each, words in _ADVICE.items() if each == status), "")
    is_refusal = status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
    return (RefusedError if is_refusal else NoAnswerError)(f"it answered with status {status}{advice}")

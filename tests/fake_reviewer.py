"""An OpenAI-compatible server on loopback, which answers as the test tells it to."""

import json
import threading

from flask import Flask, request
from werkzeug.serving import make_server


def completion(content):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


class FakeReviewer:
    key = "fictional-reviewer-key"

    def __init__(self):
        self.requests, self.strays = [], []
        self.agrees_with = ()  # words in the known report's title
        self.instead = lambda: None  # a response to give in place of the answer
        self.closing = threading.Event()
        app = Flask(__name__)
        app.post("/v1/chat/completions")(self._complete)
        app.route("/elsewhere", methods=["GET", "POST"])(lambda: self.strays.append(request.method) or "")
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if not self.closing.is_set():
            self.closing.set()
            self._server.shutdown()
            self._server.server_close()

    @property
    def pairs(self):
        return [json.loads(body["messages"][-1]["content"]) for body in self.requests]

    def _complete(self):
        self.requests.append(request.json)
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return {"error": {"message": f"Incorrect key: {request.headers.get('Authorization')}"}}, 401
        same = any(word in self.pairs[-1]["known"]["title"] for word in self.agrees_with)
        return self.instead() or completion(json.dumps({"same": same, "why": "the reviewer's own words"}))

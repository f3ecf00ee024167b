"""Texts, a base and a chat server for the tests of `teach`."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import permutations

import spacy

FIRMS = ["Acme", "Borg", "Cyan", "Dyno", "Exo", "Fjord", "Gale", "Helix", "Ion"]
SCHEMA = 'acquired: {head: ORG, tail: ORG, says: "{head} bought {tail}."}\n'


def save_base(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    patterns = [{"label": "ORG", "pattern": name} for name in FIRMS]
    nlp.add_pipe("entity_ruler").add_patterns([*patterns, {"label": "GPE", "pattern": "Oslo"}])
    nlp.to_disk(folder)
    return folder


def sentences(verbs=("bought", "met", "called")):
    return [f"{a} {verb} {b} in Oslo." for a, b in permutations(FIRMS, 2) for verb in verbs]


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def truthful(sentence, statement):
    return "Yes." if statement.rstrip(".") in sentence else "no"


def completion(content):
    return 200, {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


@contextmanager
def chat_server(reply=truthful):
    """On loopback. `reply` gives the content, or a status and a body. See `url` and `seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            question = json.loads(request["messages"][-1]["content"])
            server.seen.append((question["sentence"], question["statement"]))
            server.last = request | {"key": self.headers["Authorization"]}
            answer = reply(**question)
            status, body = answer if isinstance(answer, tuple) else completion(answer)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.seen = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

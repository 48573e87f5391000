"""A review server on a store of the example articles, and requests to it."""

import http.client
import json
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from evgraph.review.desk import Desk
from evgraph.review.server import Server, listening
from evgraph.runtime.batches import BatchResolver, Job
from evgraph.runtime.piles import PileReader


def desk_of(store, model):
    job = Job("en-events")
    return Desk(store, PileReader(job), BatchResolver(job, model))


@contextmanager
def serving(desk):
    server = Server(desk, "news", listening(0))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def request(address, name=None, body=None, **headers):
    """The status and the text. With a `name` it is one of the page's own requests."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    if name is None:
        connection.request("GET", f"/?{parts.query}", headers=headers)
    else:
        token = {"X-Token": parse_qs(parts.query).get("token", [""])[0]}
        content = body if isinstance(body, bytes) else json.dumps(body or {})
        connection.request("POST", f"/api/{name}", content, token | headers)
    response = connection.getresponse()
    return response.status, response.read().decode()

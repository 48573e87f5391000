"""The local server. It answers only its own page, opened at the address that holds its token."""

import json
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from evgraph.across.history import Conflict
from evgraph.errors import EvgraphError
from evgraph.review.desk import REQUESTS, Desk
from evgraph.view.page_parts import served_page

log = logging.getLogger(__name__)

_HOST = "127.0.0.1"
_LARGEST_REQUEST = 1_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listening(port: int) -> socket.socket:
    """With port 0, on any that is free."""
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        raise EvgraphError(
            f"Port {port} cannot be used ({error.strerror}). Leave out --port, or choose another."
        ) from None


class Server:
    """Attributes:
    address: It holds the token.
    invitation: An address that works once. A browser's command line is seen by other users.
    """

    def __init__(self, desk: Desk, title: str, listener: socket.socket) -> None:
        self._desk, self._page, self._listener = desk, served_page(title), listener
        self._one_at_a_time = threading.Lock()
        port = listener.getsockname()[1]
        self._hosts = {f"{_HOST}:{port}", f"localhost:{port}"}
        self._token = secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{port}/?token={self._token}"
        self.invitation = f"http://{_HOST}:{port}/?ticket={self._ticket}"
        routes = [Route("/", self._open), Route("/api/{name}", self._answer, methods=["POST"])]
        config = uvicorn.Config(
            Starlette(routes=routes),
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            headers=list(_HEADERS.items()),
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until it is interrupted, or `stop` is called."""
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _open(self, request: Request) -> Response:
        if self._admits(request, request.query_params.get("ticket"), self._ticket):
            self._ticket = None
            return RedirectResponse(f"/?token={self._token}", 303)
        if not self._admits(request, request.query_params.get("token"), self._token):
            return _refusal()
        return Response(self._page, media_type="text/html")

    async def _answer(self, request: Request) -> Response:
        if not self._admits(request, request.headers.get("x-token"), self._token):
            return _refusal()
        if not (method := REQUESTS.get(request.path_params["name"])):
            return PlainTextResponse("There is no such request.", 404)
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_REQUEST:
                return PlainTextResponse("The request is too large.", 413)
        return await run_in_threadpool(self._call, method, body)

    def _call(self, method: Callable[..., Any], body: bytes) -> Response:
        try:
            arguments = json.loads(body)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return PlainTextResponse("The request is not a JSON object.", 400)
        try:
            with self._one_at_a_time:
                answer = method(self._desk, **arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            return _complaint(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}", 400)
        except EvgraphError as error:
            return _complaint(str(error), 409 if isinstance(error, Conflict) else 400)
        return Response(json.dumps(answer, default=float), media_type="application/json")

    def _admits(self, request: Request, offered: str | None, secret: str | None) -> bool:
        """A name that is not ours may have been pointed at this machine by another site."""
        host = request.headers.get("host")
        return bool(
            host in self._hosts
            and request.headers.get("origin") in (None, f"http://{host}")
            and secret
            and secrets.compare_digest((offered or "").encode(), secret.encode())
        )


def _complaint(message: str, status: int) -> Response:
    return PlainTextResponse(message.encode("utf-8", "backslashreplace"), status)


def _refusal() -> Response:
    return PlainTextResponse("Open the address that `evgraph review` printed last.", 403)

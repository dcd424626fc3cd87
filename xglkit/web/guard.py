"""Keeping out all but the browser that has the address."""

import secrets
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xglkit._utils.limits import MOST_BYTES_IN_A_REQUEST as MOST_BYTES

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Serves an app under a secret first segment of the path, to some host names only.

    With the token in the path, the app's relative links all carry it. A cookie would be sent to
    every other server on the same host, and be refused in a notebook's frame.
    """

    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str]):
        self._app, self._token, self._hosts = app, token, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request, or refuse it."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._app
        if refusal := self._refusal(scope):
            app = JSONResponse({"error": refusal[1]}, refusal[0])
        await app({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # Another site can point its own name at this machine, or send a request of its own.
        if host.partition(":")[0].lower() not in self._hosts:
            return 403, "This host name is not served. Use the address that xglkit printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Requests from other sites are refused."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            return 403, "The token is missing or old. Use the address that xglkit printed last."
        if "transfer-encoding" in headers:
            return 411, "State the request's size in a Content-Length header."
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return 413, f"A request may have up to {MOST_BYTES:,} bytes. Send less at a time."
        return None

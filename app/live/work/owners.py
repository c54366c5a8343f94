"""Whose work a request may reach: on a shared server its browser's, and otherwise the host's."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from http.cookies import SimpleCookie

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from live.access import is_shared
from live.work.store import HOST

COOKIE = "hetviz-work"
KEPT_DAYS = 30  # after a visitor's last visit
_SECRET = re.compile(r"[0-9a-f]{32}")


def owner_of(cookies: Mapping[str, str]) -> str:
    """The index holds only a digest, so that reading it opens nobody's work."""
    if not is_shared():
        return HOST
    return hashlib.sha256(_secret(cookies).encode()).hexdigest()[:32]


def _secret(cookies: Mapping[str, str]) -> str:
    given = cookies.get(COOKIE, "")
    return given if _SECRET.fullmatch(given) else secrets.token_hex(16)


class OwnerCookie:
    """Gives a browser its secret with the page, and renews it at each visit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("Set-Cookie", _cookie(HTTPConnection(scope)))
                    headers["Cache-Control"] = "no-store"
            await send(message)

        is_page = scope["type"] == "http" and is_shared()
        await self.app(scope, receive, with_cookie if is_page else send)


def _cookie(request: HTTPConnection) -> str:
    cookie = SimpleCookie({COOKIE: _secret(request.cookies)})[COOKIE]
    cookie.update({"path": "/", "max-age": str(KEPT_DAYS * 24 * 3600), "samesite": "lax"})
    cookie["httponly"], cookie["secure"] = True, request.scope["scheme"] == "https"
    return cookie.OutputString()

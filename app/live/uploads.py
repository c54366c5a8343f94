"""Turns away an upload that cannot fit, by its stated length. Streamlit bounds only each file."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hetviz.data.files.limits import FILES
from hetviz.errors import InputError
from live.limits import MEGABYTE, limits
from live.registry import visitor_in, visitors

_STORED_PER_BYTE = 2  # a file, and room for the graph that is read from it
_ROUTE = re.compile(r"/_stcore/upload_file/([^/]+)/")


def stored_sizes() -> dict[str, list[int]]:
    """The bytes of each uploaded file, by Streamlit session."""
    # Private: nothing public says what is stored, and without that uploads have no bound.
    manager: Any = runtime.get_instance().uploaded_file_mgr
    sessions = dict(manager.file_storage)
    return {key: [len(f.data) for f in list(files.values())] for key, files in sessions.items()}


def forget_uploads(file_ids: Iterable[str]) -> None:
    """Of the running script's session, once they are stored."""
    if context := get_script_run_ctx():
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


class BoundedUploads:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.arriving: Counter[str] = Counter()
        # Streamlit holds a file in memory anyway, and on a full disk spooling fails without a word.
        MultiPartParser.spool_max_size = limits().uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = _ROUTE.match(scope["path"]) if scope.get("method") == "PUT" else None
        if route is None:
            await self.app(scope, receive, send)
            return
        headers, session = Headers(scope=scope), route[1]
        if "transfer-encoding" in headers or not headers.get("content-length", "").isdecimal():
            await PlainTextResponse("An upload must state its length.", 411)(scope, receive, send)
            return
        size = int(headers["content-length"])
        if refusal := self._refusal(session, size):
            if visitor := visitor_in(session):
                visitor.refused_upload = refusal
            await PlainTextResponse(refusal, 413)(scope, receive, send)
            return
        self.arriving += Counter({session: size})
        try:
            await self.app(scope, receive, send)
        finally:
            self.arriving -= Counter({session: size})

    def _refusal(self, session: str, size: int) -> str | None:
        stored, most = stored_sizes(), limits()
        own = stored.get(session, [])
        together = sum(own) + self.arriving[session] + size
        if len(own) >= FILES.most or together > most.uploads:
            return f"The files of one graph may have {most.uploads // MEGABYTE} MB together."
        try:
            if visitor := visitor_in(session):
                visitor.workspace.locker.check_room(_STORED_PER_BYTE * together)
        except InputError as error:
            return str(error)
        waiting = sum(each.desk.waiting_bytes for each in visitors() if each.desk)
        held = sum(map(sum, stored.values())) + self.arriving.total() + waiting
        if held + size > most.all_uploads:
            return "The server has no room for more files just now. Try again in a minute."
        return None

"""The Streamlit component in which a chapter is drawn."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from live.files import BASE, COMPONENTS
from live.registry import register, visitor_with
from live.visitor import Visitor
from live.work.owners import owner_of

_LOADER = (COMPONENTS / "loader.js").read_text("utf-8")


def this_visitor() -> Visitor:
    """Streamlit's session holds only the token, so a visitor's memory is ours to give back."""
    if (visitor := visitor_with(st.session_state.get("token", ""))) is None:
        context = get_script_run_ctx()
        visitor = register(owner_of(st.context.cookies), context.session_id if context else "")
        st.session_state.token = visitor.token
    return visitor


def redraw_on_change(revision: int) -> None:
    """With a new revision, the live view is drawn again from the visitor's scene."""
    st.session_state.revision = revision


def live_view(chapter: str) -> None:
    revision = st.session_state.get("revision", 0)
    component = st.components.v2.component("hetviz", js=_LOADER, isolate_styles=False)
    data = {"base": BASE, "chapter": chapter, "token": this_visitor().token, "revision": revision}
    component(key="live", data=data)

"""Files between a page and the server. Each travels as base64, in one message."""

import base64

from hetviz.errors import InputError
from hetviz.figures.html import Html, action, el
from live.frame import Download
from live.limits import largest_file_in_an_action


def binary_download(name: str, content: bytes) -> Download:
    return Download(name, base64.b64encode(content).decode(), is_base64=True)


def file_chooser(verb: str) -> Html:
    """The chosen file is added to the end of the action, for `received`."""
    largest = largest_file_in_an_action()
    return el("input", type="file", data_upload=action(verb), data_most_bytes=largest)


def received(text: str, kind: str) -> bytes:
    """`kind` names such files in the plural."""
    if len(data := base64.b64decode(text)) > (largest := largest_file_in_an_action()):
        raise InputError(f"The page opens {kind} of up to {largest // 10**6} MB.")
    return data

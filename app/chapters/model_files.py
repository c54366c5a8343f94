"""What the pages that train share, to hand a model and its tables out and to take a model in."""

import base64

from hetviz.errors import InputError
from hetviz.figures.html import Child, action, el
from live.frame import Download
from live.limits import largest_file_in_an_action

MOST_NUMBERS = 2_500_000  # a click waits for its table, so a larger one is left to the command
TOO_LARGE = "This table is too large for the page."
ABOUT_FORMATS = (
    "CSV opens in a spreadsheet, so an id or name that looks like a formula gains an apostrophe. "
    "Parquet keeps every value as it is."
)
ABOUT_SAVING = "A model is saved as safetensors, and opens on the graph that it was trained on."
_FORMATS = {"csv": "CSV", "parquet": "Parquet"}


def table_buttons(verb: str, *more: str) -> Child:
    buttons = (
        el("button", f"Download the {verb} as {title}", data_do=action(verb, extension, *more))
        for extension, title in _FORMATS.items()
    )
    return el("div.options", buttons)


def too_large(option: str) -> Child:
    return el("p.empty", TOO_LARGE, " ", el("code", f"hetviz train {option} FILE"), " writes it.")


def model_chooser(label: str) -> Child:
    largest = largest_file_in_an_action()
    chooser = el("input", type="file", data_upload=action("load"), data_most_bytes=largest)
    return el("div.options", el("label.field", label, chooser))


def uploaded_model(text: str) -> bytes:
    if len(data := base64.b64decode(text)) > (largest := largest_file_in_an_action()):
        raise InputError(f"The page opens models of up to {largest // 10**6} MB.")
    return data


def download(name: str, content: bytes) -> Download:
    return Download(name, base64.b64encode(content).decode(), is_base64=True)

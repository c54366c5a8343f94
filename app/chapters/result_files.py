"""What the pages that train say and offer about their results as files."""

from hetviz.figures.html import Child, action, el
from live.transfer import file_chooser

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
    return el("div.options", el("label.field", label, file_chooser("load")))

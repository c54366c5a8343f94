"""A visitor's own run of something that may also be precomputed."""

from typing import Any

from chapters.controls import choice
from chapters.sections import origin
from hetviz.figures.html import Html, el
from hetviz.training.workers.job import Job


def origin_choice(rebuild: str | None, has_own: bool, shows_own: bool) -> Html:
    """Which result is shown, and if there are two, the way to the other.

    `rebuild` is the command behind the precomputed one, or None if there is none.
    """
    if not (rebuild and has_own):
        return origin(rebuild)
    titles = {True: "precomputed", False: "your run"}
    buttons = choice("Show", "precomputed", titles, not shows_own)
    return el("span", buttons, data_origin="live" if shows_own else "stored")


def unfinished(job: Job[Any], done: int, planned: int) -> str:
    """The start of a sentence on a partial result."""
    if job.ended:
        return f"This {'failed' if job.error else 'was stopped'} after {done} of {planned} runs"
    return f"Only {done} of {planned} runs {'is' if done == 1 else 'are'} done so far"

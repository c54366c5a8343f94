"""Sharing weights: bases and blocks, what they lose, and what they save."""

from chapters.sections import Sections, draw_section
from chapters.sharing import accuracy_sweep, calculator, low_rank_fit, mixer
from live.frame import Frame, Visit

ACTIONS = {"compress": low_rank_fit.start, "fit": low_rank_fit.slide, "sweep": accuracy_sweep.start}
_SECTIONS: Sections = {
    "mixer": ("Mix bases", mixer.section),
    "enough": ("How many bases are enough?", low_rank_fit.section),
    "helps": ("Does it help?", accuracy_sweep.section),
    "count": ("Count the parameters", calculator.section),
}


def draw(visit: Visit) -> Frame:
    return draw_section(visit, _SECTIONS)

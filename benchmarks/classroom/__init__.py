"""A class on one server: its load (`__main__`), its memory (`crowd`) and its costliest `links`."""

import sys

from hetviz.paths import APP

sys.path.append(str(APP))

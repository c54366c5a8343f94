"""Types and relations that were typed in more than one way."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hetviz.data.files.table import Cells, Table
from hetviz.errors import listing


def unify(columns: Sequence[tuple[Table, Cells]], what: str, notes: list[str]) -> list[Cells]:
    """`Author`, `author` and `author.` all become whichever is most common."""
    uses: Counter[str] = Counter()
    for table, cells in columns:
        if _is_typed(table):
            counts = [len(cells.codes)] * len(cells.values)
            if len(counts) > 1:
                counts = np.bincount(cells.codes, minlength=len(counts)).tolist()
            uses.update(dict(zip(cells.values, counts, strict=True)))
    usual: dict[str, str] = {}
    for name in sorted(
        uses, key=lambda name: (-uses[name], name.endswith("."), not name.isascii(), name.isupper())
    ):
        usual.setdefault(_folded(name), name)
    changed = {name: usual[_folded(name)] for name in uses if usual[_folded(name)] != name}
    if changed:
        pairs = listing(f"{old!r} as {new!r}" for old, new in changed.items())
        notes.append(
            f"Merged {what} that differ only in spelling: took {pairs}. "
            "To tell them apart, keep the spelling (--keep-spelling)."
        )
    return [
        cells.renamed([changed.get(name, name) for name in cells.values])
        if _is_typed(table)
        else cells
        for table, cells in columns
    ]


def _is_typed(table: Table) -> bool:
    return not (table.exact or table.options.keep_spelling)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name

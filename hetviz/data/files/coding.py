"""A column as its distinct values, in order of appearance, and each row's place among them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_LONG = 100_000  # rows
_WORD = 8  # bytes
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)


def coded(column: Any) -> tuple[np.ndarray, Any]:
    """Most ids fit in a machine word, and Arrow hashes words three times as fast as texts."""
    words = _as_words(column) if len(column) >= _LONG else None
    found = pc.dictionary_encode(column if words is None else words, null_encoding="encode")
    chunks = found.chunks if isinstance(found, pa.ChunkedArray) else [found]
    distinct = chunks[-1].dictionary  # the chunks share it
    if words is not None:
        distinct = pa.array(distinct.to_numpy().view(f"S{_WORD}")).cast(pa.string())
        del words
        pa.default_memory_pool().release_unused()
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), distinct


def _as_words(column: Any) -> Any:
    """Each text's bytes, padded with zeros. None unless all are short, and none holds a zero."""
    if not pa.types.is_string(column.type) or column.null_count:
        return None
    words, row = np.empty(len(column), "<u8"), 0
    for chunk in filter(len, getattr(column, "chunks", [column])):
        _, offsets, text = chunk.buffers()
        starts = np.frombuffer(offsets, np.int32)[chunk.offset :][: len(chunk) + 1]
        sizes, content = np.diff(starts), bytes(text[starts[0] : starts[-1]]) if text else b""
        if sizes.max() > _WORD or b"\0" in content:
            return None
        at_each_byte: Any = np.ndarray(
            len(content) + 1, "<u8", content + bytes(_WORD), strides=(1,)
        )
        words[row : row + len(chunk)] = at_each_byte[starts[:-1] - starts[0]] & _MASKS[sizes]
        row += len(chunk)
    return pa.array(words)

"""One owner's part of the store, within their quota."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path

from hetviz.errors import InputError
from hetviz.training.limits import in_units
from live.limits import MOST_ITEMS_OF_WORK, limits
from live.work.store import GONE, HOST, Item, Kind, Store

LONGEST_NAME = 100
_ASK = "Nothing was dropped to make room. Delete something under “Your work”, and try again."


@cache
def store_at(folder: Path) -> Store:
    return Store(folder)


@dataclass(frozen=True)
class Locker:
    store: Store
    owner: str

    def items(self, kind: Kind | None = None) -> list[Item]:
        """None if the store cannot be read: the pages work without it, and “Your work” says why."""
        with suppress(InputError):
            return self.store.items(self.owner, kind)
        return []

    def item(self, id: str) -> Item | None:
        return next((item for item in self.store.items(self.owner) if item.id == id), None)

    def keys(self, beginning: str) -> list[str]:
        return self.store.keys(self.owner, beginning)

    def read(self, key: str) -> bytes:
        return self.store.read(self.owner, key)

    @property
    def size(self) -> int:
        return self.store.size(self.owner)

    def keep(self, item: Item, files: Mapping[str, bytes] | None = None) -> Item:
        """Add or replace an item. A key stands for its content, so a sound file is written once."""
        files = files or {}
        new = {key: content for key, content in files.items() if not self._holds(key, content)}
        self.check_room(sum(len(new[key]) for key in new if key not in self.keys(key)))
        if (stored := self.item(item.id)) is not None:
            item = replace(item, name=stored.name)  # it may have been renamed meanwhile
        elif len(others := self.items()) >= MOST_ITEMS_OF_WORK:
            raise InputError(f"You have {MOST_ITEMS_OF_WORK} pieces of stored work. {_ASK}")
        else:
            item = replace(item, name=_unlike(item.name, {other.name for other in others}))
        item = replace(item, keys=item.keys | files.keys())
        self.store.keep(self.owner, item, new)
        return item

    def rename(self, id: str, name: str) -> None:
        if not name.strip():
            raise InputError("A name needs at least one letter.")
        if self.item(id) is None:
            raise InputError(GONE)
        self.store.rename(self.owner, id, name.strip()[:LONGEST_NAME])

    def delete(self, id: str) -> None:
        self.store.delete(self.owner, id)

    def note_visit(self) -> None:
        self.store.note_visit(self.owner)

    def _holds(self, key: str, content: bytes) -> bool:
        with suppress(InputError):
            return self.read(key) == content
        return False

    def check_room(self, more: int) -> None:
        if more and (size := self.size + more) > limits().work:
            raise InputError(
                f"Your stored work would take {in_units(size)}, and you have room for "
                f"{in_units(limits().work)}. {_ASK}"
            )
        if more and self.owner != HOST and self.store.size() + more > limits().all_work:
            raise InputError(f"This server has no room for more of its visitors' work. {_ASK}")


def _unlike(name: str, taken: set[str]) -> str:
    name = name[:LONGEST_NAME]
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in numbered if candidate not in taken)

"""A visitor's scene as clicks change it, with what undo and the ghost need to remember."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hetviz.scene.consequences import discarded, with_consequences
from hetviz.scene.teaching import TEACHING
from hetviz.scene.value import MODEL, WHAT_IFS, Scene

MOST_UNDOS = 100


@dataclass(frozen=True)
class History:
    scene: Scene
    # Before each what-if and each change that discarded settings, oldest first.
    earlier: tuple[Scene, ...] = ()
    just_left: Scene | None = None  # before the last what-if, until the target changes
    discarded: tuple[str, ...] = field(default=(), compare=False)  # by the last change, in words

    @property
    def ghost(self) -> Scene:
        """The scene to compare with: before the last what-if, or else with none at all."""
        if self.just_left is None:
            return self.scene.untouched()
        return self.scene.taking(WHAT_IFS, self.just_left)

    def set(self, changes: Mapping[str, Any]) -> "History":
        old, new = self.scene, with_consequences(self.scene, changes)
        remembered = (*self.earlier, old)[-MOST_UNDOS:]
        if _differ_in_what_ifs_alone(old, new):
            return History(new, remembered, old)
        if lost := discarded(old, new, changes):
            return History(new, remembered, None, lost)
        if old.differs(new, "graph", *MODEL):
            return History(new)
        return History(new, self.earlier, None if old.differs(new, "node") else self.just_left)

    def toggle(self, field: str, item: Any) -> "History":
        """Add an item to a list such as `off`, or take it out if it is there."""
        return self.include(field, item, self._item(field, item) not in getattr(self.scene, field))

    def include(self, field: str, item: Any, is_in: bool) -> "History":
        """Have an item in a list such as `cut`, or not, whatever the list holds now."""
        item, items = self._item(field, item), getattr(self.scene, field)
        if (item in items) == is_in:
            return self.set({})
        return self.set({field: (*items, item) if is_in else [x for x in items if x != item]})

    def put(self, field: str, *record: Any) -> "History":
        """Add an edit, whose last entry is its value, in place of any to the same cell."""
        edit = self._item(field, record)
        others = [other for other in getattr(self.scene, field) if other[:-1] != edit[:-1]]
        return self.set({field: (*others, edit)})

    def undo(self) -> "History":
        """A what-if is taken back at the present target; any other change, with all it took."""
        if not self.earlier:
            return self.set({})
        *earlier, last = self.earlier
        if last.differs(self.scene, *WHAT_IFS) and not last.differs(self.scene, "graph", *MODEL):
            restored = self.scene.taking(WHAT_IFS, last).but(revealed=False)
            return History(restored, tuple(earlier), self.scene)
        return History(last.taking((*TEACHING, "large", "hide"), self.scene), tuple(earlier))

    def reset(self) -> "History":
        untouched = self.scene.untouched()
        return self.set({name: getattr(untouched, name) for name in WHAT_IFS})

    def _item(self, field: str, item: Any) -> Any:
        return getattr(Scene().but(**{field: [item]}), field)[0]


def _differ_in_what_ifs_alone(old: Scene, new: Scene) -> bool:
    return old.differs(new, *WHAT_IFS) and not old.differs(new, "graph", "node", *MODEL)

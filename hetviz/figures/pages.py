"""A long list, a page at a time. The page's number, from 1, is a field of the scene."""

from dataclasses import dataclass
from typing import ClassVar

from hetviz.figures.html import Child, Html, el, join, setting


@dataclass(frozen=True)
class Paging:
    field: str
    asked: int
    total: int
    size: int

    most: ClassVar[int] = 2**31

    @property
    def last(self) -> int:
        return max(1, min(-(-self.total // self.size), self.most))

    @property
    def number(self) -> int:
        return min(self.asked, self.last)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, min(self.number * self.size, self.total))

    def turns(self) -> Child:
        def turn(text: str, name: str, to: int) -> Html:
            do = 1 <= to <= self.last and setting(**{self.field: to})
            return el("button", text, aria_label=name, data_do=do, aria_disabled=not do and "true")

        place = f"{self.rows.start + 1:,}–{self.rows.stop:,} of {self.total:,}"
        is_capped = self.number == self.most and self.rows.stop < self.total
        turns = self.last > 1 and join(
            turn("‹", "Previous page", self.number - 1),
            turn("›", "Next page", self.number + 1),
            el("small", place, is_capped and "; the pages end here"),
        )
        return turns, self.asked > self.last and el("small", f"There is no page {self.asked:,}.")

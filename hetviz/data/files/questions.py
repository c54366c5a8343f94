"""Where files allow two readings, the reader asks, and suggests an answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from hetviz.errors import InputError


class Answer(StrEnum):
    """Every answer, as the word that gives it in `ReadOptions.answers`."""

    SUGGESTED = "suggested"  # to any question that has no other answer
    HEADER = "header"
    DATA = "data"
    SAME_IDS = "same-ids"
    SEPARATE_IDS = "separate-ids"
    TRIPLES = "triples"
    RELATION_FIRST = "relation-first"
    RELATION_LAST = "relation-last"
    PAIRS = "pairs"
    RATINGS = "ratings"
    NEIGHBOURS = "neighbours"
    USER_ITEMS = "user-items"
    MATRIX = "matrix"
    ROWS = "rows"
    LINK = "link"
    ATTRIBUTE = "attribute"
    FEATURE = "feature"
    NEW_TYPE = "new-type"
    SEVERAL = "several"
    ONE = "one"
    FILL_DOWN = "fill-down"
    AS_IT_IS = "as-it-is"


@dataclass(frozen=True)
class Question:
    tables: tuple[str, ...]  # the one asked about, then any others that raise the same doubt
    text: str
    choices: Mapping[Answer, str]  # what each answer means; the first is the suggested one
    column: str = ""  # if it is about one column

    @property
    def suggested(self) -> Answer:
        return next(iter(self.choices))

    def word(self, answer: Answer) -> str:
        """The entry of `ReadOptions.answers` that gives this answer."""
        return f"{self.column}={answer}" if self.column else answer.value

    def answer_in(self, answers: Iterable[str]) -> Answer | None:
        """The last that fits, of words such as `ratings`, `FILE=ratings` and `COLUMN=link`."""
        parts = (text.rpartition("=") for text in answers)
        given = [word for about, _, word in parts if about in ("", self.tables[0], self.column)]
        fitting = [Answer(word) for word in given if word in self.choices]
        if fitting:
            return fitting[-1]
        return self.suggested if Answer.SUGGESTED in given else None

    def message(self, is_only: bool = True) -> str:
        """With the option for each answer, which names the file if others wait with questions."""
        scope = "" if is_only or self.column else f"{self.tables[0]}="
        lines = [f"{self.tables[0]}: {self.text}"]
        for answer, meaning in self.choices.items():
            word = scope + self.word(answer)
            option = f"--answer {word!r}" if " " in word else f"--answer {word}"
            lines.append(f"  {option}: {meaning}{' (suggested)' * (answer is self.suggested)}")
        return "\n".join(lines)


class Asked(InputError):
    """A question that the options do not answer."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.message())
        self.question = question


def first_doubt(doubts: list[InputError]) -> InputError:
    """One of several tables' doubts. A question then covers all the tables that it fits."""
    if not isinstance(first := doubts[0], Asked):
        return first
    own = first.question
    waiting = [doubt.question for doubt in doubts if isinstance(doubt, Asked)]
    alike = [q for q in waiting if ([*q.choices], q.column) == ([*own.choices], own.column)]
    tables = tuple(question.tables[0] for question in alike)
    asked = Asked(Question(tables, own.text, own.choices, own.column))
    asked.args = (asked.question.message(is_only=len(alike) == len(waiting)),)
    return asked

"""The reader's question, with a button for each answer."""

import re

import streamlit as st

from chapters.your_graph.desk import Desk
from hetviz.data.files import Answer, Question
from hetviz.errors import listing
from hetviz.figures.html import el
from hetviz.figures.layout import shortened

_COLUMNS, _ROWS = 8, 3  # of the table that is asked about


def ask(desk: Desk, question: Question) -> None:
    with st.container(border=True, gap="xsmall"):
        about = el("strong", f"One question about {listing(question.tables, 3)}. ")
        st.html(el("p.problem", about, question.text, role="alert"))
        _first_rows(desk, question)
        suggested, *others = question.choices
        _answer(desk, question, suggested)
        with st.expander("Other answers") if len(others) > 2 else st.container(gap="xsmall"):
            for answer in others:
                _answer(desk, question, answer)


def _answer(desk: Desk, question: Question, answer: Answer) -> None:
    is_suggested = answer is question.suggested
    # A label is Markdown, and the user's names must stay text.
    meaning = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", question.choices[answer])
    st.button(
        f"Suggested: {meaning}" if is_suggested else meaning,
        key=f"{desk.revision} answer {answer}",
        type="primary" if is_suggested else "secondary",
        on_click=desk.read,
        args=(desk.options.answered(question, answer),),
    )


def _first_rows(desk: Desk, question: Question) -> None:
    table = next((table for table in desk.tables if table.name == question.tables[0]), None)
    if table is None or not table.rows:
        return
    has_header = table.header or not table.columns[0].startswith("column ")
    rows = [*[table.columns] * has_header, *table.rows[:_ROWS]]
    places = [p for p, c in enumerate(table.columns) if p < _COLUMNS or c == question.column]
    lines = ("  ".join(shortened(row[p], 14).ljust(14) for p in places) for row in rows)
    st.code("\n".join(lines), language=None)

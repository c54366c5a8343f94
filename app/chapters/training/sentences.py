"""What the page says of a run. Its numbers choose each sentence."""

import math

from chapters.labelled import larger_graph
from chapters.training.state import State
from hetviz.analysis.guide import FEW_LABELS
from hetviz.analysis.progress import result_at
from hetviz.figures.html import Child, el
from hetviz.figures.numbers import apart, counted
from hetviz.graph import Split
from hetviz.training.labels import FEW_TEST_NODES, Labels
from hetviz.training.loop import Epoch
from live.frame import Frame, Visit

_WIDE_GAP = 0.1  # between the accuracy on training nodes and on validation nodes


def progress(state: State | None) -> Child:
    if state is None:
        return el(
            "p", "It starts from random weights, and sees the labels of the training nodes only."
        )
    planned = state.run.settings.epochs
    if not state.ended:
        latest, is_paused = state.run.epochs[state.reached], state.job_state == "paused"
        return el(
            "p.result",
            f"Epoch {state.reached}: {latest.train_score:.0%} right on training, "
            f"{latest.valid_score:.0%} on validation. ",
            f"The run {'is paused, and ' * is_paused}will end at epoch {planned}.",
        )
    result = result_at(state.run, state.reached)
    chosen = f"Validation chose epoch {result.epoch.number}. There it gets "
    if state.reached < planned:
        ending = "failed after" if state.job_state == "failed" else "was stopped at"
        rest = chosen if state.reached else "With its random weights it gets "
        chosen = f"This run is partial: it {ending} epoch {state.reached} of {planned}. {rest}"
    return el(
        "p.result",
        chosen,
        el("b", f"{result.metrics['accuracy']:.1%}", data_accuracy=True),
        f" of the test nodes right. Naming the commonest class gets {result.baseline:.1%}.",
    )


def about_epoch(now: Epoch, first: Epoch, labels: Labels) -> str:
    if not now.number:
        return f"At epoch 0 the weights are still random, and the training loss is {now.loss:.2f}."
    loss, start = apart(now.loss, first.loss)
    sentence = f"At epoch {now.number} the training loss is {loss}. It began at {start}."
    train, valid = now.train_score, now.valid_score or 0
    if train - valid <= _WIDE_GAP or now.loss >= first.loss:
        return sentence
    sentence += f" It gets {train:.0%} right on training and {valid:.0%} on validation"
    trained, checked = len(labels.rows(Split.TRAIN)), len(labels.rows(Split.VALID))
    pooled = (train * trained + valid * checked) / (trained + checked)
    if train - valid > 2 * math.sqrt(pooled * (1 - pooled) * (1 / trained + 1 / checked)):
        return f"{sentence}, so in part it memorises the training nodes."
    return f"{sentence}, a gap that could be chance with {counted(checked, 'validation node')}."


def too_few(labels: Labels) -> Child:
    trained, tested = len(labels.rows(Split.TRAIN)), len(labels.rows(Split.TEST))
    text = f"It has only {counted(trained, 'label')} to learn from. " * (trained < FEW_LABELS)
    text += f"A score on {counted(tested, 'test node')} owes much to luck. " * (
        tested < FEW_TEST_NODES
    )
    return bool(text) and el("p.note", text, larger_graph("button.link"))


def note_other_epoch(frame: Frame, visit: Visit, state: State | None) -> None:
    if (asked := visit.scene.epoch) is None:
        return
    if state is None:
        frame.note(f"There is no run to show epoch {asked} of. Train, then drag Epoch to it.")
    elif asked > state.reached:
        frame.note(f"This run has not reached epoch {asked}, so you see epoch {state.reached}.")

// A click beside a dialog closes it. Safari lacks the attribute that asks for this, closedby.
import { listenerOf } from "./listen.js";

/** @param {View} view */
export function closeOnBackdrop(view) {
  const on = listenerOf(view);

  /** @param {Heard<"click">} event */
  function isOnBackdrop({ target, clientX, clientY }) {
    if (!target.matches("dialog")) return false;
    const { left, right, top, bottom } = target.getBoundingClientRect();
    return clientX < left || clientX > right || clientY < top || clientY > bottom;
  }

  let beganThere = false; // selecting text in the dialog may also end on the backdrop
  on(view.root, "pointerdown", (event) => (beganThere = isOnBackdrop(event)));
  on(view.root, "click", (event) => beganThere && isOnBackdrop(event) && event.target.closest("dialog").close());
}

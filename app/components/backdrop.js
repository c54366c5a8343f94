// A click beside a dialog closes it. Safari lacks the attribute that asks for this, closedby.
export function closeOnBackdrop(root) {
  function isOnBackdrop({ target, clientX, clientY }) {
    if (!target.matches("dialog")) return false;
    const { left, right, top, bottom } = target.getBoundingClientRect();
    return clientX < left || clientX > right || clientY < top || clientY > bottom;
  }

  let beganThere = false; // selecting text in the dialog may also end on the backdrop
  root.addEventListener("pointerdown", (event) => (beganThere = isOnBackdrop(event)));
  root.addEventListener("click", (event) => beganThere && isOnBackdrop(event) && event.target.close());
}

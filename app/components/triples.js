// Gestures on the contour map: dragging, arrow keys, and playing gradient descent step by step.
import { listenerOf } from "./listen.js";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const STEP_MS = 45;

/** @param {View} view */
export default function (view) {
  const { root } = view;
  const on = listenerOf(view);
  /** @type {{ handle: SVGGElement, dx: number, dy: number }} */
  let held = null;
  /** @type {number} */
  let timer;

  /** @param {SVGGElement} handle @param {MouseEvent} event */
  const pointAt = (handle, { clientX, clientY }) => {
    const map = handle.ownerSVGElement;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM().inverse());
    return [x / Number(map.dataset.unit), -y / Number(map.dataset.unit)];
  };

  on(root, "pointerdown", (event) => {
    if (event.target.closest("[data-handle], [data-do], [data-enter]")) clearInterval(timer);
    /** @type {SVGGElement} */
    const handle = event.target.closest("[data-handle]");
    if (!handle) return;
    // The grip keeps its offset, so that a point held by its label does not jump.
    const { e, f } = handle.transform.baseVal[0].matrix;
    const unit = Number(handle.ownerSVGElement.dataset.unit);
    const [x, y] = pointAt(handle, event);
    held = { handle, dx: e / unit - x, dy: -f / unit - y };
    handle.setPointerCapture(event.pointerId);
  });
  on(root, "pointermove", (event) => {
    if (!held) return;
    const [x, y] = pointAt(held.handle, event);
    view.slide('["drag"]', held.handle.dataset.handle, x + held.dx, y + held.dy);
  });
  on(root, "lostpointercapture", () => (held = null));

  on(root, "keydown", (event) => {
    if (event.key !== "Tab") clearInterval(timer);
    const name = event.target.dataset.handle;
    if (!name || !ARROWS[event.key]) return;
    event.preventDefault();
    view.act('["nudge"]', name, ...ARROWS[event.key].map((step) => step * (event.shiftKey ? 5 : 1)));
  });

  on(root, "click", ({ target }) => {
    const last = Number(target.closest("[data-descend]")?.dataset.descend);
    if (!last) return;
    let step = matchMedia("(prefers-reduced-motion: reduce)").matches ? last - 1 : 0;
    clearInterval(timer);
    timer = setInterval(() => {
      if (view.pending.length) return;
      view.slide('["enter","descent"]', ++step);
      if (step === last) clearInterval(timer);
    }, STEP_MS);
  });
  const stop = () => clearInterval(timer);
  on(window, "popstate", stop);
  view.closing.signal.addEventListener("abort", stop);
}

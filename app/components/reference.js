// The Reference page's filter box: it filters while you type, and otherwise follows the scene.
import { listenerOf } from "./listen.js";

/** @param {View} view */
export default function (view) {
  const { root, closing } = view;

  function follow() {
    /** @type {HTMLInputElement} */
    const box = root.querySelector("input.lookup");
    const shown = root.querySelector("[data-lookup]")?.dataset.lookup;
    if (box && !view.pending.length && box.value !== shown) box.value = shown;
  }

  /** @param {Heard<"input", HTMLInputElement>} event */
  function filter({ target }) {
    if (!target.matches("input.lookup")) return;
    view.slide('["enter","lookup"]', target.value);
  }

  const observer = new MutationObserver(follow);
  observer.observe(root, { subtree: true, attributeFilter: ["data-lookup", "data-settled"] });
  listenerOf(view)(root, "input", filter);
  closing.signal.addEventListener("abort", () => observer.disconnect());
  follow();
}

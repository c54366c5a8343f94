// Opens the figure picker, whose scripts load only when it is first wanted.
import { listenerOf } from "./listen.js";

/** @param {View} view */
export default function (view) {
  listenerOf(view)(view.root, "click", async ({ target }) => {
    const menu = target.closest("[data-export]")?.closest("details");
    if (!menu) return;
    menu.open = false;
    const { pickFigure } = await import("./export-picker.js");
    pickFigure(view, menu.querySelector("summary"));
  });
}

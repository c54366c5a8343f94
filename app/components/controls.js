// Turns what the visitor does to a control into that control's action.
import { listenerOf } from "./listen.js";

const TYPING = "input, select, textarea";
const PRESSABLE = ".live :is([data-do], button, summary, [data-network], [data-chart])";

/** @param {Element} target */
const actionOf = (target) => target.closest("[data-do]")?.dataset.do;

/** @param {View} view */
export function listenToControls(view) {
  const { root } = view;
  const on = listenerOf(view);
  /** @param {Element} except */
  const closePopovers = (except) => {
    for (const open of root.querySelectorAll(".popover[open]")) open.toggleAttribute("open", open.contains(except));
  };

  // The first click of a double click changes the page, so the second would hit something else.
  /** @type {{ pressed: Element, action?: string }} */
  let first = null;
  /** @param {Heard<"mousedown">} event */
  const onPress = ({ detail, target }) => {
    if (detail <= 1) first = target.closest(TYPING) ? null : { pressed: target.closest(PRESSABLE), action: actionOf(target) };
    // From the third on, clicks on one button are someone stepping quickly.
    const isStepping = detail > 2 && first?.action && first.action === actionOf(target);
    view.isRepeatedClick = detail > 1 && Boolean(first?.pressed) && !isStepping;
  };
  /** @param {MouseEvent} event */
  const onRelease = (event) => {
    if (!view.isRepeatedClick) return;
    if (event.detail) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    setTimeout(() => (view.isRepeatedClick = false));
  };
  on(window, "mousedown", onPress, { capture: true });
  on(window, "click", onRelease, { capture: true });
  on(window, "keydown", () => (view.isRepeatedClick = false), { capture: true });

  on(root, "click", (event) => {
    /** @type {HTMLAnchorElement} */
    const control = event.target.closest("[data-do]");
    if (!control || (control.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
    if (control.href) event.preventDefault();
    if (control.closest(".matches")) control.closest(".finder").querySelector("input").value = "";
    if (control.matches(".menu :not(.switch)")) {
      control.closest(".menu").querySelector("summary").focus();
      closePopovers(null);
    }
    view.act(control.dataset.do);
  });
  on(root, "click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    /** @type {HTMLInputElement} */ (target.previousSibling).select();
    // navigator.clipboard is missing on a classroom's plain http.
    if (document.execCommand("copy")) target.textContent = "Copied ✓";
  });
  on(root, "change", (/** @type {Heard<"change", HTMLInputElement>} */ { target }) => {
    if (!target.dataset.enter) return;
    view.entered = target;
    view.act(target.dataset.enter, target.value);
  });
  on(root, "change", (/** @type {Heard<"change", HTMLInputElement>} */ { target }) => {
    if (!target.dataset.upload || !target.files.length) return;
    const reader = new FileReader();
    reader.onload = () => view.act(target.dataset.upload, String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(target.files[0].slice(0, Number(target.dataset.mostBytes) + 1));
    target.value = "";
  });
  on(root, "submit", (event) => {
    event.preventDefault();
    /** @type {NodeListOf<HTMLInputElement>} */
    const fields = event.target.querySelectorAll(TYPING);
    view.act(event.target.dataset.submit, ...Array.from(fields, ({ value }) => value.trim()));
  });
  on(root, "input", (/** @type {Heard<"input", HTMLInputElement>} */ { target }) => {
    if (target.matches("[data-search]")) view.send(["search", target.value, target.dataset.search]);
    if (target.type === "range") view.slide(target.dataset.enter, target.value);
  });
  on(root, "keydown", (/** @type {Heard<"keydown", HTMLInputElement>} */ { target, key }) => {
    if (key !== "Enter" || !target.matches("[data-search]") || !target.value.trim()) return;
    view.act('["find"]', target.value, target.dataset.search);
    target.value = "";
  });
  on(root, "click", ({ target }) => target.matches("[data-close]") && target.closest("dialog").close());
  // However a dialog is left, what was typed into it counts.
  /** @param {Heard<"close">} event */
  const onClosed = ({ target }) => {
    /** @type {HTMLFormElement} */
    const form = target.querySelector("[data-submit]");
    if (target.isConnected) form ? form.requestSubmit() : view.act('["close"]');
  };
  on(root, "close", onClosed, { capture: true });
  on(document, "pointerdown", ({ target }) => closePopovers(target));
  on(root, "focusin", ({ target }) => closePopovers(target));
  on(document, "keydown", (event) => {
    const { key, target } = event;
    const popover = root.querySelector(".popover[open]");
    if (key === "Escape" && popover) {
      popover.querySelector("summary").focus();
      return closePopovers(null);
    }
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    // A clicker's keys must work wherever the last click left the focus.
    if (root.querySelector("dialog") || (!key.startsWith("Page") && target.closest(TYPING))) return;
    const control = root.querySelector(`[data-keys~="${CSS.escape(key)}"]`);
    if (!control) return;
    event.preventDefault();
    view.act(control.dataset.do);
  });
}

// Turns what the visitor does to a control into that control's action.
const TYPING = "input, select, textarea";
const PRESSABLE = ".live :is([data-do], button, summary, [data-network], [data-chart])";

const actionOf = (target) => target.closest("[data-do]")?.dataset.do;

export function listenToControls(view) {
  const { root } = view;
  const on = (target, type, handler, capture) =>
    target.addEventListener(type, handler, { signal: view.closing.signal, capture });
  const closePopovers = (except) => {
    for (const open of root.querySelectorAll(".popover[open]")) open.open = open.contains(except);
  };

  // The first click of a double click changes the page, so the second would hit something else.
  let first = null;
  const onPress = ({ detail, target }) => {
    if (detail <= 1) first = target.closest(TYPING) ? null : { pressed: target.closest(PRESSABLE), action: actionOf(target) };
    // From the third on, clicks on one button are someone stepping quickly.
    const isStepping = detail > 2 && first?.action && first.action === actionOf(target);
    view.isRepeatedClick = detail > 1 && Boolean(first?.pressed) && !isStepping;
  };
  const onRelease = (event) => {
    if (!view.isRepeatedClick) return;
    if (event.detail) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    setTimeout(() => (view.isRepeatedClick = false));
  };
  on(window, "mousedown", onPress, true);
  on(window, "click", onRelease, true);
  on(window, "keydown", () => (view.isRepeatedClick = false), true);

  on(root, "click", (event) => {
    const control = event.target.closest("[data-do]");
    if (!control || (control.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
    if (control.href) event.preventDefault();
    if (control.closest(".matches")) control.closest(".finder").querySelector("[data-search]").value = "";
    if (control.matches(".menu :not(.switch)")) {
      control.closest(".menu").firstChild.focus();
      closePopovers(null);
    }
    view.act(control.dataset.do);
  });
  on(root, "click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    target.previousSibling.select();
    // navigator.clipboard is missing on a classroom's plain http.
    if (document.execCommand("copy")) target.textContent = "Copied ✓";
  });
  on(root, "change", ({ target }) => {
    if (!target.dataset.enter) return;
    view.entered = target;
    view.act(target.dataset.enter, target.value);
  });
  on(root, "change", ({ target }) => {
    if (!target.dataset.upload || !target.files.length) return;
    const reader = new FileReader();
    reader.onload = () => view.act(target.dataset.upload, reader.result.split(",")[1] ?? "");
    reader.readAsDataURL(target.files[0].slice(0, Number(target.dataset.mostBytes) + 1));
    target.value = "";
  });
  on(root, "submit", (event) => {
    event.preventDefault();
    const fields = [...event.target.querySelectorAll("input, select, textarea")];
    view.act(event.target.dataset.submit, ...fields.map(({ value }) => value.trim()));
  });
  on(root, "input", ({ target }) => {
    if (target.matches("[data-search]")) view.send(["search", target.value, target.dataset.search]);
    if (target.type === "range") view.slide(target.dataset.enter, target.value);
  });
  on(root, "keydown", ({ target, key }) => {
    if (key !== "Enter" || !target.matches("[data-search]") || !target.value.trim()) return;
    view.act('["find"]', target.value, target.dataset.search);
    target.value = "";
  });
  on(root, "click", ({ target }) => target.matches("[data-close]") && target.closest("dialog").close());
  // However a dialog is left, what was typed into it counts.
  const onClosed = ({ target }) => {
    const form = target.querySelector("[data-submit]");
    if (target.isConnected) form ? form.requestSubmit() : view.act('["close"]');
  };
  on(root, "close", onClosed, true);
  on(document, "pointerdown", ({ target }) => closePopovers(target));
  on(root, "focusin", ({ target }) => closePopovers(target));
  on(document, "keydown", (event) => {
    const { key, target } = event;
    const popover = root.querySelector(".popover[open]");
    if (key === "Escape" && popover) {
      popover.firstChild.focus();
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

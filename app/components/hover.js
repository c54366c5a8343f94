// Whatever is under the pointer, or has the focus, lights its partners and shows its tip.
import { closeOnBackdrop } from "./backdrop.js";

const KEY_HINTS = [
  [".twin", "Arrow keys: other nodes. E: this node's edges."],
  ["[data-chart]", "← →: the points. ↑ ↓: the series."],
  ["[data-group] *, [data-explains]", "Arrow keys: the others."],
];

export function watchPointer(root, networks) {
  const tip = root.appendChild(document.createElement("div"));
  tip.className = "tip";
  tip.ariaHidden = true;
  const spoken = root.appendChild(document.createElement("div"));
  spoken.className = "unseen";
  spoken.role = "status";
  let source = null;

  function light(links) {
    for (const lit of root.querySelectorAll("[data-lit]")) lit.removeAttribute("data-lit");
    for (const link of links) {
      for (const partner of root.querySelectorAll(`[data-link~="${link}"]`)) partner.dataset.lit = "";
    }
    for (const view of networks.values()) view.light(links);
  }

  function explain(text, { left, width, top, bottom }) {
    tip.textContent = text ?? "";
    delete tip.dataset.points;
    if (!text) return;
    const x = Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - 8);
    const fitsBelow = bottom + tip.offsetHeight + 16 < innerHeight;
    tip.style.left = `${Math.max(8, x)}px`;
    tip.style.top = `${fitsBelow ? bottom + 8 : top - tip.offsetHeight - 8}px`;
  }

  function point(element, hint) {
    source = element;
    const linked = element?.closest("[data-link]");
    // A matrix stands for its symbol and also for the row that it is in.
    const row = element?.closest("[data-link^=s]")?.closest("tr[data-link]");
    light([linked, row].flatMap((part) => part?.dataset.link.split(" ") ?? []).filter(Boolean));
    const explained = element?.closest("[data-tip]");
    const text = [explained?.dataset.tip, hint].filter(Boolean).join("\n");
    explain(text, text ? (explained ?? element).getBoundingClientRect() : {});
  }

  function pointAtFocus({ target }) {
    if (!target.matches(":focus-visible")) return;
    point(target, KEY_HINTS.find(([selector]) => target.matches(selector))?.[1]);
    spoken.textContent = tip.textContent;
  }

  function pointAtEdge(edge, { clientX, clientY }) {
    light(edge?.link ? edge.link.split(" ") : []);
    explain(edge?.title, { left: clientX, width: 0, top: clientY - 8, bottom: clientY + 12 });
  }

  // Not "pointerover", which also fires when a new slide appears under a resting pointer.
  root.addEventListener("pointermove", ({ target }) => target !== source && point(target), true);
  root.addEventListener("pointerdown", ({ target, pointerType }) => pointerType !== "mouse" && point(target));
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && point(null));
  root.addEventListener("focusin", pointAtFocus);
  root.addEventListener("focusout", () => point(null));
  root.addEventListener("keydown", ({ key }) => key === "Escape" && point(null));
  root.addEventListener("wheel", () => explain(null, {}), { passive: true });
  closeOnBackdrop(root);

  return {
    // After a click the result matters, so a tip gets out of its way.
    refresh() {
      if (source) explain(null, {});
      light([]);
    },
    pointAtEdge,
    // For an edge or a chart's point that the keyboard has reached.
    announce(mark, hint) {
      spoken.textContent = [mark.title, hint].filter(Boolean).join("\n");
      pointAtEdge({ link: mark.link, title: spoken.textContent }, mark);
      tip.dataset.points = tip.offsetTop > mark.clientY ? "up" : "down";
      tip.style.setProperty("--at", `${mark.clientX - tip.offsetLeft}px`);
    },
  };
}

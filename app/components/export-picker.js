// Outlines every figure of the page, and puts its export buttons on it.
import { figuresOf, numbersOf } from "./export-figures.js";
import { pngOf, svgOf } from "./export-picture.js";
import { save } from "./save.js";

const HINT = "Choose a format on any figure. Open a tab to reach its figures.";

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} [properties] @param {...(Node | string)} children */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {View} view @param {HTMLElement} opener */
export function pickFigure(view, opener) {
  if (view.root.querySelector(".picker")) return;
  const status = element("span", { role: "status" }, HINT);
  const done = element("button", { className: "primary", onclick: close }, "Done");
  const layer = element("div", { className: "picker", role: "region", ariaLabel: "Export a figure" });
  const banner = layer.appendChild(element("div", { className: "banner" }, status));
  /** @type {Map<HTMLElement, HTMLElement & { figure?: Figure }>} */
  const frames = new Map();
  const closing = new AbortController();

  /** @param {string} name */
  const fileName = (name) =>
    `${view.root.dataset.page} ${name}`.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 80);
  /** @type {Record<string, (figure: Figure) => string | void | Promise<void>>} */
  const formats = {
    SVG: (figure) => save(`${fileName(figure.name)}.svg`, svgOf(figure, view).text),
    PNG: async (figure) => save(`${fileName(figure.name)}.png`, await pngOf(svgOf(figure, view))),
    CSV(figure) {
      const numbers = numbersOf(figure.element);
      if (!numbers) return `“${figure.name}” has no numbers to save.`;
      view.send(["figure-csv", fileName(figure.name), ...numbers]);
    },
  };

  /** @param {() => Figure} figure @param {string[]} [offered] */
  function buttons(figure, offered = Object.keys(formats)) {
    /** @param {string} format */
    const button = (format) => {
      const onclick = async () => {
        try {
          const refusal = await formats[format](figure());
          status.textContent = typeof refusal === "string" ? refusal : `Saved “${figure().name}” as ${format}.`;
        } catch (error) {
          status.textContent = `“${figure().name}” could not be saved as ${format}.`;
          reportError(error);
        }
      };
      return element("button", { onclick }, format);
    };
    return element("div", { className: "formats", role: "group" }, element("b"), ...offered.map(button));
  }

  /** @param {Element} group @param {string} name */
  function label(group, name) {
    if (group.ariaLabel !== name) group.ariaLabel = group.firstChild.textContent = name;
  }

  // Pages change and scroll while the picker is open, so the frames keep following.
  function follow() {
    const figures = new Map(figuresOf(view.root).map((figure) => [figure.element, figure]));
    for (const [place, frame] of frames) {
      if (!figures.has(place) && frames.delete(place)) frame.remove();
    }
    for (const [place, figure] of figures) {
      if (!frames.has(place)) {
        /** @type {HTMLElement & { figure?: Figure }} */
        const made = element("div", { className: "frame" }, buttons(() => made.figure));
        frames.set(place, layer.insertBefore(made, banner));
      }
      const frame = Object.assign(frames.get(place), { figure });
      label(frame.firstElementChild, figure.name);
      const box = (place.closest(".scrolls") ?? place).getBoundingClientRect();
      const own = place.getBoundingClientRect();
      const [left, right] = [Math.max(box.left, own.left), Math.min(box.right, own.right)];
      const origin = layer.getBoundingClientRect();
      frame.style.cssText = `left:${left - origin.left}px;top:${own.top - origin.top}px;width:${right - left}px;height:${own.height}px`;
    }
  }

  function close() {
    closing.abort();
    clearInterval(timer);
    layer.remove();
    opener.focus();
  }

  const page = () => ({ name: "Whole page", element: view.root.querySelector(".chapter") });
  const whole = buttons(page, ["SVG", "PNG"]);
  label(whole, "Whole page");
  banner.append(whole, done);
  view.root.prepend(layer);
  follow();
  const timer = setInterval(() => (view.root.isConnected ? follow() : close()), 200);
  addEventListener("scroll", follow, { capture: true, signal: closing.signal });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation(); // or it would also end a presentation
    close();
  };
  addEventListener("keydown", onKey, { capture: true, signal: closing.signal });
  layer.querySelector("button").focus({ preventScroll: true });
}

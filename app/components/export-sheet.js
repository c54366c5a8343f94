// An SVG under construction, in the page's own pixels, using only what every viewer understands.
// eslint-disable-next-line no-control-regex
const NOT_XML = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\p{Cs}/gu;
const MARGIN = 12;

/** @param {number} value */
export const round = (value) => +value.toFixed(2);

/** @param {unknown} text */
export const escaped = (text) =>
  String(text).replace(NOT_XML, "").replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);

/** @param {string} name @param {Attributes} attributes @param {string} [content] */
export function tag(name, attributes, content = "") {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([key, value]) => ` ${key}="${escaped(typeof value === "number" ? round(value) : value)}"`);
  return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

/** @param {DOMRect} box */
export const boxOf = ({ x, y, width, height }) => ({ x, y, width, height });

/** @param {DOMMatrix} matrix */
export const matrixOf = ({ a, b, c, d, e, f }) => `matrix(${[a, b, c, d, e, f].map((x) => +x.toFixed(4))})`;

/** @param {Element} element */
export const isInSvg = (element) => element instanceof SVGElement && Boolean(element.ownerSVGElement);

export class Sheet {
  /** @type {string[]} */
  definitions = [];
  /** @type {Map<string, { hex: string, alpha: number }>} */
  colours = new Map();
  edges = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  /** @type {DOMRect[]} */
  clips = [];

  // The probe is an element inside the page, on which any colour can be computed.
  /** @param {HTMLElement} probe @param {Networks} networks @param {number} fontScale */
  constructor(probe, networks, fontScale) {
    this.probe = probe;
    this.networks = networks;
    this.fontScale = fontScale;
  }

  /** @param {string} css */
  colour(css) {
    if (!this.colours.has(css)) {
      this.probe.style.color = "transparent";
      this.probe.style.color = `color-mix(in srgb, ${css}, ${css})`;
      const [r, g, b, alpha = 1] = getComputedStyle(this.probe).color.match(/[\d.]+(e-\d+)?/g).map(Number);
      const hex = [r, g, b].map((x) => Math.round(x * 255).toString(16).padStart(2, "0")).join("");
      this.colours.set(css, { hex: `#${hex}`, alpha });
    }
    return this.colours.get(css);
  }

  // The attributes of a fill or a stroke.
  /** @param {"fill" | "stroke"} kind @param {string} css @param {number} [opacity] @returns {Attributes} */
  ink(kind, css, opacity = 1) {
    const { hex, alpha } = this.colour(css);
    if (!(alpha * opacity)) return { [kind]: "none" };
    return { [kind]: hex, [`${kind}-opacity`]: alpha * opacity < 1 && alpha * opacity };
  }

  /** @param {string} name @param {Attributes} attributes @param {string} content */
  define(name, attributes, content) {
    const id = `d${this.definitions.length}`;
    this.definitions.push(tag(name, { id, ...attributes }, content));
    return `url(#${id})`;
  }

  // Makes room for something that was drawn.
  /** @param {DOMRect} box */
  cover({ left, top, right, bottom }) {
    for (const clip of this.clips) {
      [left, top] = [Math.max(left, clip.left), Math.max(top, clip.top)];
      [right, bottom] = [Math.min(right, clip.right), Math.min(bottom, clip.bottom)];
    }
    if (left > right || top > bottom) return;
    const { edges } = this;
    [edges.left, edges.top] = [Math.min(edges.left, left), Math.min(edges.top, top)];
    [edges.right, edges.bottom] = [Math.max(edges.right, right), Math.max(edges.bottom, bottom)];
  }

  /** @param {DOMRect} box @param {() => string} draw */
  clipped(box, draw) {
    this.clips.push(box);
    const content = draw();
    this.clips.pop();
    return content && tag("g", { "clip-path": this.define("clipPath", {}, tag("rect", boxOf(box))) }, content);
  }

  /** @param {string} title @param {string} content @param {string} paper */
  finished(title, content, paper) {
    const { left, top, right, bottom } = this.edges;
    const [width, height] = [right - left, bottom - top].map((size) => Math.ceil(size + 2 * MARGIN));
    const shift = `translate(${Math.round(MARGIN - left)} ${Math.round(MARGIN - top)})`;
    const parts = [
      tag("title", {}, escaped(title)),
      tag("defs", {}, this.definitions.join("\n")),
      tag("rect", { width, height, fill: this.colour(paper).hex }),
      tag("g", { transform: shift }, content),
    ];
    const frame = { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox: `0 0 ${width} ${height}` };
    return { width, height, text: tag("svg", frame, parts.join("\n")) };
  }
}

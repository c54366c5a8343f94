// The graph's canvas as vectors: vis-network draws itself once more, with a pen that writes SVG.
import { matrixOf, round, tag } from "./export-sheet.js";

// As much of a canvas's context as vis-network uses for our shapes, edges and arrows.
class Pen {
  /** @type {string[]} */
  marks = [];
  path = "";
  fillStyle = "#000";
  strokeStyle = "#000";
  lineWidth = 1;
  /** @type {number[]} */
  dashes = [];
  /** @type {object[]} */
  saved = [];

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
  }

  /** @param {string} command @param {...number} numbers */
  add(command, ...numbers) {
    this.path += command + numbers.map(round).join(" ");
  }

  beginPath = () => (this.path = "");
  closePath = () => this.path && this.add("Z");
  /** @param {...number} point */
  moveTo = (...point) => this.add("M", ...point);
  /** @param {...number} point */
  lineTo = (...point) => this.add(this.path ? "L" : "M", ...point);
  /** @param {...number} points */
  quadraticCurveTo = (...points) => this.add("Q", ...points);
  /** @param {...number} points */
  bezierCurveTo = (...points) => this.add("C", ...points);
  /** @param {number[]} dashes */
  setLineDash = (dashes) => (this.dashes = dashes.some(Boolean) ? dashes : []);
  measureText = () => ({ width: 0 });

  save() {
    const { fillStyle, strokeStyle, lineWidth, dashes } = this;
    this.saved.push({ fillStyle, strokeStyle, lineWidth, dashes });
  }

  restore() {
    Object.assign(this, this.saved.pop());
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) {
    this.add("M", x, y, x + width, y, x + width, y + height, x, y + height);
    this.closePath();
  }

  /** @param {number} x @param {number} y @param {number} r @param {number} from @param {number} to */
  arc(x, y, r, from, to) {
    /** @param {number} angle */
    const at = (angle) => [x + r * Math.cos(angle), y + r * Math.sin(angle)];
    const end = to < from ? to + 2 * Math.PI : to;
    this.lineTo(...at(from));
    for (const angle of [(from + end) / 2, end]) this.add("A", r, r, 0, 0, 1, ...at(angle));
  }

  fill() {
    this.mark("fill", this.fillStyle, {});
  }

  stroke() {
    const line = { "stroke-width": this.lineWidth, "stroke-dasharray": this.dashes.join(" ") || false };
    this.mark("stroke", this.strokeStyle, { fill: "none", ...line });
  }

  /** @param {"fill" | "stroke"} kind @param {string} colour @param {Attributes} more */
  mark(kind, colour, more) {
    const ink = this.sheet.ink(kind, colour);
    if (ink[kind] !== "none") this.marks.push(tag("path", { d: this.path, ...more, ...ink }));
  }
}

/** @param {NetworkView} view @param {Sheet} sheet */
export function paintCanvas({ network, canvas, drawing }, sheet) {
  const pen = new Pen(sheet); // `network.body` is private, but vis-network itself draws only pixels
  const edges = Object.keys(drawing.edges).map((id) => network.body.edges[id]).filter((edge) => edge?.connected);
  const nodes = Object.values(drawing.nodes).filter(({ size }) => size);
  edges.forEach((edge) => edge.draw(pen));
  nodes.forEach(({ id }) => network.body.nodes[id].draw(pen));
  edges.forEach((edge) => edge.drawArrows(pen));
  const box = canvas.getBoundingClientRect();
  sheet.cover(box);
  const { x, y } = network.canvasToDOM({ x: 0, y: 0 });
  const matrix = new DOMMatrix().translate(box.left + x, box.top + y).scale(network.getScale());
  return tag("g", { transform: matrixOf(matrix) }, pen.marks.join("\n"));
}

// On the page, the switches say which colour is which relation. A picture needs its own key.
/** @param {NetworkView} view */
export function networkKey({ place, stage, drawing }) {
  const key = Object.assign(document.createElement("div"), { className: "legend" });
  const { left, bottom, width } = stage.getBoundingClientRect();
  key.style.cssText = `position:fixed;left:${left}px;top:${bottom}px;width:${width}px;justify-content:center`;
  key.style.fontSize = getComputedStyle(stage).fontSize;
  const known = [...place.parentElement.querySelectorAll(".legend .typed, .role")];
  key.append(...known.map((entry) => entry.cloneNode(true)));
  const edges = Object.values(drawing.edges).filter(({ relation, arrows }) => relation && arrows.to.enabled);
  const colours = new Map(edges.map(({ relation, color }) => [relation, color.color]));
  const isByRelation = new Set(colours.values()).size > 1 && edges.every(({ relation, color }) => colours.get(relation) === color.color);
  const isNamed = key.querySelector(".role") || Object.values(drawing.nodes).some(({ heading }) => heading);
  for (const [textContent, colour] of isByRelation && !isNamed ? colours : []) {
    const entry = Object.assign(document.createElement("span"), { className: "relation", textContent });
    key.appendChild(entry).style.setProperty("--c", colour);
  }
  return key;
}

// HTML text and form fields as SVG text, a line at a time, where the browser has put it.
import { escaped, isInSvg, round, tag } from "./export-sheet.js";

/** @typedef {{ letter: string, box: DOMRect }} Letter */

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

// export.css lays a figure out in fonts that every viewer has, shrunk to the page's own widths.
// SVG viewers know no font-size-adjust, so this finds the factor that it comes to.
/** @param {HTMLElement} probe */
export function measureFont(probe) {
  Object.assign(probe, { className: "exporting", textContent: "measure" });
  const widths = ["", "none"].map((adjust) => {
    probe.style.cssText = `position:fixed;font-size:200px;font-size-adjust:${adjust}`;
    return probe.getBoundingClientRect().width;
  });
  return widths[0] / widths[1];
}

/** @param {Style} style @param {Sheet} sheet */
export function fontOf(style, sheet) {
  const line = style.textDecorationLine;
  return {
    "font-family": style.fontFamily.replaceAll('"', "'"),
    "font-size": parseFloat(style.fontSize) * (style.fontSizeAdjust === "none" ? 1 : sheet.fontScale),
    "font-weight": Number(style.fontWeight) >= 600 && "bold",
    "font-style": style.fontStyle !== "normal" && style.fontStyle,
    "text-decoration": line !== "none" && line,
  };
}

// How far the baseline lies below the middle of a line.
/** @param {ReturnType<typeof fontOf>} font */
export function drop(font) {
  ruler.font = `100px ${font["font-family"]}`;
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = ruler.measureText("x");
  return ((fontBoundingBoxAscent - fontBoundingBoxDescent) / 200) * font["font-size"];
}

/** @param {Text} node @param {Sheet} sheet */
export function paintText(node, sheet) {
  const parent = node.parentElement;
  const style = getComputedStyle(parent);
  if (!node.data.trim() || style.visibility !== "visible" || isInSvg(parent)) return "";
  const font = { ...fontOf(style, sheet), ...sheet.ink("fill", style.color) };
  font["text-decoration"] ||= fontOf(getComputedStyle(parent.parentElement), sheet)["text-decoration"];
  const isUpright = style.writingMode === "horizontal-tb";
  const lines = linesOf(node, isUpright).map((line) => shortened(line, parent, isUpright, font["font-size"]));
  /** @param {Letter[]} letters */
  const write = (letters) => {
    const [first, last] = [letters[0].box, letters.at(-1).box];
    [first, last].forEach((box) => sheet.cover(box));
    const place = isUpright
      ? { x: first.left, y: first.top + first.height / 2 + drop(font) }
      : { transform: `translate(${round(first.left + first.width / 2 + drop(font))} ${round(first.bottom)}) rotate(-90)` };
    const text = letters.map(({ letter }) => letter).join("");
    return `${tag("text", { ...place, ...font, "xml:space": text.includes("  ") && "preserve" }, escaped(text))}\n`;
  };
  return lines.filter((letters) => letters.length).map(write).join("");
}

/** @param {Text} node @param {boolean} isUpright */
function linesOf(node, isUpright) {
  const range = new Range();
  /** @type {Letter[][]} */
  const lines = [];
  for (const { 0: letter, index } of node.data.matchAll(/./gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const box = range.getBoundingClientRect();
    const last = lines.at(-1)?.at(-1).box;
    const startsLine = !last || (isUpright && box.top > last.top + last.height / 2);
    if (!letter.trim() && (startsLine || !box.width)) continue;
    if (startsLine) lines.push([]);
    lines.at(-1).push({ letter, box });
  }
  return lines;
}

/** @param {Letter[]} letters @param {Element} parent @param {boolean} isUpright @param {number} size */
function shortened(letters, parent, isUpright, size) {
  for (let holder = parent; holder && !holder.matches(".chapter, .live"); holder = holder.parentElement) {
    if (getComputedStyle(holder).textOverflow !== "ellipsis") continue;
    const { right, top } = holder.getBoundingClientRect();
    /** @param {Letter} letter */
    const room = ({ box }) => (isUpright ? right - box.right : box.top - top);
    if (room(letters.at(-1)) > -1) continue;
    const kept = letters.filter((letter) => room(letter) >= size * 0.8);
    letters = kept.length ? [...kept, { ...kept.at(-1), letter: "…" }] : [];
    if (!letters.length) break;
  }
  return letters;
}

/** @param {HTMLInputElement} field @param {Style} style @param {Sheet} sheet */
export function paintField(field, style, sheet) {
  const box = field.getBoundingClientRect();
  const middle = box.top + box.height / 2;
  sheet.cover(box);
  if (field.type === "range") {
    const r = parseFloat(style.fontSize) / 2;
    const [value, min, max] = [field.value, field.min, field.max].map(Number);
    const cx = box.left + r + ((box.width - 2 * r) * (value - min)) / (max - min || 1);
    const track = tag("path", { d: `M${box.left} ${middle}H${box.right}`, ...sheet.ink("stroke", "var(--line)") });
    return track + tag("circle", { cx, cy: middle, r, ...sheet.ink("fill", style.getPropertyValue("--c") || "var(--accent)") });
  }
  const font = fontOf(style, sheet);
  const isCentred = style.textAlign === "center";
  const x = box.left + (isCentred ? box.width / 2 : parseFloat(style.paddingLeft) + 1);
  const place = { x, y: middle + drop(font), "text-anchor": isCentred && "middle" };
  const text = escaped(field instanceof HTMLSelectElement ? (field.selectedOptions[0]?.text ?? "") : field.value);
  return sheet.clipped(box, () => tag("text", { ...place, ...font, ...sheet.ink("fill", style.color) }, text));
}

// Changes elements in place to match new markup, so that focus stays and bars can glide.
const PLACES = "[data-slot], [data-network], [data-chart]";

/** @param {Element} element @param {string} markup */
export function morph(element, markup) {
  const template = document.createElement("template");
  template.innerHTML = markup;
  morphChildren(element, template.content);
}

/** @param {DOMStringMap} dataset */
const nameOf = ({ slot = "", network = "", chart = "" }) => slot + network + chart;
/** @param {Node} node */
const placeOf = (node) => (node instanceof HTMLElement && node.matches(PLACES) ? nameOf(node.dataset) : "");

/** @param {Element} parent @param {Node} wanted */
function morphChildren(parent, wanted) {
  let child = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    if (!child) {
      parent.append(next);
      continue;
    }
    const current = child;
    child = child.nextSibling;
    const place = placeOf(current);
    if (current.nodeName !== next.nodeName || place !== placeOf(next)) {
      current.replaceWith(next);
    } else if (!place) {
      morphNode(/** @type {HTMLInputElement} */ (current), /** @type {HTMLInputElement} */ (next));
    } else if (current instanceof HTMLElement && current.dataset.chart) {
      current.setAttribute("aria-label", /** @type {Element} */ (next).getAttribute("aria-label"));
    }
  }
  while (child) {
    const extra = child;
    child = child.nextSibling;
    extra.remove();
  }
}

/** @param {HTMLInputElement} node @param {HTMLInputElement} next */
function morphNode(node, next) {
  if (node.isEqualNode(next) || next.hasAttribute?.("data-keep")) return;
  if (node.nodeType === Node.TEXT_NODE) {
    node.nodeValue = next.nodeValue;
    return;
  }
  const value = next.value;
  const isNewField =
    node.defaultValue !== next.defaultValue || node.getAttribute("data-enter") !== next.getAttribute("data-enter");
  for (const name of node.getAttributeNames()) {
    if (!next.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const name of next.getAttributeNames()) {
    const value = next.getAttribute(name);
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, next);
  if (node.matches("select") || (node.matches(":is(input, textarea):not(:active)") && isNewField)) node.value = value;
}

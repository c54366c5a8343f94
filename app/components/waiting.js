// Shows that a reply is slow, such as a large graph's first, and offers to give it up.
const BUSY_MS = 300;
const SLOW_MS = 1000;

/** @param {View} view */
export function watchWaiting(view) {
  const { root } = view;
  const bar = root.appendChild(document.createElement("div"));
  Object.assign(bar, { className: "waiting", hidden: true, role: "status" });
  bar.innerHTML = "Working… <progress aria-label=Working></progress> <button>Cancel</button>";
  const cancel = bar.querySelector("button");
  // The address still holds the scene from before, and a new connection opens that.
  cancel.addEventListener("click", () => view.connect());
  /** @type {number[]} */
  let timers = [];

  function show() {
    bar.hidden = false;
    cancel.hidden = view.pending.includes("open"); // there is no earlier scene to return to
  }

  /** @param {boolean} isWaiting */
  return function setWaiting(isWaiting) {
    if (isWaiting && timers.length) return;
    timers.forEach(clearTimeout);
    timers = isWaiting ? [setTimeout(() => root.setAttribute("aria-busy", "true"), BUSY_MS), setTimeout(show, SLOW_MS)] : [];
    root.removeAttribute("aria-busy");
    bar.hidden = true;
  };
}

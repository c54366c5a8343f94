// Adds event listeners that end with the view.
/** @param {View} view @returns {Listen} */
export const listenerOf = (view) => (target, type, handler, options) =>
  target.addEventListener(type, /** @type {EventListener} */ (handler), { ...options, signal: view.closing.signal });

// Whether an element can be seen. Safari has checkVisibility() only from 17.4.
/** @param {Element} element */
export const isShown = (element) =>
  element.getClientRects().length > 0 &&
  getComputedStyle(element).visibility === "visible" &&
  !element.closest("details:not([open]) > :not(summary)");

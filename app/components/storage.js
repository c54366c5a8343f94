// What the visitor keeps in this browser: progress and their deck.
const PREFIX = "hetviz.";

export function keptItems() {
  if (!navigator.cookieEnabled) return {}; // then even reading the storage throws
  const ours = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(PREFIX.length), text]));
}

/** @param {Reply["keep"]} items */
export function keepItems(items) {
  if (!navigator.cookieEnabled) return;
  for (const [name, text] of Object.entries(items)) {
    if (text === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, text);
  }
}

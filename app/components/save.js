// Hands the visitor a file.
/** @param {string} name @param {string | Blob} text @param {boolean} [isBase64] */
export function save(name, text, isBase64) {
  const content = isBase64 ? Uint8Array.from(atob(String(text)), (c) => c.charCodeAt(0)) : text;
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

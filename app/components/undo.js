// What Undo takes back at each address of this tab, so that it outlasts Back and a reload.
const KEY = "hetviz-undo";
const MOST_ADDRESSES = 50;

/** @returns {Map<string, string[][]>} */
const remembered = () => new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));

/** @param {string} query */
export function earlierThan(query) {
  return (navigator.cookieEnabled && remembered().get(query.replace(/^\?/, ""))) || [];
}

/**
 * @param {string} query
 * @param {string[][]} earlier
 */
export function rememberEarlier(query, earlier) {
  if (!navigator.cookieEnabled) return; // then even reading the storage throws
  const all = remembered();
  if (!all.delete(query) && !earlier.length) return;
  if (earlier.length) all.set(query, earlier);
  sessionStorage.setItem(KEY, JSON.stringify([...all].slice(-MOST_ADDRESSES)));
}

// Loads a script or a stylesheet from beside this module, once.
/** @type {Map<string, Promise<unknown>>} */
const loading = new Map();

/** @param {string} name */
export function load(name) {
  if (!loading.has(name)) {
    const url = new URL(name, import.meta.url).href;
    const element = name.endsWith(".css")
      ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: url })
      : Object.assign(document.createElement("script"), { src: url });
    loading.set(name, new Promise((onload, onerror) => Object.assign(element, { onload, onerror })));
    document.head.append(element);
  }
  return loading.get(name);
}

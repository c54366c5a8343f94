// Streamlit calls this whenever the component's data changes. The rest loads once, by address.
/** @param {{ parentElement: HTMLElement, data: Connection }} component */
export default function ({ parentElement, data }) {
  /** @type {Promise<typeof import("./live.js")>} */
  const loaded = import(`${location.origin}${data.base}/live.js`);
  loaded.then(({ mount }) => mount(parentElement, data));
  // Cleanup also runs when new data replaces a pending call, so it checks that the view is gone.
  return () => loaded.then(({ unmountIfGone }) => setTimeout(unmountIfGone, 0, parentElement));
}

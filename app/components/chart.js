// Draws a plotly figure. plotly.js is large, so it loads for the first chart, or in the first pause.
import { load } from "./load.js";

/** @type {Promise<Window["Plotly"]>} */
let library; // kept, because Streamlit's own charts also set window.Plotly
const plotly = () => (library ??= load("plotly.js").then(() => window.Plotly));

// Reading the script holds up the page, which nobody notices while they read too.
const PAUSE_MS = 2500;
/** @type {number} */
let pause;
function awaitPause() {
  clearTimeout(pause);
  if (!library) pause = setTimeout(() => document.querySelector(".live[data-settled]") ? plotly() : awaitPause(), PAUSE_MS);
}
for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, awaitPause, { passive: true });
awaitPause();

/** @param {ChartPlace} place @param {Chart} figure @param {string} shows @param {View} view */
export async function drawChart(place, figure, shows, view) {
  if (place.figure !== figure) {
    place.figure = figure;
    const Plotly = await plotly();
    if (place.figure !== figure || !place.isConnected) return;
    const { color, fontFamily, fontSize } = getComputedStyle(place);
    const font = { color, family: fontFamily, size: parseFloat(fontSize) * 0.9 };
    const { data, layout } = structuredClone(figure); // plotly writes into what it is given
    await Plotly.react(place, data, { ...layout, font }, { displayModeBar: false });
    if (!place.resizes) {
      place.on("plotly_click", ({ points: [{ customdata }] }) => customdata && view.act(customdata));
      place.resizes = new ResizeObserver(() => place.offsetWidth && Plotly.Plots.resize(place));
      place.resizes.observe(place);
    }
  }
  if (place.resizes) place.dataset.shows = shows;
}

/** @param {ChartPlace} place */
export async function removeChart(place) {
  place.resizes?.disconnect();
  (await library)?.purge(place);
}

// Each series' points from left to right, with their words, places on the screen and actions.
/** @param {ChartPlace} place */
export function pointsOf(place) {
  const { left, top } = place.getBoundingClientRect();
  // Private to plotly, which has no public way to say where it drew a point.
  const { xaxis, yaxis } = place._fullLayout ?? {};
  /** @param {string} text */
  const plain = (text) => new DOMParser().parseFromString(text, "text/html").body.textContent;
  // Bars of one category stand side by side, and plotly notes the centre of each.
  /** @param {Series} trace @param {number} i */
  const centre = (trace, i) => place.calcdata[place.figure.data.indexOf(trace)][i]?.ct?.[0];
  /** @param {Series} trace @param {Series} [parts] */
  const pointsIn = (trace, { name, x, y, hovertext, customdata } = trace) =>
    y.map((up, i) => ({
      get title() {
        const words = Array.isArray(hovertext) ? hovertext[i].replaceAll("<br>", "\n") : `${x?.[i] ?? i}, ${up}`;
        return plain([name, words].filter(Boolean).join(": "));
      },
      clientX: left + xaxis._offset + (centre(trace, i) ?? xaxis.d2p(x?.[i] ?? i)),
      clientY: top + yaxis._offset + yaxis.d2p(up),
      do: customdata?.[i],
    }));
  const series = xaxis ? place.figure.data.filter(({ y, hoverinfo }) => y?.length && hoverinfo !== "skip") : [];
  return series.map((each) => pointsIn(each).sort((a, b) => a.clientX - b.clientX));
}

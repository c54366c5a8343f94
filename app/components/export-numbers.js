// A figure's numbers as rows under a header. What the page hides stays out.
import { isShown } from "./shown.js";
import { printedNumbers, withoutEmptyColumns } from "./export-printed.js";
import { tableNumbers } from "./export-tables.js";

export function numbersOf(figure, view) {
  const within = (selector) => (figure.matches(selector) ? figure : figure.querySelector(selector));
  if (view.networks.has(figure)) return edgeList(view.networks.get(figure).drawing);
  const given = within("[data-numbers]");
  if (given) return [given, ...given.querySelectorAll(".result")].every(isShown) ? JSON.parse(given.dataset.numbers) : [];
  const chart = within("[data-chart]");
  if (chart) return isShown(chart) ? points(chart.figure) : [];
  const table = figure.matches("table, figure, .encoding") && within("table");
  return table ? tableNumbers(table) : printedNumbers(figure);
}

function edgeList({ nodes, edges }) {
  const end = ({ key, label, title }) => [key ?? "", title?.split("\n")[0].replace(/ \([^(]*\)$/, "") ?? label];
  const rows = Object.values(edges).map(({ from, to, relation = "", arrows, width, title }) => [
    ...end(nodes[from]),
    relation,
    ...end(nodes[to]),
    Number(arrows.to.enabled),
    width,
    title,
  ]);
  return [["source", "source name", "relation", "target", "target name", "on", "line width", "note"], ...rows];
}

// Plotly's labels are markup.
const plain = (label) =>
  typeof label === "string" ? new DOMParser().parseFromString(label.replaceAll("<br>", " "), "text/html").body.textContent : label;

function points({ data, layout }) {
  const title = (axis) => plain(layout[`${axis}axis`]?.title?.text) || axis;
  const header = ["series", "label", title("x"), title("y"), "error above", "error below"];
  // A series with no name and no tip only decorates, like the ring around the target.
  const rows = data.filter(({ name, hoverinfo }) => name || hoverinfo !== "skip").flatMap(({ name, x, y, hovertext, text, error_x, error_y }) => {
    const [labels, error] = [hovertext ?? text, error_y ?? error_x];
    return (y ?? x ?? []).map((_, i) => [
      plain(name),
      Array.isArray(labels) ? plain(labels[i]) : undefined,
      x ? plain(x[i]) : i,
      y ? plain(y[i]) : i,
      error?.array?.[i],
      (error?.arrayminus ?? error?.array)?.[i],
    ]);
  });
  return withoutEmptyColumns(header, rows);
}

// The final margin after each move, from one player's side. Estimates are dashed.
import { byId, say, shape } from "./dom.js";
import { seatAt } from "./record.js";
import { shortResult } from "./results.js";

const MARGIN = { left: 30, right: 8, top: 8 };
let redraw = () => {};

// By the number of moves made; undefined where the review hasn't come yet.
function pointsOf(record, viewer) {
  const seen = (margin, ply) => (seatAt(record, ply) === viewer ? margin : -margin);
  const after = record.moves.map((_, ply) => {
    const review = record.reviews[ply];
    return review && { ...review, margin: seen(review.margin, ply) };
  });
  const first = record.reviews[0];
  return [first && { exact: first.exact, margin: seen(first.best_margin, 0) }, ...after];
}

export function drawGraph(record, view) {
  const { shown, names, viewer, onShow } = view;
  redraw = () => drawGraph(record, view);
  byId("chart").hidden = !record.reviews || record.moves.length === 0;
  if (byId("chart").hidden) return;
  const points = pointsOf(record, viewer);
  const whose = names[viewer] === "You" ? "Your" : `${names[viewer]}'s`;
  const estimated = points.some((point) => point && !point.exact);
  say(
    "chart-title",
    `${whose} final lead${estimated ? "; dashed is an estimate" : ""}`,
    points.includes(undefined),
  );

  const graph = byId("graph");
  const { width, height } = graph.getBoundingClientRect();
  const most = Math.ceil(Math.max(2, ...points.map((point) => Math.abs(point?.margin ?? 0))));
  const step = (width - MARGIN.left - MARGIN.right) / record.moves.length;
  const x = (ply) => MARGIN.left + ply * step;
  const y = (margin) => height / 2 - (margin / most) * (height / 2 - MARGIN.top);
  const segment = (point, ply) => {
    const before = points[ply - 1];
    if (!point || !before) return [];
    const d = `M${x(ply - 1)} ${y(before.margin)}L${x(ply)} ${y(point.margin)}`;
    return [
      shape("path", { class: "area", d: `${d}V${y(0)}H${x(ply - 1)}z` }),
      shape("path", { class: point.exact && before.exact ? "line" : "line estimate", d }),
    ];
  };
  const mark = (point, ply) => {
    const attributes = { cx: x(ply), cy: y(point.margin), r: point.mistake ? 4.5 : 3 };
    return shape("circle", { ...attributes, class: point.mistake ? "mistake" : "costly" });
  };
  graph.replaceChildren(
    shape("path", { class: "axis", d: `M${x(0)} ${y(0)}H${width - MARGIN.right}` }),
    ...[most, 0, -most].map((margin) =>
      shape("text", { x: MARGIN.left - 7, y: y(margin) }, shortResult(margin, true)),
    ),
    ...points.flatMap(segment),
    shape("path", { class: "cursor", d: `M${x(shown)} 0V${height}` }),
    ...points.flatMap((point, ply) => (point?.costly ? [mark(point, ply)] : [])),
  );
  graph.onclick = ({ clientX }) => {
    const ply = Math.round((clientX - graph.getBoundingClientRect().x - MARGIN.left) / step);
    onShow(Math.max(0, Math.min(ply, record.moves.length)));
  };
}

new ResizeObserver(() => redraw()).observe(byId("graph"));

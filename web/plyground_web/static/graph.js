// The values that the agents reported, move by move.
import { html, svg } from "./dom.js";
import { SEATS, isForFirstSeat } from "./commentary.js";

const round = (value) => Number(value.toPrecision(3));

/** Returns the graph's elements and a function that moves its cursor, or null if no agent reported a value. */
export function drawGraph(match, blunders, jump) {
  const [low, high] = match.utility_range;
  const x = (ply) => (100 * ply) / match.moves.length;
  const y = (value) => 100 * Math.max(0, Math.min(1, (high - value) / (high - low || 1)));
  const isForFirst = isForFirstSeat(match);
  const lines = match.seats.map(({ name }, index) => {
    const sign = isForFirst && index === 1 ? -1 : 1;
    const points = match.move_details.flatMap((move, n) => (move.seat === SEATS[index] && move.value != null ? `${x(n + 1)},${y(sign * move.value)}` : []));
    return { name, kind: `line-${index}`, points };
  }).filter((line) => line.points.length);
  if (!lines.length) return null;

  const cursor = svg("line", { class: "cursor", y2: "100%" });
  const plot = svg(
    "svg",
    { role: "img", "aria-label": "The utility that each agent expected, by move" },
    [low, (low + high) / 2, high].map((value) => [
      svg("line", { class: "grid", x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` }),
      svg("text", { class: "y", x: -8, y: `${y(value)}%` }, String(round(value))),
    ]),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines.map((line) => svg("polyline", { class: line.kind, points: [line.points[0], ...line.points].join(" ") }))),
    blunders.map((ply) => svg("text", { class: "mark", x: `${x(ply)}%`, y: "100%", dy: "1em" }, "▲")),
    cursor,
  );
  const onclick = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    jump(Math.round((match.moves.length * (clientX - left)) / width));
  };
  const legendItem = (line) => html("li", {}, svg("svg", {}, svg("line", { class: line.kind, x2: "100%", y1: "50%", y2: "50%" })), html("bdi", { class: "whole" }, line.name));
  return {
    parts: [
      html("div", { class: "chart", onclick }, plot),
      html("ul", { class: "legend" }, lines.map(legendItem)),
      html("p", { class: "note" }, isForFirst ? ["Higher is better for ", html("bdi", {}, match.seats[0].name), ", in the first seat."] : "Each line is its own agent’s utility.", blunders.length > 0 && " ▲ marks a blunder."),
    ],
    moveCursor: (ply) => ["x1", "x2"].forEach((end) => cursor.setAttribute(end, `${x(ply)}%`)),
  };
}

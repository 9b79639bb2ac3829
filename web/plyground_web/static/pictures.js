// The games that have no grid, each drawn from its state as docs/games.md gives it.
import { range, svg } from "./dom.js";
import { box, circle, label, target } from "./grids.js";

const SEAT_NAMES = ["first", "second"];
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

/** A seat's symbol. The first seat's triangle points up, as MAX's does in a tree. */
export function triangle(isFirst, x, y, r = 36) {
  const tip = isFirst ? -r : r;
  return svg("path", { class: isFirst ? "fill-first" : "fill-second", d: `M${x} ${y + tip}l${1.1 * r} ${-2 * tip}h${-2.2 * r}z` });
}

const branch = (x1, y1, x2, y2, isTaken) => svg("line", { class: isTaken ? "branch taken" : "branch", x1, y1, x2, y2 });

export const coins = {
  draw({ frame, parameters: { n }, legal, choose }) {
    const left = parseInt(frame.state);
    const across = Math.max(7, Math.ceil(Math.sqrt(1.6 * n)));
    const height = 100 * Math.ceil(n / across);
    const pile = range(n).map((index) => {
      const [x, y, taking] = [100 * (index % across), 100 * Math.floor(index / across), String(left - index)];
      return [circle(x + 50, y + 50, 40, index < left ? "coin" : "gone"), legal.includes(taking) && target(x, y, 100, 100, taking, () => choose(taking))];
    });
    return { area: [0, 0, 100 * across, height + 90], parts: [pile, label(50 * across, height + 50, `${left} left`, "big")] };
  },
};

export const pig = {
  draw({ frame, parameters: { goal }, played }) {
    const [first, second, stake, onTurn] = frame.state.split(" ");
    const length = (points) => 600 * Math.min(1, points / goal);
    const tracks = [first, second].map((banked, index) => {
      const [seat, y] = [SEAT_NAMES[index], 60 + 120 * index];
      const risked = seat === onTurn ? Number(stake) : 0;
      return [
        triangle(index === 0, 35, y + 22, 24),
        box(90, y, 600, 44, "track", 8),
        box(90, y, length(Number(banked) + risked), 44, `fill-${seat} at-stake`, 8),
        box(90, y, length(banked), 44, `fill-${seat}`, 8),
        label(90, y - 30, risked ? `${banked} + ${risked} at stake` : banked, "big left"),
      ];
    });
    const pips = (PIPS[played.at(-1)] ?? []).map((n) => circle(350 + 40 * (n % 3), 300 + 40 * Math.floor(n / 3), 12, "pip"));
    const die = [box(320, 270, 140, 140, pips.length ? "die" : "gone", 22), pips];
    return { area: [0, 0, 700, 420], parts: [tracks, label(690, 34, `goal ${goal}`, "right"), die] };
  },
};

export const centipede = {
  /** Draws six decision nodes, around the current one. */
  draw({ frame, parameters: { length } }) {
    const [passes, wasTaken] = [parseInt(frame.state), frame.state.endsWith("taken")];
    const from = Math.max(0, Math.min(passes - 2, length - 5));
    const legs = range(Math.min(6, length + 1)).map((index) => {
      const [n, x] = [from + index, 70 + 130 * index];
      const shares = n % 2 ? [n, n + 2] : [n + 2, n];
      const isEnd = n === passes && (wasTaken || n === length);
      return [
        n < length && [branch(x, 80, x + 130, 80, n < passes), label(x + 65, 50, "pass")],
        branch(x, 80, x, 210, isEnd),
        n < length && label(x + 8, 165, "take", "left"),
        n === passes && circle(x, 80, 40, "node"),
        triangle(n % 2 === 0, x, 80, 22),
        label(x, 245, shares.join(", "), isEnd ? "big" : ""),
      ];
    });
    return { area: [0, 0, 800, 330], parts: [legs, label(400, 310, "Each leg shows the first seat’s share, and the second’s.")] };
  },
};

export const tree = {
  /** Draws the last few nodes on the path from the root, with the branch that was taken at each. */
  draw({ frames, played, legal, choose }) {
    const shown = frames.slice(-4);
    const width = Math.max(800, 70 * Math.max(...shown.map((frame) => frame.legal.length)));
    const [lines, nodes] = [[], []];
    let x = width / 2;
    shown.forEach((frame, level) => {
      const [y, from, taken] = [50 + 130 * level, x, played[frames.length - shown.length + level]];
      frame.legal.forEach((move, index) => {
        const to = (width * (index + 0.5)) / frame.legal.length;
        lines.push(branch(from, y, to, y + 130, move === taken));
        nodes.push(move !== taken && circle(to, y + 130, 14, "node"), label(to + 30, y + 130, move, "left"));
        if (move === taken) x = to;
        if (taken === undefined && legal.includes(move)) nodes.push(target(to - 35, y + 95, 70, 70, move, () => choose(move)));
      });
      if (SEAT_NAMES.includes(frame.mover)) nodes.push(triangle(frame.mover === "first", from, y, 22));
      else nodes.push(frame.mover === "chance" ? circle(from, y, 22, "die") : box(from - 22, y - 22, 44, 44, "die", 6));
    });
    const height = Math.max(440, 130 * shown.length + 150);
    return { area: [0, 0, width, height], parts: [lines, nodes, label(width / 2, height - 30, frames.at(-1).view)] };
  },
};
